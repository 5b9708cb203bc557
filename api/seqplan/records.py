"""The types of what the client returns. Each is a dict whose fields are attributes too.

Written from the server's models by `python -m support.client_records`; do not edit.
"""

from __future__ import annotations

from typing import Any, Literal

from seqplan.record import Record


class Advice(Record):
    """The recommended design, or the reason that there is none."""

    verdict: Literal[
        "recommended",
        "unreachable",
        "over_budget",
        "unconfirmed",
        "no_signal",
        "confounded",
        "chosen_genes",
    ]
    design: Design | None
    safer: Design | None
    objection: Caution | None
    shortfall: (
        Literal[
            "no_fit", "buys_nothing", "target_over_budget", "guessing", "fell_short", "out_of_reach"
        ]
        | None
    )
    nearest: Design | None
    needed: Design | None
    frontier: list[Design]
    cases: list[CaseAdvice]
    panels: list[PanelAdvice]
    curve: list[Design]
    validation: Validation | None
    split: Split | None
    larger_pilot: LargerPilot | None
    cautions: list[Caution]
    request: AdviceRequest
    covers_depth: bool
    class_count: int
    reason: str
    justification: str
    notes: list[str]
    bill: list[CostLine]
    key_facts: list[list[str]]
    tables: list[Table]


class AdviceRequest(Record):
    """A target, a budget or both. With neither, the advice is where more money stops helping."""

    target_error: float | None
    sensitivity: float | None
    specificity: float | None
    prevalence: float | None
    budget: float | None
    total_budget: float | None
    currency: str | None
    metric: str
    probability: float
    cost_per_sample: float
    cost_per_million_reads: float
    cost_per_donor: float
    assigned_fraction: float
    pilot_reads: float | None
    max_genes: int | None
    cost_per_gene: float
    biology: list[str]
    genes_chosen: Literal["beforehand", "on-labels"] | None
    validation_width: float
    dropout: float
    cost_per_screened: float
    sensitivity_floor: float | None
    specificity_floor: float | None
    auc_floor: float | None
    power: float
    alpha: float
    calibration_width: float | None
    calibration_floor: float | None
    assumed_sensitivity: float | None
    assumed_specificity: float | None
    assumed_auc: float | None


class Answer(Record):
    """The findings in plain sentences, as on page one of the report."""

    statements: list[Statement]
    provisional: str | None
    headline: str
    findings: list[str]
    cautions: list[str]
    partial: str | None


class BatchCheck(Record):
    """How class and batch are related."""

    column: str
    table: dict[str, dict[str, int]]
    balanced_error: float
    separable: bool
    message: str


class Batches(Record):
    check: BatchCheck
    is_harmless: bool
    matched: Interval | None


class CaseAdvice(Record):
    """What would do if one of the job's sets of assumptions were known to hold."""

    case: str
    design: Design | None
    best: Design | None
    leads: bool


class Caution(Record):
    """Programs go by the code and the values. Each interface names the option in its own words."""

    code: str
    message: str
    option: str | None
    value: str | None


class ChanceTest(Record):
    """The test against chance: whether the classes differ more than shuffled labels do."""

    p: float
    least_p: float
    found: bool
    is_borderline: bool
    is_too_small: bool


class ClassScore(Record):
    """How well the leader tells one class from the rest, in the scenario in focus."""

    name: str
    sensitivity: Interval
    specificity: Interval
    ppv: Interval | None
    called: list[float]


class Confounder(Record):
    """Something other than expression that predicts the label."""

    column: str | None
    balanced_error: float
    p_value: float
    message: str


class ConfusedPair(Record):
    """Two classes that the leader mixes up. The first is more often taken for the second."""

    label: str
    called: str
    share: float
    reverse_share: float


class CostLine(Record):
    item: Literal["screened", "donors", "samples", "million_reads", "genes"]
    quantity: float
    price: float
    cost: float


class Covariates(Record):
    """The leader's score from covariates alone, from genes alone and from both."""

    columns: list[str]
    alone: Interval | None
    genes: Interval | None
    both: Interval | None
    genes_add: Interval | None
    covariates_add: Interval | None
    subgroups: list[Subgroup]


class Criterion(Record):
    """What is asked of one measure in the validation study, and what the study gives."""

    measure: str
    expected: float
    basis: Literal["forecast", "assumed", "derived"]
    by: Literal["width", "power"]
    wanted_width: float
    floor: float | None
    chance_above_floor: float | None
    needs: int | None
    is_met: bool | None
    width: float | None
    power: float | None


class Description(Record):
    """Once a label is chosen, every figure is of the samples in the chosen classes."""

    format: str
    genes: int
    samples: int
    total: int | float
    zero_genes: int
    fractional: bool
    library_sizes: LibrarySizes
    sample_names: list[str]
    label: str | None
    classes: dict[str, int]
    class_of: dict[str, str]
    positive: str | None
    columns: list[SheetColumn]
    notes: list[str]
    cautions: list[Caution]
    warnings: list[str]
    confounders: list[Confounder]
    group: str | None
    suggested_group: str | None


