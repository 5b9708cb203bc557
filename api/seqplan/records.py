"""The types of what the client returns. Each is a dict whose fields are attributes too.

Written from the server's models by `python -m support.client_records`; do not edit.
"""

from __future__ import annotations

from typing import Literal

from seqplan.client.record import Record


class Advice(Record):
    """The recommended design, or the reason that there is none."""

    verdict: Literal[
        "recommended", "unreachable", "over_budget", "unconfirmed", "no_signal", "confounded"
    ]
    reason: str
    design: Design | None
    frontier: list[Design]
    cases: list[CaseAdvice]
    notes: list[str]
    request: AdviceRequest
    covers_depth: bool


class AdviceRequest(Record):
    """A target, a budget or both. With neither, the advice is where more money stops helping."""

    target_error: float | None
    budget: float | None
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


class CaseAdvice(Record):
    """What would do if one of the job's sets of assumptions were known to hold."""

    case: str
    design: Design | None


class Caution(Record):
    """Programs go by the code and the values. Each interface names the option in its own words."""

    code: str
    message: str
    option: str | None
    value: str | None


class Confounder(Record):
    """Something other than expression that predicts the label."""

    column: str | None
    balanced_error: float
    p_value: float
    message: str


class Description(Record):
    """Once a label is chosen, every figure is of the samples in the two classes."""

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
    pipeline: int
    pipeline_title: str
    samples: int
    donors: int | None
    reads: float | None
    sequenced_reads: float | None
    cost: float
    expected: float
    assured: float
    low: float
    high: float
    probability: float | None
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


class JobStatus(Record):
    """A submitted study with its state."""

    id: str
    name: str
    owner: str
    shared: bool
    state: Literal["queued", "running", "succeeded", "failed", "cancelled"]
    progress: Progress
    seconds_left: float | None
    waiting: str | None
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


class LibrarySizes(Record):
    """Reads per sample."""

    smallest: float
    median: float
    largest: float


class Me(Record):
    name: str
    admin: bool
    version: str


class NewToken(Record):
    id: str
    user: str
    admin: bool
    created: str
    token: str


class PipelineOutline(Record):
    id: int
    title: str
    fields: dict[str, str | int | float | bool | None]


class Progress(Record):
    """Replicates, summed over the scenarios. With `precision`, the total falls as they stop."""

    done: int
    total: int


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


class Skipped(Record):
    """A pipeline that cannot run on some scenarios."""

    pipeline: int
    scenarios: list[int]
    reason: str


class StudyOutline(Record):
    """`axes` holds the values of each field that varies."""

    scenarios: list[ScenarioOutline]
    pipelines: list[PipelineOutline]
    skipped: list[Skipped]
    axes: dict[str, list[str | int | float | bool | None]]
    metrics: list[str]
    datasets: list[str]


class Token(Record):
    """What is known of a token once it has been handed over."""

    id: str
    user: str
    admin: bool
    created: str
