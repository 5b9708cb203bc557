"""The queue, disk and memory that a study takes."""

from seqplan_service.catalogue.jobs import Usage
from seqplan_service.dispatch.kept_counts import kept_replicates, matrix_bytes
from seqplan_service.quotas import size_text
from seqplan_service.store.committed import bytes_per_result, prediction_bytes
from seqplan_workers.engine.sizing import memory_needed
from seqplan_workers.errors import Problem, SpecError
from seqplan_workers.spec.study import Study


def usage_of(study: Study) -> Usage:
    results = study.active.size * study.replicates * bytes_per_result(study)
    matrices = int(kept_replicates(study) @ matrix_bytes(study))
    disk = results + prediction_bytes(study) + matrices
    return Usage(1, int(study.active.sum()) * study.replicates, disk)


def check_memory(study: Study, worker_memory: int | None) -> None:
    if worker_memory and (needed := memory_needed(study)) > worker_memory:
        message = (
            f"the largest scenario needs about {size_text(needed)} of memory, and a worker has "
            f"{size_text(worker_memory)}; use fewer samples or genes, or fewer and larger workers"
        )
        raise SpecError(Problem("data", message))
