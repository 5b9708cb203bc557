"""What the job's page draws. Every number that a reader sees is already text."""

from typing import Literal

from pydantic import Field

from seqplan_service.advice.types import Table
from seqplan_service.findings.types import Findings
from seqplan_service.views import View


class Filter(View):
    name: str
    """In the query."""
    title: str
    options: list[tuple[str, str]]
    """Each value with its text. The empty value stands for all of them."""
    chosen: str


class Key(View):
    """A name with the look that stands for it."""

    label: str
    colour: str
    marker: int | None
    """The number of its shape."""
    dashed: bool


class Mark(View):
    x: float
    y: float
    whisker: tuple[float, float] | None
    band: tuple[float, float] | None
    reading: str
    """The point in words, or empty if it only shapes a curve."""


class Line(View):
    key: Key
    marks: list[Mark]
    is_ringed: bool


class Ruler(View):
    title: str
    log: bool
    limits: tuple[float, float]
    ticks: list[tuple[float, str]]


class Guide(View):
    """A reference line across a plot."""

    on: Literal["x", "y"]
    value: float
    label: str


class Plot(View):
    title: str
    note: str
    x: Ruler
    y: Ruler
    lines: list[Line]
    guides: list[Guide]
    legend: list[Key]
    """Empty where the lines are the pipelines of `Evidence.legend`."""


class Bar(View):
    key: Key
    share: float
    """Of the full length."""
    text: str


class Bars(View):
    title: str
    note: str
    bars: list[Bar]


class Shaded(View):
    """A square of shares, with a row and a column for each name."""

    title: str
    note: str
    names: list[str]
    cells: list[list[tuple[float, str]]]
    """Each share with its text."""


class Evidence(View):
    """The results for the chosen metric, scenario and pipelines."""

    filters: list[Filter]
    notes: list[str]
    legend: list[Key] = Field(default_factory=list)
    plots: list[Plot] = Field(default_factory=list)
    ranks: Bars | None = None
    table: Table | None = None
    """A row for each pipeline."""
    confusion: Shaded | None = None
    classes: Table | None = None
    """A row for each of three or more classes. Both are of the first pipeline."""


class Checks(View):
    """What else a reader should see of the lab's own samples."""

    plots: list[Plot]
    figures: dict[str, str]
    """Names under `figures/`, with their captions."""
    tables: list[Table]


class Explorer(View):
    """All of it is read from one state of the job, so no part can lag behind another."""

    findings: Findings
    frontier: Plot | None = None
    evidence: Evidence | None = None
    """Null until there are results, and for a pilot that gives no grounds for a forecast."""
    checks: Checks | None = None
