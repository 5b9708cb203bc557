"""Groups that nothing owns: deleted ones, and new ones that are not yet wholly written."""

from sqlite3 import Connection

from seqplan_service.catalogue.database import Database
from seqplan_service.store.storage import Storage


def add(connection: Connection, path: str) -> None:
    connection.execute("INSERT OR IGNORE INTO trash VALUES (?)", (path,))


def take_out(connection: Connection, path: str) -> None:
    connection.execute("DELETE FROM trash WHERE path = ?", (path,))


def paths(connection: Connection) -> list[str]:
    return [row[0] for row in connection.execute("SELECT path FROM trash")]


def destroy(database: Database, storage: Storage, path: str) -> None:
    """Remove a group from the store, and then from the trash."""
    storage.remove(path)
    with database.write() as connection:
        take_out(connection, path)
    database.erase_log()
