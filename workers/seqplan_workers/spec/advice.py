"""What a lab asks of a study: the spec's `advice` section, and the body of a request for advice."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from seqplan_workers.checking import chosen_name
from seqplan_workers.errors import Problem, SpecError
from seqplan_workers.metrics import GUARD, METRICS, metric_of, refuse_if_undefined
from seqplan_workers.quantities import Depth
from seqplan_workers.settings import Settings

_SHARE: dict[str, Any] = {"json_schema_extra": {"share": True}}
_PRICE: dict[str, Any] = {"ge": 0, "le": 1e12}


class AdviceRequest(Settings):
    """A target, a budget or both. With neither, the advice is where more money stops helping."""

    target_error: float | None = Field(None, gt=0, lt=1, title="Target")
    """The error to stay under; for a metric where higher is better, the value to reach."""
    budget: float | None = Field(None, gt=0, le=1e15, title="Budget")
    """The most that the study may cost, in the currency of the prices."""
    metric: str = Field(GUARD, max_length=50, title="Metric")
    """The metric of the target."""
    probability: float = Field(0.8, ge=0.5, le=0.99, title="Certainty", **_SHARE)
    """How sure you want to be that the study meets the target."""
    cost_per_sample: float = Field(100, title="Cost per sample", **_PRICE)
    """The price of collecting one sample and preparing its library."""
    cost_per_million_reads: float = Field(5, title="Cost per million reads", **_PRICE)
    """The price of a million sequenced reads."""
    cost_per_donor: float = Field(0, title="Cost per donor", **_PRICE)
    """The price of recruiting one donor, besides that of the donor's samples."""
    assigned_fraction: float = Field(0.7, ge=0.001, le=1, title="Reads assigned to genes", **_SHARE)
    """The share of sequenced reads that end up counted in genes."""
    pilot_reads: Depth | None = Field(None, title="Reads sequenced in the pilot")
    """The reads sequenced for each sample of the pilot, such as 25M. The share that is assigned to
    genes then follows from the pilot's table."""
    max_genes: int | None = Field(None, ge=1, le=1_000_000, title="Most genes in the panel")
    """The most genes that the classifier may use."""
    cost_per_gene: float = Field(0, title="Cost per gene", **_PRICE)
    """The price of each gene that the classifier uses, paid once, as for developing an assay."""
    biology: tuple[Annotated[str, Field(max_length=200)], ...] = Field(
        (), max_length=100, title="Columns that are biology"
    )
    """Columns of the pilot's sheet that fix the class and are part of its biology, not batches."""
    genes_chosen: Literal["beforehand", "on-labels"] | None = Field(None, title="Genes were chosen")
    """For a pilot with a short table: whether its genes were chosen beforehand, or by comparing
    this pilot's own classes."""

    @field_validator("metric")
    @classmethod
    def _known_metric(cls, written: str) -> str:
        return chosen_name(written.strip().replace(" ", "_").replace("-", "_"), METRICS, "metric")

    @field_validator("biology", mode="before")
    @classmethod
    def _one_or_several(cls, written: Any) -> Any:
        return (written,) if isinstance(written, str) else written or ()

    def check_for(self, classes: int) -> None:
        """Refuse a metric that so many classes lack, or a target that guessing would meet."""
        refuse_if_undefined(self.metric, classes, "metric")
        metric, target = metric_of(self.metric, classes), self.target_error
        if target and target <= metric.target_above:
            message = (
                f"is the {metric.title} to reach, so it must be above the {metric.chance:.3g} that "
                f"guessing gives, such as 0.9; got {target:g}"
            )
            raise SpecError(Problem("target_error", message))

    def as_written(self) -> dict[str, Any]:
        """The fields that were given, as a spec holds them."""
        return self.model_dump(mode="json", exclude_unset=True, exclude_none=True)

    def metrics_besides(self, measured: Sequence[str], classes: int) -> list[str]:
        """What a study must measure too: the target, its partner, and a guard against guessing."""
        metric = metric_of(self.metric, classes)
        needed = [metric.name, metric.partner, None if metric.counts_mistakes else GUARD]
        return [name for name in dict.fromkeys(needed) if name and name not in measured]
