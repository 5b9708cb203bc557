"""A job's results as tables, figures and downloads read them, from any process."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from seqplan_service.catalogue import documents, jobs, progress
from seqplan_service.catalogue.database import Database
from seqplan_service.catalogue.datasets import Whereabouts
from seqplan_service.settings import ServiceSettings
from seqplan_service.store.groups import StoredPrepared
from seqplan_service.store.job_group import header_files, prediction_files, result_files
from seqplan_service.store.paths import prepared_path
from seqplan_service.store.redaction import Redacted
from seqplan_service.store.storage import Storage, open_storage
from seqplan_service.views import State
from seqplan_workers.arrays import Array, Floats
from seqplan_workers.models.base import Prepared

_NAMING_NO_SAMPLE = ("classes", "confounders", "suggested_group")  # of a dataset's description
# Every reader loads the whole index, which would cost more than it saves on thousands of matrices.
_MOST_INDEXED_GROUPS = 500


class JobView:
    """The `JobResults` of a job in the catalogue, fixed at the moment when it is opened."""

    def __init__(self, database: Database, storage: Storage, job_id: str, with_data: bool) -> None:
        with database.read() as connection:
            job = jobs.get(connection, job_id)
            self.committed = progress.load(connection, storage, job_id)
            self.groups = progress.groups(connection, job_id)
            self._documents = documents.all_but_study(connection, job_id)
        self._unredacted = self.committed
        if job.datasets and not with_data:
            self.committed = Redacted(**vars(self.committed))
        self.with_data = with_data
        self.job_id = job_id
        self.revision = job.revision
        self.study = self.committed.study
        self.complete = job.state is State.SUCCEEDED
        self.versions: Mapping[str, str] = json.loads(self._documents["versions"])
        self.advice_due = job.advice_due
        self.advice: Mapping[str, Any] | None = json.loads(self._documents.get("advice", "null"))
        self._prepared: dict[str, Prepared] = {}

    def values(self, metric: str) -> Floats:
        return self.committed.read("values", metric=self.study.metrics.index(metric))

    def status(self, metric: str) -> Array:
        return self.committed.read("status", metric=self.study.metrics.index(metric))

    def recovered(self) -> Array:
        return self.committed.read("recovered")

    def chosen(self) -> Array:
        return self.committed.read("chosen")

    def confusion(self) -> Array:
        return self.committed.read("confusion")

    def predictions(self, scenario: int) -> Array:
        return self._unredacted.predictions(scenario)

    def notes(self) -> Mapping[tuple[int, int], Counter[str]]:
        return self._tallies

    def prepared(self, name: str) -> Prepared | None:
        path = prepared_path(name)
        if path in self.groups and name not in self._prepared:
            storage, job_path = self.committed.storage, self.committed.path
            self._prepared[name] = StoredPrepared(storage, f"{job_path}/{path}")
        return self._prepared.get(name)

    def dataset_description(self, dataset_id: str) -> Mapping[str, Any]:
        description = json.loads(self._documents[f"description/{dataset_id}"])
        if self.with_data:
            return description
        return {name: description[name] for name in _NAMING_NO_SAMPLE}

    def gene_names(self, dataset_id: str) -> list[str]:
        return json.loads(self._documents[f"genes/{dataset_id}"])

    @cached_property
    def _tallies(self) -> dict[tuple[int, int], Counter[str]]:
        tallies: dict[tuple[int, int], Counter[str]] = defaultdict(Counter)
        for rows in self.committed.blocks() if self.committed.has_notes else ():
            notes = self.committed.read("notes", rows)
            for scenario, pipeline in np.argwhere((notes != "").any(axis=0)).tolist():
                tallies[scenario, pipeline].update(filter(None, notes[:, scenario, pipeline]))
        return dict(tallies)


@dataclass(frozen=True)
class ResultsSource:
    """The picklable way to a job's results. It may hold S3 keys, so it stays on this machine."""

    settings: ServiceSettings
    job_id: str
    revision: int  # when it was made; what it opens is at least as new
    with_data: bool  # whether the reader may see the samples of the job's datasets

    def open(self) -> JobView:
        with closing(Database(self.settings.catalogue_file)) as database:
            return JobView(database, open_storage(self.settings), self.job_id, self.with_data)

    def exported(self) -> Iterator[tuple[str, bytes]]:
        """Yield each file of the job's whole group, with all that is committed so far."""
        view = self.open()
        committed, storage = view.committed, view.committed.storage
        header = header_files(view.study, view.versions, self.with_data)
        groups = view.groups if self.with_data else {}
        copied = (
            {name: storage.read(f"{committed.path}/{name}")}
            for name in _files_of(groups, storage.sizes(committed.path) if groups else ())
        )
        results = result_files(committed, committed.blocks())
        predictions = prediction_files(committed, np.zeros_like(committed.stored))
        parts = chain([header], results, predictions, copied)
        named = chain.from_iterable(files.items() for files in parts)
        return _indexed(named) if len(groups) <= _MOST_INDEXED_GROUPS else named


@dataclass(frozen=True)
class TrainingSource:
    """The picklable way to a job's results and to its datasets, each with its id."""

    results: ResultsSource = field(compare=False)
    datasets: tuple[tuple[str, Whereabouts], ...]


def _indexed(files: Iterable[tuple[str, bytes]]) -> Iterator[tuple[str, bytes]]:
    """Index the metadata, as xarray expects. Only a copy gets this: in the store it would go stale.

    `zarr.consolidate_metadata` would do the same, after a millisecond's parsing for each array.
    """
    nodes = {}
    for name, content in files:
        if (path := PurePosixPath(name)).name == "zarr.json":
            nodes[str(path.parent)] = json.loads(content)
        if name != "zarr.json":
            yield name, content
    root = nodes.pop(".")
    index = {"kind": "inline", "must_understand": False, "metadata": dict(sorted(nodes.items()))}
    yield "zarr.json", json.dumps(root | {"consolidated_metadata": index}).encode()


def _files_of(groups: Collection[str], files: Iterable[str]) -> Iterator[str]:
    """Yield the files of wholly written groups, and those that describe the groups above them."""
    above = {f"{up}/zarr.json" for group in groups for up in PurePosixPath(group).parents[:-1]}
    for file in files:
        if file in above or any(str(up) in groups for up in PurePosixPath(file).parents):
            yield file
