"""What a lab is told to run."""

from typing import Literal

from pydantic import Field

from seqplan_service.cautions import Caution
from seqplan_service.views import View
from seqplan_workers.metrics import metric_of
from seqplan_workers.metrics.base import Metric
from seqplan_workers.spec.advice import AdviceRequest

Verdict = Literal[
    "recommended",
    "unreachable",
    "over_budget",
    "unconfirmed",
    "no_signal",
    "confounded",
    "chosen_genes",
]
Item = Literal["screened", "donors", "samples", "million_reads", "genes"]
Shortfall = Literal[
    "no_fit", "buys_nothing", "target_over_budget", "guessing", "fell_short", "out_of_reach"
]


class Design(View):
    """One study that a lab could run, with its price and its prospects in the advice's metric."""

    scenario: int
    """The nearest on the grid; where there are several cases, that of the least favourable."""
    on_grid: bool = True
    """Whether it has that scenario's very size and depth."""
    pipeline: int
    pipeline_title: str
    genes: int | None = None
    """How many the classifier uses."""
    is_panel: bool = False
    """Whether those are a short list, and not all genes."""
    samples: int
    classes: dict[str, int] = Field(default_factory=dict)
    """The samples in each class. Of two, the positive one is last."""
    donors: int | None
    """Where a donor gives several samples."""
    reads: float | None
    """Assigned to genes, per sample; null if the model says nothing of depth."""
    sequenced_reads: float | None
    """To order, per sample; null if that cannot be known."""
    times_pilot_depth: float | None = None
    cost: float
    expected: float
    """The mean over possible studies."""
    assured: float
    """Reached or bettered with the requested probability."""
    low: float
    high: float
    """`low` to `high` holds 80% of possible studies."""
    probability: float | None
    """Of meeting the target, if there is one."""
    paired_metrics: dict[str, float] = Field(default_factory=dict)
    """The expected values of metrics that are only read together, such as sensitivity."""
    predictive_values: dict[str, float] = Field(default_factory=dict)
    """The `ppv` and `npv` that these give at the request's prevalence."""
    margin: float | None = None
    """With clinical targets: by how much both are cleared, with the requested probability."""
    replicates: int
    confirmed: bool = False
    """The figures come from fresh replicates, not from the grid."""


class CaseAdvice(View):
    """What would do if one of the job's sets of assumptions were known to hold."""

    case: str
    """Such as "case weak" or "correlation 0.8, noise 0.05"."""
    design: Design | None
    best: Design | None = None
    """Without a design, the one that comes nearest."""
    leads: bool = False
    """Whether the recommendation is meant to hold in this case."""


class PanelAdvice(View):
    """What it takes to do as well as asked with this many genes, at the advised depth."""

    genes: int
    is_panel: bool
    design: Design | None
    best: Design | None
    """Without a design, the one that comes nearest."""


class LargerPilot(View):
    """The pilot that would narrow the forecast's range usefully."""

    added_samples: int
    cost: float
    narrowing: float
    """The share by which the range should shrink."""


class CostLine(View):
    item: Item
    quantity: float
    price: float
    cost: float


class Criterion(View):
    """What is asked of one measure in the validation study, and what the study gives."""

    measure: str
    """`sensitivity`, `specificity`, `auc`, `calibration_slope` or `observed_over_expected`."""
    expected: float
    basis: Literal["forecast", "assumed", "derived"]
    """Where that comes from. A measure that the job lacks is derived from its error or its AUC."""
    by: Literal["width", "power"]
    """By width if there is no floor, or if no study would have the power to beat it."""
    wanted_width: float
    floor: float | None
    chance_above_floor: float | None
    """That the true value is above the floor. A study can hardly have more power than this."""
    needs: int | None
    """Samples for this alone: of one class for sensitivity and specificity, and else in all.
    Null if a million are too few."""
    is_met: bool | None
    """Null, like `width` and `power`, if the study is not sized for this measure."""
    width: float | None
    """The expected width of its 95% interval in this study."""
    power: float | None


class Validation(View):
    """The independent study that tests the design's classifier, sequenced as deeply."""

    samples: int
    """Usable ones, after any dropout."""
    classes: dict[str, int]
    cases: int | None
    controls: int | None
    """Null with more than two classes."""
    samples_needed: int
    """To meet every criterion. A total budget may buy more or fewer."""
    is_cohort: bool
    """Whether it takes people as they come, as calibration needs, and not so many of a class."""
    is_paired: bool
    dropout: float
    samples_to_collect: int
    people_to_enrol: int
    """Both allow for dropout."""
    people_to_screen: int | None
    """Among whom the usable cases and controls are expected. Null without a prevalence."""
    people_to_screen_with_dropout: int | None
    cost: float
    bill: list[CostLine]
    total_cost: float
    """With that of the training study."""
    criteria: list[Criterion]


class Split(View):
    """How best to divide one budget between training and validation."""

    budget: float
    training: Design
    validation_samples: int
    validation_cost: float


class Table(View):
    """Text that is ready to show."""

    name: str
    caption: str
    header: list[str]
    rows: list[list[str]]
    text_columns: int = 1
    """The first columns hold words, and the rest numbers."""
    strong_row: int | None = None


class Advice(View):
    """The recommended design, or the reason that there is none."""

    verdict: Verdict
    design: Design | None = None
    """Null unless the verdict is `recommended`."""
    safer: Design | None = None
    """If the design only just meets the target, the cheapest that does so with a margin."""
    objection: Caution | None = None
    """What is wrong with the pilot, if that is why there is no design."""
    shortfall: Shortfall | None = None
    """Otherwise, why there is none."""
    nearest: Design | None = None
    """Without a design, the best that the budget allows."""
    needed: Design | None = None
    """What would do, if it is over the budget."""
    frontier: list[Design] = Field(default_factory=list)
    """By rising cost, each with a better `assured` than all before it."""
    cases: list[CaseAdvice] = Field(default_factory=list)
    """Empty unless the job varies something that a lab cannot choose."""
    panels: list[PanelAdvice] = Field(default_factory=list)
    """Empty unless the pipelines use different numbers of genes."""
    curve: list[Design] = Field(default_factory=list)
    """By rising size: the design or the nearest, among others of its pipeline and depth."""
    validation: Validation | None = None
    """For the design, or for the nearest. Null if there is none that beats guessing."""
    split: Split | None = None
    """Of `total_budget`. With only a `budget`, what to do if that must pay for validation too."""
    larger_pilot: LargerPilot | None = None
    cautions: list[Caution] = Field(default_factory=list)
    request: AdviceRequest
    covers_depth: bool
    class_count: int = 2

    # The rest is rendered from the facts above, for each reader.
    reason: str = ""
    """The answer in plain sentences, whatever the verdict."""
    justification: str = ""
    """A paragraph on the sample size, to paste into a proposal. Empty without a design."""
    notes: list[str] = Field(default_factory=list)
    """The messages of the cautions."""
    bill: list[CostLine] = Field(default_factory=list)
    """The design's cost, line by line."""
    key_facts: list[tuple[str, str]] = Field(default_factory=list)
    """The design at a glance: titles with their text."""
    tables: list[Table] = Field(default_factory=list)
    """The bill, the cases, the panels and the frontier, as the page and the report show them."""

    @property
    def measure(self) -> Metric:
        """The request's metric as it is for this many classes."""
        return metric_of(self.request.metric, self.class_count)

    @property
    def shown(self) -> Design | None:
        """The design that the advice speaks of, recommended or not."""
        return self.design or self.nearest
