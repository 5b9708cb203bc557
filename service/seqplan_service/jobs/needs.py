"""The queue, disk and memory that a study takes."""

from seqplan_service.catalogue.jobs import Usage
from seqplan_service.dispatch.kept_counts import kept_replicates, matrix_bytes
from seqplan_service.quotas import size_text
from seqplan_service.store.committed import bytes_per_result, prediction_bytes
from seqplan_workers.engine.sizing import memory_needed
from seqplan_workers.errors import Problem, SpecError
from seqplan_workers.models import build_model
from seqplan_workers.study import Study

_PREPARED_BYTES, _PREPARED_GENE_BYTES = 10**6, 400  # of a model that is fitted to a dataset
_SMALL_FILES_BYTES = 100_000  # the arrays' metadata and coordinates


def usage_of(study: Study, document_bytes: int = 0) -> Usage:
    """`document_bytes` is the size of what the catalogue keeps with the job besides its study."""
    results = study.active.size * study.replicates * bytes_per_result(study)
    matrices = int(kept_replicates(study) @ matrix_bytes(study))
    records = _study_bytes(study) + document_bytes + _SMALL_FILES_BYTES
    disk = results + prediction_bytes(study) + matrices + records + _prepared_bytes(study)
    return Usage(1, int(study.replicates_by_scenario @ study.active.sum(axis=1)), disk)


def _prepared_bytes(study: Study) -> int:
    scenarios = study.scenarios if study.datasets else []
    genes = {build_model(each.settings).preparation(): each.shape.genes for each in scenarios}
    return sum(_PREPARED_BYTES + _PREPARED_GENE_BYTES * genes[name] for name in genes if name)


def _study_bytes(study: Study) -> int:
    """A study, with its sample sheets, is kept in the catalogue, and spread out in the store."""
    spread = study.model_dump_json(indent=2, ensure_ascii=True)
    return len(study.model_dump_json().encode()) + len(spread) + 4 * spread.count("\n")


def check_memory(study: Study, worker_memory: int | None) -> None:
    if worker_memory and (needed := memory_needed(study)) > worker_memory:
        message = (
            f"the largest scenario needs about {size_text(needed)} of memory, and a worker has "
            f"{size_text(worker_memory)}; use fewer samples or genes, or fewer and larger workers"
        )
        raise SpecError(Problem("data", message))
