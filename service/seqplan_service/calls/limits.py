"""What a study takes, and whether a user may have it."""

from pydantic import ByteSize

from seqplan_service.catalogue.jobs import Usage
from seqplan_service.dispatch.kept_counts import kept_replicates, matrix_bytes
from seqplan_service.errors import OverLimitError
from seqplan_service.settings import ServiceSettings
from seqplan_service.store.committed import bytes_per_result
from seqplan_workers.engine.sizing import memory_needed
from seqplan_workers.errors import Problem, SpecError
from seqplan_workers.spec.study import Study


def usage_of(study: Study) -> Usage:
    results = study.active.size * study.replicates * bytes_per_result(study)
    matrices = int(kept_replicates(study) @ matrix_bytes(study))
    return Usage(1, int(study.active.sum()) * study.replicates, results + matrices)


def check_memory(study: Study, worker_memory: int | None) -> None:
    if worker_memory and (needed := memory_needed(study)) > worker_memory:
        message = (
            f"the largest scenario needs about {_size(needed)} of memory, and a worker has "
            f"{_size(worker_memory)}; use fewer samples or genes, or fewer and larger workers"
        )
        raise SpecError(Problem("data", message))


def check_usage(settings: ServiceSettings, present: Usage, added: Usage) -> None:
    """Refuse what would take a user past a limit."""
    if present.queued_jobs + added.queued_jobs > settings.max_queued_jobs:
        raise OverLimitError(
            f"You have {present.queued_jobs:,} unfinished jobs, which is the limit "
            "(SEQPLAN_MAX_QUEUED_JOBS). Wait for one to finish, or cancel one."
        )
    if present.queued_results + added.queued_results > settings.max_queued_results:
        raise OverLimitError(
            f"This adds {added.queued_results:,} scenarios × pipelines × replicates to the "
            f"{present.queued_results:,} that you have queued, and the limit is "
            f"{settings.max_queued_results:,} (SEQPLAN_MAX_QUEUED_RESULTS). "
            "Ask for fewer replicates, or wait for your other jobs."
        )
    check_disk(settings, present, added.disk_bytes, "Lower keep_counts or replicates, or delete")


def check_disk(settings: ServiceSettings, present: Usage, added: int, fix: str = "Delete") -> None:
    if present.disk_bytes + added > settings.max_disk:
        raise OverLimitError(
            f"This takes up to {_size(added)} of disk, besides the {_size(present.disk_bytes)} "
            f"that you use, and the limit is {_size(settings.max_disk)} (SEQPLAN_MAX_DISK). "
            f"{fix} old jobs or datasets."
        )


def _size(size: int) -> str:
    return ByteSize(size).human_readable(decimal=True, separator=" ")
