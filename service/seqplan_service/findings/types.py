"""What a job has found, as typed facts. An unknown number is null.

Fields that hold words are empty until `render.findings` fills them in.
"""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, computed_field

from seqplan_service.advice.types import Advice, Design
from seqplan_service.cautions import Caution
from seqplan_service.datasets.description import BatchCheck
from seqplan_service.tables.chance import ChanceTest
from seqplan_service.views import View
from seqplan_workers.metrics import metric_of
from seqplan_workers.metrics.base import Metric
from seqplan_workers.models.base import Kind


def _nan_as_none(value: Any) -> Any:
    return None if value != value else value


Number = Annotated[float | None, BeforeValidator(_nan_as_none)]


class Replicates(View):
    """Those that have finished. With `precision`, scenarios stop at different numbers."""

    least: int
    most: int
    """In one scenario."""
    finished: int
    planned: int
    """Over all scenarios; with `precision`, the most that may run."""
    precision: float | None


class Focus(View):
    """Where in the grid the answer is given, and where charts open."""

    scenario: int
    setting: list[str] = Field(default_factory=list)
    """What is held, such as "180 samples" and "correlation 0.8"."""
    averaged_over: int
    """How many scenarios the scores average; 1 for this one alone."""


class PipelineScore(View):
    """One pipeline at the focus, in the leading metric."""

    pipeline: int
    title: str
    genes: int | None
    """The size of its panel, or null for all genes."""
    is_yardstick: bool
    """It is told the true markers, which no real study knows."""
    replicates: int
    mean: float
    se: Number
    low: Number
    high: Number
    """What a dataset leaves open: see the `summary` table."""
    q05: Number
    q95: Number
    difference: Number
    difference_se: Number
    difference_low: Number
    difference_high: Number
    """From the leader, on the same replicates, with the 95% interval of the `differences` table."""
    mean_rank: Number


class Lead(View):
    """How far the leader is ahead of the next pipeline of its kind."""

    runner_up: int
    margin: float
    se: float
    low: float
    high: float
    """The margin's 95% interval."""
    verdict: Literal["tie", "too_close", "clear", "behind"]
    """A lead is clear only over all of them. An advised pipeline may be behind."""
    close: list[int]
    """The pipelines that may be as good as the leader."""
    beaten: list[int]
    """Those that are clearly worse."""


class Ranking(View):
    """The pipeline with the highest mean rank over scenarios and metrics."""

    pipeline: int
    mean_rank: float
    scenarios: int
    metrics: int


class Point(View):
    scenario: int
    """The first, if the mean is over several."""
    level: str = ""
    """Such as "60", "25M" or "correlation 0.8, noise 0.1"."""
    mean: float


class Trend(View):
    """How the leader changes from one end of an axis to the other."""

    axis: Literal["samples", "reads"]
    unit: str = ""
    """What the levels count, such as "training samples"; empty if they say so themselves."""
    held: list[str] = Field(default_factory=list)
    first: Point
    last: Point
    is_beyond_noise: bool
    enough: str | None = None
    """The level past which less than `negligible` is gained."""
    enough_scenario: int | None = None
    """A scenario at that level."""
    negligible: float


class Shuffled(View):
    """The leader's score with shuffled labels."""

    mean: float
    within: str | None
    """The column of batches, if labels stayed within them."""


class SamplesUsed(View):
    """The real samples that the job used."""

    classes: dict[str, int]
    """Each class's size. Of two, the positive one is last."""
    left_out: int
    """For having too few reads."""
    genes: int
    mean_reads: float


class Interval(View):
    mean: float
    low: Number
    high: Number


class Headline(Interval):
    """What to expect of an evaluation's leader on new samples, with its 95% interval."""

    best_of: int
    """How many pipelines it was chosen from."""
    uncorrected: Number
    """Its mean over the splits, which that choice flatters. Null if `mean` is not corrected."""


class WrongSample(View):
    """A sample that the leader put in the wrong class in at least nine tests of ten."""

    sample: str
    label: str
    called: str
    """The class that it was most often taken for."""
    times_tested: int
    times_wrong: int
    probability_of_label: Number
    """The mean probability that it was given of being what its label says."""


class ClassScore(View):
    """How well the leader tells one class from the rest, in the scenario in focus."""

    name: str
    sensitivity: Interval
    specificity: Interval
    ppv: Interval | None
    """Null if no sample was called this class."""
    called: list[float]
    """The share of its samples that is taken for each class, in the order of the classes."""


class ConfusedPair(View):
    """Two classes that the leader mixes up. The first is more often taken for the second."""

    label: str
    called: str
    share: float
    reverse_share: float


