"""What a figure shows, apart from how it is drawn."""

import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from seqplan_workers.arrays import Floats
from seqplan_workers.metrics.base import Metric

FONT_SIZE = 7.5
INK = "#333333"
GREY = "#8c8c8c"
# Okabe and Ito's palette for colour-blind readers. Marker shapes repeat the colours' message.
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", INK, GREY]
MARKERS = ["o", "s", "^", "D", "v", "P", "X", "<"]


def text_width(text: str) -> float:
    """Estimate a line's width in inches. Measuring would cost more than the rest of the layout."""
    wide = sum(unicodedata.east_asian_width(c) in "WF" or c in "MWmw%@" for c in text)
    capitals = sum(c.isupper() or c.isdigit() for c in text)
    return (0.54 * len(text) + 0.42 * wide + 0.12 * capitals) * FONT_SIZE / 72


class Look(NamedTuple):
    colour: str = COLOURS[0]
    marker: str = "o"
    dashed: bool = False

    @classmethod
    def numbered(cls, number: int, dashed: bool = False) -> "Look":
        return cls(COLOURS[number % len(COLOURS)], MARKERS[number % len(MARKERS)], dashed)


@dataclass(frozen=True)
class Series:
    """`line` has markers and `curve` has none; `dots` and `bars` lie along x, one on each row."""

    label: str  # for the legend; "" to leave it out
    x: Floats
    y: Floats
    look: Look = field(default_factory=Look)
    kind: Literal["line", "curve", "dots", "bars"] = "line"
    whiskers: tuple[Floats, Floats] | None = None  # both ends, for each point
    band: tuple[Floats, Floats] | None = None


@dataclass(frozen=True)
class Scale:
    label: str = ""
    unit: Literal["plain", "percent", "points", "short", "hidden"] = "plain"
    log: bool = False
    ticks: Mapping[float, str] | None = None
    bounds: tuple[float, float] = (-float("inf"), float("inf"))  # of what can be shown
    include: float | None = None  # a value that stays in view, such as 0


def metric_scale(metric: Metric) -> Scale:
    return Scale(metric.title, "percent" if metric.is_share else "plain", bounds=metric.bounds)


class Rule(NamedTuple):
    """A reference line across a panel, named in the legend."""

    on: Literal["x", "y"]
    value: float
    label: str = ""


@dataclass(frozen=True)
class Panel:
    title: str
    series: list[Series]
    x: Scale
    y: Scale
    rules: list[Rule] = field(default_factory=list)
    cells: Floats | None = None  # shares, shaded in a row for each tick of y


@dataclass(frozen=True)
class Chart:
    panels: list[Panel]
    columns: int = 1
    note: str = ""  # what is held fixed or averaged; it travels with the file
    shared: Literal["all", "x", "none"] = "all"  # the scales that panels have in common
    panel_height: float = 1.95  # inches
    is_square: bool = False  # of a single panel, which is then centred


class Figure(NamedTuple):
    """A figure that a job can show. Listing it is cheap; building it reads the results."""

    name: str
    caption: str
    build: Callable[[], Chart]
