"""`saved/N.zip` is a data folder as schema version N left it. Add one with each migration.

It holds a labelled dataset, a finished job on it, and a job with results in the store and more
in the catalogue. `expected.json` lists the errors that each job showed then.
"""

import json
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from seqplan_service.catalogue import database as database_module
from seqplan_service.catalogue.database import MIGRATIONS, Database
from seqplan_service.errors import StartError, UnavailableError
from support.running import ANA, service_in

SAVED = Path(__file__).parent / "saved"


def schema(file):
    with closing(sqlite3.connect(file)) as connection:
        version = connection.execute("PRAGMA user_version").fetchone()[0]
        query = "SELECT t.name, c.* FROM sqlite_schema t, pragma_table_info(t.name) c ORDER BY 1, 2"
        return version, connection.execute(query).fetchall()


@pytest.mark.parametrize("version", range(1, len(MIGRATIONS) + 1))
def test_a_data_folder_of_each_version_opens(tmp_path, version):
    with zipfile.ZipFile(SAVED / f"{version}.zip") as saved:
        saved.extractall(tmp_path)
    assert schema(tmp_path / "catalogue.sqlite")[0] == version
    expected = json.loads((tmp_path / "expected.json").read_text())
    with service_in(tmp_path, workers=0) as service:
        assert {job.id for job in service.jobs.page(ANA).items} == set(expected)
        for job_id, errors in expected.items():
            found = service.results.source(ANA, job_id).open().values("error")
            np.testing.assert_array_equal(found, errors)
        (dataset,) = service.datasets.page(ANA).items
        assert service.datasets.facts(ANA, dataset.id).classes == ("healthy", "ill")
        (on_dataset,) = (job for job in service.jobs.page(ANA).items if job.datasets)
        assert service.results.counts(ANA, on_dataset.id, 0, 0).gene_names[0] == "G0"
    Database(tmp_path / "new.sqlite").migrate()
    assert schema(tmp_path / "catalogue.sqlite") == schema(tmp_path / "new.sqlite")


def test_a_failed_migration_changes_nothing_and_a_later_catalogue_is_refused(tmp_path, monkeypatch):
    file, step = tmp_path / "catalogue.sqlite", tmp_path / "next.sql"
    Database(file).migrate()
    before = schema(file)
    monkeypatch.setattr(database_module, "MIGRATIONS", [*MIGRATIONS, step])
    step.write_text("CREATE TABLE more (x); SELECT * FROM absent;")
    with pytest.raises(sqlite3.OperationalError):
        Database(file).migrate()
    assert schema(file) == before
    step.write_text("CREATE TABLE more (x);")
    Database(file).migrate()
    monkeypatch.undo()
    with pytest.raises(StartError, match="later seqplan"):
        Database(file).migrate()


def test_a_full_catalogue_is_unavailable_and_loses_nothing(tmp_path):
    with closing(Database(tmp_path / "catalogue.sqlite")) as database:
        database.migrate()
        with database.write() as connection:
            connection.execute("INSERT INTO trash VALUES ('kept')")
            connection.execute("PRAGMA max_page_count = 1")
        with pytest.raises(UnavailableError, match="full"), database.write() as connection:
            connection.execute("INSERT INTO trash VALUES (?)", ("x" * 100_000,))
        with database.read() as connection:
            assert [row[0] for row in connection.execute("SELECT path FROM trash")] == ["kept"]
