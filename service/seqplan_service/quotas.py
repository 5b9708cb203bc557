"""The limits on what one user may queue and store."""

from pydantic import ByteSize

from seqplan_service.catalogue.jobs import Usage
from seqplan_service.errors import OverLimitError
from seqplan_service.settings import ServiceSettings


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
            f"This takes up to {size_text(added)} of disk, besides the "
            f"{size_text(present.disk_bytes)} that you use, and the limit is "
            f"{size_text(settings.max_disk)} (SEQPLAN_MAX_DISK). {fix} old jobs or datasets."
        )


def size_text(size: int) -> str:
    return ByteSize(size).human_readable(decimal=True, separator=" ")