class Design(Record):
    """One study that a lab could run, with its price and its prospects in the advice's metric."""

    scenario: int
    on_grid: bool
    pipeline: int
    pipeline_title: str
    genes: int | None
    is_panel: bool
    samples: int
    classes: dict[str, int]
    donors: int | None
    reads: float | None
    sequenced_reads: float | None
    times_pilot_depth: float | None
    cost: float
    expected: float
    assured: float
    low: float
    high: float
    probability: float | None
    paired_metrics: dict[str, float]
    predictive_values: dict[str, float]
    margin: float | None
    replicates: int
    confirmed: bool


class Estimate(Record):
    """What a spec would take."""

    scenarios: list[dict[str, str | int | float | bool | None]]
    pipelines: list[dict[str, str | int | float | bool | None]]
    skipped: list[Skipped]
    replicates: int
    results: int
    cpu_seconds: float | None
    seconds: float | None
    workers: int
    disk_bytes: int
    memory_bytes: int


class Event(Record):
    """One line of a job's log."""

    time: str
    kind: str
    message: str


class ExpectedScore(Record):
    """What to expect on new samples like the training ones, when each gets its likeliest class."""

    value: float | None
    low: float | None
    high: float | None
    metric: str
    best_of: int
    uncorrected: float | None
    chance_p: float | None


class Findings(Record):
    """One reading of a job, from which every sentence, figure, page and report is made."""

    kind: Literal["simulation", "evaluation", "forecast"]
    complete: bool
    replicates: Replicates
    metric: str
    class_count: int
    focus: Focus | None
    leaderboard: list[PipelineScore]
    headline: Headline | None
    partner: dict[str, float]
    classes: list[ClassScore]
    confused: list[ConfusedPair]
    lead: Lead | None
    ranking: Ranking | None
    trends: list[Trend]
    conditions: list[Point] | None
    has_realistic_depth: bool
    baseline: float | None
    samples: SamplesUsed | None
    signal: ChanceTest | None
    shuffled: Shuffled | None
    batches: Batches | None
    declared_confounders: list[str | None]
    covariates: Covariates | None
    wrong_samples: list[WrongSample]
    objection: Caution | None
    takes_advice: bool
    advice_due: bool
    provisional: Design | None
    advice: Advice | None
    cautions: list[Caution]
    answer: Answer | None


class Focus(Record):
    """Where in the grid the answer is given, and where charts open."""

    scenario: int
    setting: list[str]
    averaged_over: int


class Headline(Record):
    """What to expect of an evaluation's leader on new samples, with its 95% interval."""

    mean: float
    low: float | None
    high: float | None
    best_of: int
    uncorrected: float | None


class Interval(Record):
    mean: float
    low: float | None
    high: float | None


class JobStatus(Record):
    """A submitted study with its state."""

    id: str
    name: str
    owner: str
    shared: bool
    state: Literal["queued", "running", "succeeded", "failed", "cancelled"]
    progress: Progress
    advice_due: bool
    seconds_left: float | None
    waiting: str | None
    compiling: bool
    error: str | None
    scenarios: int
    pipelines: int
    replicates: int
    seed: int
    metrics: list[str]
    datasets: list[str]
    disk_bytes: int
    science_version: int
    revision: int
    created: str
    started: str | None
    finished: str | None


class LargerPilot(Record):
    """The pilot that would narrow the forecast's range usefully."""

    added_samples: int
    cost: float
    narrowing: float


class Lead(Record):
    """How far the leader is ahead of the next pipeline of its kind."""

    runner_up: int
    margin: float
    se: float
    low: float
    high: float
    verdict: Literal["tie", "too_close", "clear", "behind"]
    close: list[int]
    beaten: list[int]


class LibrarySizes(Record):
    """Reads per sample."""

    smallest: float
    median: float
    largest: float


class Me(Record):
    name: str
    admin: bool
    version: str


class ModelFacts(Record):
    """All of a model but its numbers for each gene."""

    name: str
    classes: list[str]
    training_samples: list[int]
    priors: list[float]
    estimate: ExpectedScore
    threshold: Threshold | None
    origin: Origin


class ModelSummary(Record):
    """A model, without its numbers for each gene."""

    model: ModelFacts
    genes: int
    leading_genes: list[str]
    has_weights: bool
    passed_over: str | None
    was_asked_for: bool
    cautions: list[Caution]
    answer: Answer | None


class NewToken(Record):
    id: str
    user: str
    admin: bool
    created: str
    token: str


class Origin(Record):
    """The job that chose the pipeline."""

    job: str
    pipeline: int
    title: str
    settings: dict[str, Any]
    tuned: str
    seqplan: str


class PanelAdvice(Record):
    """What it takes to do as well as asked with this many genes, at the advised depth."""

    genes: int
    is_panel: bool
    design: Design | None
    best: Design | None


