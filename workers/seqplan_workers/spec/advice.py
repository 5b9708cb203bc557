"""What a lab asks of a study: the spec's `advice` section, and the body of a request for advice."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator

from seqplan_workers.checking import chosen_name
from seqplan_workers.classifiers.threshold import Targets
from seqplan_workers.errors import Problem, SpecError
from seqplan_workers.metrics import GUARD, METRICS, metric_of, refuse_if_undefined
from seqplan_workers.quantities import Depth
from seqplan_workers.settings import Settings

_SHARE: dict[str, Any] = {"json_schema_extra": {"share": True}}
_PRICE: dict[str, Any] = {"ge": 0, "le": 1e12}
_CLINICAL: dict[str, Any] = {"json_schema_extra": {"share": True, "group": "clinical"}}
_VALIDATION: dict[str, Any] = {"json_schema_extra": {"group": "validation"}}
_VALIDATION_SHARE: dict[str, Any] = {"json_schema_extra": {"share": True, "group": "validation"}}
_FRACTION: dict[str, Any] = {"gt": 0, "lt": 1}
_PRICES = ("cost_per_sample", "cost_per_million_reads", "cost_per_donor", "cost_per_gene")
OF_TWO_CLASSES = (
    "specificity",
    "prevalence",
    "specificity_floor",
    "assumed_specificity",
    "calibration_width",
    "calibration_floor",
)


class AdviceRequest(Settings):
    """A target, a budget or both. With neither, the advice is where more money stops helping."""

    target_error: float | None = Field(None, gt=0, lt=1, title="Target")
    """The error to stay under; for a metric where higher is better, the value to reach."""
    target: float | None = Field(
        None, gt=0, lt=1, exclude=True, json_schema_extra={"same_as": "target_error"}
    )
    """Another name for `target_error`, which suits a value to reach."""
    sensitivity: float | None = Field(None, title="Sensitivity to reach", **_FRACTION, **_CLINICAL)
    """In place of a target: the share of cases to find. With more than two classes, of each."""
    specificity: float | None = Field(None, title="Specificity to reach", **_FRACTION, **_CLINICAL)
    """The share of controls to clear. The classifier's threshold is set to meet both."""
    prevalence: float | None = Field(None, title="Prevalence", ge=1e-4, le=0.9999, **_CLINICAL)
    """The share of cases among the people who will be tested. It gives the predictive values, and
    the number of people to screen."""
    budget: float | None = Field(None, gt=0, le=1e15, title="Budget")
    """The most that the training study may cost, in the currency of the prices."""
    total_budget: float | None = Field(None, gt=0, le=1e15, title="Budget with validation")
    """One sum for training and validation, which is split between them to prove the most."""
    currency: str | None = Field(None, max_length=12, title="Currency")
    """Shown with every price, such as EUR, € or US$. Nothing is converted."""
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
    validation_width: float = Field(
        0.1, ge=0.02, le=0.5, title="Interval width", **_VALIDATION_SHARE
    )
    """The expected width, from end to end, of the validation study's 95% intervals for sensitivity,
    specificity and AUC."""
    dropout: float = Field(0.1, ge=0, le=0.9, title="Dropout", **_VALIDATION_SHARE)
    """The share of validation samples that will be lost, to withdrawal or to failed libraries."""
    cost_per_screened: float = Field(0, title="Cost per person screened", **_PRICE, **_VALIDATION)
    """The price of learning one person's class, to find the validation study's cases."""
    sensitivity_floor: float | None = Field(
        None, title="Sensitivity floor", **_FRACTION, **_VALIDATION_SHARE
    )
    """Size by the power to show a sensitivity above this, and not by its interval's width."""
    specificity_floor: float | None = Field(
        None, title="Specificity floor", **_FRACTION, **_VALIDATION_SHARE
    )
    """Size by the power to show a specificity above this."""
    auc_floor: float | None = Field(None, ge=0.5, lt=1, title="AUC floor", **_VALIDATION)
    """Size by the power to show an AUC above this."""
    power: float = Field(0.8, ge=0.5, le=0.99, title="Power", **_VALIDATION_SHARE)
    """The chance of showing that a measure is above its floor."""
    alpha: float = Field(0.05, ge=0.001, le=0.25, title="One-sided level", **_VALIDATION_SHARE)
    """The chance of showing that by mistake, when the measure is at its floor."""
    calibration_width: float | None = Field(
        None, ge=0.05, le=2, title="Calibration width", **_VALIDATION
    )
    """Size for calibration too: the width, such as 0.2, of the intervals for its slope and for the
    ratio of observed to expected cases."""
    calibration_floor: float | None = Field(
        None, title="Calibration floor", **_FRACTION, **_VALIDATION
    )
    """Size for calibration too, by the power to show a slope above this when it is truly 1."""
    assumed_sensitivity: float | None = Field(
        None, title="Assumed sensitivity", **_FRACTION, **_VALIDATION_SHARE
    )
    """Size the validation study for this true sensitivity, in place of the forecast's."""
    assumed_specificity: float | None = Field(
        None, title="Assumed specificity", **_FRACTION, **_VALIDATION_SHARE
    )
    """Size it for this true specificity."""
    assumed_auc: float | None = Field(None, gt=0.5, lt=1, title="Assumed AUC", **_VALIDATION)
    """Size it for this true AUC."""

    @field_validator("currency")
    @classmethod
    def _printable(cls, written: str | None) -> str | None:
        if written and not written.isprintable():
            raise ValueError("must be a code or a sign, such as EUR or €")
        return (written or "").strip() or None

    @field_validator("metric")
    @classmethod
    def _known_metric(cls, written: str) -> str:
        return chosen_name(written.strip().replace(" ", "_").replace("-", "_"), METRICS, "metric")

    @field_validator("biology", mode="before")
    @classmethod
    def _one_or_several(cls, written: Any) -> Any:
        return (written,) if isinstance(written, str) else written or ()

    def _check_metric(self, classes: int, target_field: str) -> None:
        """Refuse a metric that so many classes lack, or a target that guessing would meet."""
        refuse_if_undefined(self.metric, classes, "metric")
        metric, target = metric_of(self.metric, classes), self.target_error
        if target and target <= metric.target_above:
            message = (
                f"is the {metric.title} to reach, so it must be above the {metric.chance:.3g} that "
                f"guessing gives, such as 0.9; got {target:g}"
            )
            raise SpecError(Problem(target_field, message))

    @property
    def clinical_targets(self) -> Targets | None:
        return Targets(self.sensitivity, self.specificity) if self.specificity else None

    @property
    def has_target(self) -> bool:
        return bool(self.target_error or self.clinical_targets)

    @property
    def has_prices(self) -> bool:
        """Whether any differs from its placeholder."""
        fields = type(self).model_fields
        return any(getattr(self, name) != fields[name].default for name in _PRICES)

    def suited_to(self, classes: int) -> Self:
        """Check the request against the study's classes, and give each wish its one name."""
        for name in OF_TWO_CLASSES if classes > 2 else ():
            if getattr(self, name) is not None:
                raise SpecError(Problem(name, f"needs two classes, and this study has {classes}"))
        targets = [
            name for name in ("target_error", "target", "sensitivity") if getattr(self, name)
        ]
        if targets[1:]:
            raise SpecError(Problem(targets[1], "cannot go with another target; give one target"))
        written = self.as_written()
        if self.target:
            self._refuse_a_score_as_an_error(self.target, classes)
            written["target_error"] = self.target
        elif classes > 2 and self.sensitivity:
            written |= {"metric": "worst_sensitivity", "target_error": written.pop("sensitivity")}
        elif self.sensitivity or self.specificity:
            self._check_clinical_targets()
        request = self.model_validate(written)
        request._check_metric(classes, next(iter(targets), ""))
        return request

    def _refuse_a_score_as_an_error(self, target: float, classes: int) -> None:
        metric = metric_of(self.metric, classes)
        if not metric.higher_is_better and target >= (metric.chance or 1):
            message = (
                f"is the {metric.title} to stay under, and guessing already gives "
                f"{metric.chance:.2g}; got {target:g}. For a value to reach, name its metric"
            )
            raise SpecError(Problem("target", message, "metric", "auc"))

    def _check_clinical_targets(self) -> None:
        if not (self.sensitivity and self.specificity):
            given, lacking = Targets._fields if self.sensitivity else Targets._fields[::-1]
            message = f"alone can be had by moving the threshold, so give a {lacking} too"
            raise SpecError(Problem(given, message, lacking))
        if self.sensitivity + self.specificity <= 1:
            message = "and the sensitivity must add up to more than the 100% that guessing gives"
            raise SpecError(Problem("specificity", message))

    def as_written(self) -> dict[str, Any]:
        """The fields that were given, as a spec holds them."""
        return self.model_dump(mode="json", exclude_unset=True, exclude_none=True)

    def metrics_besides(self, measured: Sequence[str], classes: int) -> list[str]:
        """What a study must measure too: the target, its partner, and a guard against guessing."""
        metric = metric_of(self.metric, classes)
        needed = [metric.name, metric.partner, None if metric.counts_mistakes else GUARD]
        needed += Targets._fields if self.clinical_targets else ()
        return [name for name in dict.fromkeys(needed) if name and name not in measured]
