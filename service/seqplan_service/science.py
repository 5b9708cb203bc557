"""Results of two science versions never meet in one job."""

from seqplan_service.errors import OutdatedError
from seqplan_service.views import Job
from seqplan_workers.engine.version import SCIENCE_VERSION


def require_same_science(job: Job, action: str) -> None:
    if job.science_version != SCIENCE_VERSION:
        raise OutdatedError(
            f"This job was made with science version {job.science_version}, and this seqplan has "
            f"version {SCIENCE_VERSION}, which gives other results. So it cannot be {action}. "
            f"Its results still open; to run its spec afresh, POST /v1/jobs/{job.id}/rerun."
        )