class PipelineOutline(Record):
    id: int
    title: str
    fields: dict[str, str | int | float | bool | None]


class PipelineScore(Record):
    """One pipeline at the focus, in the leading metric."""

    pipeline: int
    title: str
    genes: int | None
    is_yardstick: bool
    replicates: int
    mean: float
    se: float | None
    low: float | None
    high: float | None
    q05: float | None
    q95: float | None
    difference: float | None
    difference_se: float | None
    difference_low: float | None
    difference_high: float | None
    mean_rank: float | None


class Point(Record):
    scenario: int
    level: str
    mean: float


class PredictedSample(Record):
    sample: str
    called: str
    probabilities: list[float]
    flags: list[Literal["shallow", "unlike"]]
    reads: float
    distance: float
    label: str | None


class PredictionFindings(Record):
    """What a model made of new samples."""

    model: ModelFacts
    genes: int
    called: dict[str, int]
    samples: list[PredictedSample]
    shift: float | None
    validation: ValidationResult | None
    notes: list[str]
    cautions: list[Caution]
    answer: Answer | None


class Progress(Record):
    """Replicates, summed over the scenarios. With `precision`, the total falls as they stop."""

    done: int
    total: int


class Range(Record):
    """A value with its 95% interval. What cannot be known is null."""

    value: float | None
    low: float | None
    high: float | None


class Ranking(Record):
    """The pipeline with the highest mean rank over scenarios and metrics."""

    pipeline: int
    mean_rank: float
    scenarios: int
    metrics: int


class Replicates(Record):
    """Those that have finished. With `precision`, scenarios stop at different numbers."""

    least: int
    most: int
    finished: int
    planned: int
    precision: float | None


class SamplesUsed(Record):
    """The real samples that the job used."""

    classes: dict[str, int]
    left_out: int
    genes: int
    mean_reads: float


class ScenarioOutline(Record):
    id: int
    fields: dict[str, str | int | float | bool | None]
    training_samples: int
    mean_reads: float | None


class SheetColumn(Record):
    """One column of the sample sheet."""

    name: str
    distinct: int
    by_class: dict[str, dict[str, int]]


class Shuffled(Record):
    """The leader's score with shuffled labels."""

    mean: float
    within: str | None


class Skipped(Record):
    """A pipeline that cannot run on some scenarios."""

    pipeline: int
    scenarios: list[int]
    reason: str


class Split(Record):
    """How best to divide one budget between training and validation."""

    budget: float
    training: Design
    validation_samples: int
    validation_cost: float


class Statement(Record):
    """A sentence or a few of an answer."""

    role: Literal["partial", "headline", "finding", "caution"]
    message: str
    caution: Caution | None


class StudyOutline(Record):
    """`axes` holds the values of each field that varies."""

    scenarios: list[ScenarioOutline]
    pipelines: list[PipelineOutline]
    skipped: list[Skipped]
    axes: dict[str, list[str | int | float | bool | None]]
    metrics: list[str]
    datasets: list[str]


class Subgroup(Record):
    """The leader's held-out errors among the samples with some values of a covariate."""

    covariate: str
    subgroup: str
    samples_tested: int
    error: float
    balanced_error: float | None
    low: float | None
    high: float | None


class Table(Record):
    """Text that is ready to show."""

    name: str
    caption: str
    header: list[str]
    rows: list[list[str]]
    text_columns: int
    strong_row: int | None


class Threshold(Record):
    """With two classes, a sample is called the second when its probability is above `value`."""

    value: float
    wanted: dict[str, float]
    sensitivity: Range | None
    specificity: Range | None


class Token(Record):
    """What is known of a token once it has been handed over."""

    id: str
    user: str
    admin: bool
    created: str


class Trend(Record):
    """How the leader changes from one end of an axis to the other."""

    axis: Literal["samples", "reads"]
    unit: str
    held: list[str]
    first: Point
    last: Point
    is_beyond_noise: bool
    enough: str | None
    enough_scenario: int | None
    negligible: float


class Validation(Record):
    """The independent study that tests the design's classifier, sequenced as deeply."""

    samples: int
    classes: dict[str, int]
    cases: int | None
    controls: int | None
    samples_needed: int
    is_cohort: bool
    is_paired: bool
    dropout: float
    samples_to_collect: int
    people_to_enrol: int
    people_to_screen: int | None
    people_to_screen_with_dropout: int | None
    cost: float
    bill: list[CostLine]
    total_cost: float
    criteria: list[Criterion]


class ValidationResult(Record):
    """How the model did on samples of known class, with 95% intervals."""

    label: str
    classes: dict[str, int]
    left_out: int
    confusion: list[list[int]]
    metrics: dict[str, Range]
    by_class: dict[str, dict[str, Range]]


class WrongSample(Record):
    """A sample that the leader put in the wrong class in at least nine tests of ten."""

    sample: str
    label: str
    called: str
    times_tested: int
    times_wrong: int
    probability_of_label: float | None
