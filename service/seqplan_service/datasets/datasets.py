"""Adding, reading and deleting datasets."""

from collections.abc import Callable
from pathlib import Path
from sqlite3 import Connection
from typing import Any

from seqplan_service.catalogue import datasets, jobs, trash
from seqplan_service.catalogue.database import Database, new_id
from seqplan_service.catalogue.deletions import Deletions
from seqplan_service.datasets import storing
from seqplan_service.datasets.options import ReadOptions
from seqplan_service.datasets.storage import load_facts
from seqplan_service.errors import ConflictError, UnavailableError
from seqplan_service.helpers import HelperDiedError, Helpers
from seqplan_service.quotas import check_disk
from seqplan_service.settings import ServiceSettings
from seqplan_service.store.paths import dataset_path
from seqplan_service.store.storage import Storage
from seqplan_service.views import DatasetRecord, Page, User
from seqplan_workers.dataset import DatasetFacts


class Datasets:
    def __init__(
        self,
        settings: ServiceSettings,
        database: Database,
        storage: Storage,
        helpers: Helpers,
        deletions: Deletions,
    ) -> None:
        self._settings, self._database, self._storage = settings, database, storage
        self._helpers, self._deletions = helpers, deletions

    def add(
        self,
        user: User,
        counts: list[tuple[str, Path]],
        sheet: tuple[str, Path] | None,
        options: ReadOptions,
        name: str | None = None,
    ) -> DatasetRecord:
        """Read and store uploaded files, each given with the name that its user knows it by."""
        name = name or (counts[0][0] if counts else "")
        return self._new_dataset(user, name, storing.store_files, counts, sheet, options)

    def relabel(self, user: User, dataset_id: str, options: ReadOptions) -> DatasetRecord:
        """Make a new dataset of the same counts, with another label or other classes."""
        name = self.get(user, dataset_id).name
        return self._new_dataset(user, name, storing.store_relabelled, dataset_id, options)

    def get(self, user: User, dataset_id: str) -> DatasetRecord:
        with self._database.read() as connection:
            return _owned(connection, user, dataset_id)

    def page(self, user: User, limit: int = 50, offset: int = 0) -> Page[DatasetRecord]:
        with self._database.read() as connection:
            return datasets.page(connection, user, limit, offset)

    def facts(self, user: User, dataset_id: str) -> DatasetFacts:
        self.get(user, dataset_id)
        with self._storage.group(dataset_path(dataset_id)) as group:
            return load_facts(group)

    def delete(self, user: User, dataset_id: str) -> None:
        def forget(connection: Connection) -> None:
            _owned(connection, user, dataset_id)
            if needing := jobs.needing(connection, dataset_id):
                raise ConflictError(
                    f"The unfinished job {', '.join(needing)} needs this dataset. "
                    "Wait for it, or cancel it."
                )
            datasets.delete(connection, dataset_id)

        self._deletions.delete(forget, dataset_path(dataset_id))

    def _new_dataset(
        self, user: User, name: str, store: Callable[..., dict[str, Any]], *arguments: Any
    ) -> DatasetRecord:
        dataset_id = new_id()
        path = dataset_path(dataset_id)
        with self._database.write() as connection:
            trash.add(connection, path)  # in case the service dies halfway
        try:
            columns = self._helpers.submit(store, self._settings, path, *arguments).result()
            with self._database.write() as connection:
                check_disk(self._settings, jobs.usage(connection, user.name), columns["disk_bytes"])
                datasets.insert(connection, id=dataset_id, name=name, owner=user.name, **columns)
                trash.take_out(connection, path)
                return datasets.get(connection, dataset_id)
        except Exception as error:
            self._deletions.abandon(path)
            if isinstance(error, HelperDiedError):
                message = "The process reading the data died; the server may lack the memory."
                raise UnavailableError(message) from error
            raise


def _owned(connection: Connection, user: User, dataset_id: str) -> DatasetRecord:
    record = datasets.get(connection, dataset_id)
    if not user.acts_for(record.owner):
        raise datasets.no_such_dataset(dataset_id)
    return record