class Batches(View):
    check: BatchCheck
    is_harmless: bool
    matched: Interval | None
    """The leader's score with the classes matched within each batch."""


class Subgroup(View):
    """The leader's held-out errors among the samples with some values of a covariate."""

    covariate: str
    subgroup: str
    samples_tested: int
    error: float
    balanced_error: Number
    """Null unless the subgroup has every class."""
    low: Number
    high: Number
    """The balanced error's 95% interval."""


class Covariates(View):
    """The leader's score from covariates alone, from genes alone and from both."""

    columns: list[str]
    alone: Interval | None
    genes: Interval | None
    both: Interval | None
    genes_add: Interval | None
    covariates_add: Interval | None
    """How much better both do than the other alone, with the 95% interval."""
    subgroups: list[Subgroup]
    """Only for the job's owner."""


Role = Literal["partial", "headline", "finding", "caution"]


class Statement(View):
    """A sentence or a few of an answer."""

    role: Role
    message: str
    caution: Caution | None = None
    """The one that it words, if any."""


def stated(role: Role, *parts: str | Caution | None) -> list[Statement]:
    """Cautions come with their words. An empty part is left out."""
    return [
        Statement(role=role, message=part)
        if isinstance(part, str)
        else Statement(role=role, message=part.message, caution=part)
        for part in parts
        if part
    ]


class Answer(View):
    """The findings in plain sentences, as on page one of the report."""

    statements: list[Statement]
    """In the order of reading. `headline`, `findings`, `cautions` and `partial` repeat them."""
    provisional: str | None = None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def headline(self) -> str:
        return self._messages("headline")[0]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def findings(self) -> list[str]:
        return self._messages("finding")

    @computed_field  # type: ignore[prop-decorator]
    @property
    def cautions(self) -> list[str]:
        return self._messages("caution")

    @computed_field  # type: ignore[prop-decorator]
    @property
    def partial(self) -> str | None:
        return next(iter(self._messages("partial")), None)

    def _messages(self, role: Role) -> list[str]:
        return [each.message for each in self.statements if each.role == role]


class Findings(View):
    """One reading of a job, from which every sentence, figure, page and report is made."""

    kind: Kind
    complete: bool
    replicates: Replicates
    metric: str
    """The leading one: that of the advice, or else the study's first."""
    class_count: int = 2
    focus: Focus | None = None
    """Null until a replicate has given a value."""
    leaderboard: list[PipelineScore] = Field(default_factory=list)
    """The advised pipeline, or else the best that a lab can run, comes first."""
    headline: Headline | None = None
    """Only of an evaluation."""
    partner: dict[str, float] = Field(default_factory=dict)
    """The leader's mean in the metric that must be read with the leading one."""
    classes: list[ClassScore] = Field(default_factory=list)
    confused: list[ConfusedPair] = Field(default_factory=list)
    """The most confused first. Both lists are empty with two classes."""
    lead: Lead | None = None
    ranking: Ranking | None = None
    trends: list[Trend] = Field(default_factory=list)
    conditions: tuple[Point, Point] | None = None
    """The least and the most over what a lab cannot choose."""
    has_realistic_depth: bool = False
    baseline: Number = None
    """The score of always naming the larger class, where that could mislead."""
    samples: SamplesUsed | None = None
    signal: ChanceTest | None = None
    shuffled: Shuffled | None = None
    batches: Batches | None = None
    declared_confounders: list[str | None] = Field(default_factory=list)
    """Columns that predict the label, but raise no caution because the spec names them.

    Null stands for one that only the job's owner may see.
    """
    covariates: Covariates | None = None
    wrong_samples: list[WrongSample] = Field(default_factory=list)
    """Only for the job's owner, and only where the classes differ by more than chance."""
    objection: Caution | None = None
    """Why none of the figures should be acted on."""
    takes_advice: bool = False
    advice_due: bool = False
    """The job has been asked for advice, and is yet to give it."""
    provisional: Design | None = None
    """While the advice is due: what the replicates so far point to. It is not confirmed."""
    advice: Advice | None = None
    cautions: list[Caution] = Field(default_factory=list)
    answer: Answer | None = None
    """Rendered from the rest."""

    @property
    def measure(self) -> Metric:
        """The leading metric as it is for this many classes."""
        return metric_of(self.metric, self.class_count)

    @property
    def is_corrected(self) -> bool:
        """Whether the headline allows for the leader's being the best of several."""
        return self.headline is not None and self.headline.uncorrected is not None
