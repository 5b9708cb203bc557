"""Adding, reading and deleting datasets."""

from collections.abc import Callable
from pathlib import Path
from sqlite3 import Connection
from typing import Any

from seqplan_service.catalogue import datasets, jobs, trash
from seqplan_service.catalogue.database import Database, new_id
from seqplan_service.catalogue.deletions import Deletions
from seqplan_service.datasets import creating
from seqplan_service.datasets.class_choices import ClassChoices, class_choices
from seqplan_service.datasets.description import Description
from seqplan_service.datasets.options import ReadOptions
from seqplan_service.datasets.refusal import refusal
from seqplan_service.datasets.roles import name_for
from seqplan_service.datasets.stored import StoredDataset
from seqplan_service.errors import ConflictError, UnavailableError
from seqplan_service.helpers import HelperDiedError, Helpers
from seqplan_service.quotas import check_disk
from seqplan_service.settings import ServiceSettings
from seqplan_service.store.paths import dataset_path
from seqplan_service.store.storage import Storage
from seqplan_service.views import DatasetRecord, Page, User
from seqplan_workers.dataset import DatasetFacts


class Datasets:
    """A dataset's samples and classes never change, since jobs are resumed and extended on it."""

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
        name = _printable(name or "") or _printable(name_for([each for each, _ in counts]))
        dataset_id = new_id()
        path = dataset_path(dataset_id)
        with self._database.write() as connection:
            trash.add(connection, path)  # in case the service dies halfway
        try:
            columns = self._in_helper(user, creating.store_files, path, counts, sheet, options)
            with self._database.write() as connection:
                trash.take_out(connection, path)
                columns |= {"id": dataset_id, "name": name, "upload": dataset_id}
                return self._insert(connection, user, columns)
        except Exception:
            self._deletions.abandon(path)
            raise

    def require_room(self, user: User, arriving_bytes: int) -> None:
        with self._database.read() as connection:
            usage = jobs.usage(connection, user.name)
        check_disk(self._settings, usage, arriving_bytes, "Upload one at a time, or delete")

    def relabel(
        self,
        user: User,
        dataset_id: str,
        options: ReadOptions,
        sheet: tuple[str, Path] | None = None,
        reuse: bool = False,
    ) -> DatasetRecord:
        """Make a dataset that shares these counts, with other classes or a further sheet.

        With `reuse`, return the same one if the user has made it before.
        """
        original = self._stored(user, dataset_id).whereabouts
        columns = self._in_helper(user, creating.annotate, original, sheet, options)
        with self._database.write() as connection:
            name = _owned(connection, user, dataset_id).name  # it may have been deleted meanwhile
            same = (original.upload, user.name, columns["content_hash"])
            if reuse and (earlier := datasets.choose_again(connection, *same)):
                return datasets.get(connection, earlier)
            columns |= {"id": new_id(), "name": name, "upload": original.upload}
            return self._insert(connection, user, columns)

    def rename(self, user: User, dataset_id: str, name: str) -> DatasetRecord:
        """The owner's other datasets of that upload take the name too."""
        if not (name := _printable(name)):
            raise refusal("name", "must not be empty")
        with self._database.write() as connection:
            record = _owned(connection, user, dataset_id)
            datasets.rename(connection, record.upload, record.owner, name)
        return self.get(user, dataset_id)

    def get(self, user: User, dataset_id: str) -> DatasetRecord:
        with self._database.read() as connection:
            return _up_to_date(_owned(connection, user, dataset_id))

    def page(
        self, user: User, limit: int = 50, offset: int = 0, by_upload: bool = False
    ) -> Page[DatasetRecord]:
        with self._database.read() as connection:
            page = datasets.page(connection, user, limit, offset, by_upload)
        return Page[DatasetRecord](items=list(map(_up_to_date, page.items)), total=page.total)

    def facts(self, user: User, dataset_id: str) -> DatasetFacts:
        return self._stored(user, dataset_id).facts()

    def class_choices(self, user: User, dataset_id: str) -> ClassChoices:
        described = self.get(user, dataset_id).description
        sheet = self._stored(user, dataset_id).sheet()
        return class_choices(sheet, described["label"], list(described["classes"]))

    def delete(self, user: User, dataset_id: str, whole_upload: bool = False) -> None:
        """With `whole_upload`, the owner's other datasets of that upload go too."""

        def forget(connection: Connection) -> str | None:
            record = _owned(connection, user, dataset_id)
            others = datasets.of_upload(connection, record.upload, record.owner)
            for each in others if whole_upload else [dataset_id]:
                if needing := jobs.needing(connection, each):
                    raise ConflictError(
                        f"The unfinished job {', '.join(needing)} needs this dataset. "
                        "Wait for it, or cancel it."
                    )
                in_use = datasets.delete(connection, each)
            return None if in_use else dataset_path(record.upload)

        self._deletions.delete(forget)

    def _stored(self, user: User, dataset_id: str) -> StoredDataset:
        with self._database.read() as connection:
            _owned(connection, user, dataset_id)
            return StoredDataset(self._storage, datasets.whereabouts(connection, dataset_id))

    def _in_helper(
        self, user: User, task: Callable[..., dict[str, Any]], *arguments: Any
    ) -> dict[str, Any]:
        try:
            return self._helpers.submit(task, self._settings, *arguments, owner=user.name).result()
        except HelperDiedError as error:
            message = "The process reading the data died; the server may lack the memory."
            raise UnavailableError(message) from error

    def _insert(self, connection: Connection, user: User, columns: dict[str, Any]) -> DatasetRecord:
        check_disk(self._settings, jobs.usage(connection, user.name), columns["disk_bytes"])
        datasets.insert(connection, owner=user.name, **columns)
        return datasets.get(connection, columns["id"])


def _printable(name: str) -> str:
    return "".join(filter(str.isprintable, name)).strip()[:200]


def _up_to_date(record: DatasetRecord) -> DatasetRecord:
    """An earlier release may have stored the description."""
    description = Description.model_validate(record.description).model_dump(mode="json")
    return record.model_copy(update={"description": description})


def _owned(connection: Connection, user: User, dataset_id: str) -> DatasetRecord:
    record = datasets.get(connection, dataset_id)
    if not user.acts_for(record.owner):
        raise datasets.no_such_dataset(dataset_id)
    return record
