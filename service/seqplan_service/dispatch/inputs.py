"""Which datasets and prepared models a study's scenarios need."""

from collections.abc import Callable, Iterable
from functools import partial

from seqplan_service.catalogue import datasets
from seqplan_service.catalogue.database import Database
from seqplan_service.datasets.stored import StoredDataset
from seqplan_service.dispatch import work
from seqplan_service.dispatch.tasks import Input, Task
from seqplan_service.errors import ConflictError, NotFoundError
from seqplan_service.store.groups import decode_prepared
from seqplan_service.store.paths import prepared_path
from seqplan_service.store.storage import Storage
from seqplan_workers.models import build_model
from seqplan_workers.models.base import Inputs, Prepared
from seqplan_workers.study import Study


class StudyInputs:
    """The inputs that are at hand, and the tasks that would prepare the others."""

    def __init__(self, database: Database, storage: Storage, study: Study) -> None:
        self._storage = storage
        self._study = study
        self._datasets = {name: self._dataset(database, name) for name in study.datasets}
        self._prepared: dict[str, Input] = {}
        models = [build_model(s.settings) for s in study.scenarios] if study.datasets else []
        self._dataset_ids = [model.dataset_id for model in models]
        self._preparations = [model.preparation() for model in models]
        # A scenario to prepare each missing model from, by the preparation's name.
        self.missing = {name: at for at, name in enumerate(self._preparations) if name}

    def of(self, scenarios: Iterable[int]) -> list[Input]:
        needed: dict[Input | None, None] = {}
        for scenario in scenarios if self._datasets else ():
            needed[self._datasets.get(self._dataset_ids[scenario] or "")] = None
            needed[self._prepared.get(self._preparations[scenario] or "")] = None
        return [item for item in needed if item]

    def missing_for(self, scenarios: Iterable[int]) -> list[str]:
        needed = {self._preparations[scenario] for scenario in scenarios} if self.missing else set()
        return [name for name in self.missing if name in needed]

    def preparing(self, name: str, finished: Callable[[str, Prepared], None]) -> Task:
        scenario = self.missing[name]
        arguments = (self._study.scenarios[scenario].settings, self._study.seed)
        title = f"the model of scenario {scenario}"
        return Task(work.prepare, arguments, self.of([scenario]), title, partial(finished, name))

    def use_stored(self, job_path: str, groups: dict[str, str]) -> None:
        """Take up the prepared models among a job's groups."""
        for name in [name for name in self.missing if prepared_path(name) in groups]:
            path = prepared_path(name)
            self.use(name, groups[path], partial(self._read_prepared, f"{job_path}/{path}"))

    def use(self, name: str, content_hash: str, read: Callable[[], Prepared]) -> None:
        key = f"{name}/{content_hash}"
        self._prepared[name] = Input(key, lambda: Inputs(prepared={name: read()}))
        del self.missing[name]

    def _dataset(self, database: Database, dataset_id: str) -> Input:
        try:
            with database.read() as connection:
                key = f"{dataset_id}/{datasets.content_hash(connection, dataset_id)}"
                stored = StoredDataset(self._storage, datasets.whereabouts(connection, dataset_id))
        except NotFoundError:
            raise dataset_gone(dataset_id) from None
        return Input(key, lambda: Inputs(datasets={dataset_id: stored.upload().dataset()}))

    def _read_prepared(self, path: str) -> Prepared:
        with self._storage.group(path) as group:
            return decode_prepared(group)


def dataset_gone(dataset_id: str) -> ConflictError:
    return ConflictError(
        f"This needs the dataset {dataset_id}, which has been deleted. "
        "Upload it again and submit a new job."
    )
