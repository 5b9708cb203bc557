"""What is asked of a job's model. The client checks it too, so this loads nothing heavy."""

from typing import Any

from pydantic import Field

from seqplan_workers.errors import Problem, SpecError
from seqplan_workers.settings import Settings


class ModelRequest(Settings):
    """Which of a job's pipelines to fit, and where to put its threshold."""

    sensitivity: float | None = Field(None, gt=0, lt=1)
    """Place the threshold so that this share of the positive class is found."""
    specificity: float | None = Field(None, gt=0, lt=1)
    """Place the threshold so that this share of the other class is cleared."""
    pipeline: int | None = Field(None, ge=0)
    """Its number in the job's tables. By default, the best one."""

    def wanted(self, classes: int) -> dict[Any, float]:
        """What to place the threshold for. It raises SpecError if so many classes have none."""
        shares = self.model_dump(exclude={"pipeline"}, exclude_none=True)
        if shares and classes > 2:
            message = f"needs two classes; with {classes}, each sample gets its most probable one"
            raise SpecError(Problem(next(iter(shares)), message))
        return shares
