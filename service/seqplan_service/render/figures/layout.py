"""Where everything goes, in inches from the lower left corner.

This is arithmetic because matplotlib's layout engines draw everything twice.
"""

import math
import textwrap

from seqplan_service.render.figures.chart import Chart, text_width
from seqplan_service.render.figures.scales import Span, span_of
from seqplan_service.words import capital

WIDTH = 6.5
_RIGHT = 0.15
_TITLE_LINE, _LEGEND_LINE, _NOTE_LINE = 0.15, 0.17, 0.14
_LEGEND_KEY = 0.5


class Layout:
    """A grid of equal panels, with the legend above and the note below."""

    def __init__(self, chart: Chart, legend: list[str]) -> None:
        panels, self._own_scales = chart.panels, chart.shared == "none"
        self._columns, self._count = min(chart.columns, len(panels)), len(panels)
        self.panel_height = chart.panel_height
        self._ys = [
            span_of(panels if chart.shared == "all" else [panel], "y", self.panel_height)
            for panel in panels
        ]
        widest = max((text_width(text) for y in self._ys for text in y.ticks.values()), default=0)
        self.left = widest + (0.32 if panels[0].y.label else 0.12)
        self._across = self.left + 0.1 if self._own_scales else 0.2
        gaps = self._across * (self._columns - 1)
        self.panel_width = (WIDTH - self.left - _RIGHT - gaps) / self._columns
        self._indent = (self.panel_width - self.panel_height) / 2 * chart.is_square
        self.panel_width -= 2 * self._indent
        self._xs = [
            span_of([panel] if self._own_scales else panels, "x", self.panel_width)
            for panel in panels
        ]

        room = self.panel_width + self._across / 2
        self.titles = [_wrapped(capital(panel.title), room) for panel in panels]
        self.note = _wrapped(chart.note, WIDTH)
        self.legend_columns = _legend_columns(legend)
        above = 0.06 + _TITLE_LINE * max(map(len, self.titles))
        self._row_height = above + self.panel_height + (0.5 if self._own_scales else 0.12)
        self._rows = math.ceil(len(panels) / self._columns)
        self._bottom = 0.5 + _NOTE_LINE * len(self.note)
        top = 0.06 + _LEGEND_LINE * math.ceil(len(legend) / self.legend_columns)
        self.height = self.corner(0)[1] + self.panel_height + above + top

    def corner(self, place: int) -> tuple[float, float]:
        row, column = divmod(place, self._columns)
        return (
            self.left + self._indent + column * (self.panel_width + self._across),
            self._bottom + (self._rows - 1 - row) * self._row_height,
        )

    def spans(self, place: int) -> tuple[Span, Span]:
        """A panel's x and y. Where scales are shared, only the outer panels label their ticks."""
        is_lowest, is_leftmost = place + self._columns >= self._count, place % self._columns == 0
        return (
            _labelled(self._xs[place], self._own_scales or is_lowest),
            _labelled(self._ys[place], self._own_scales or is_leftmost),
        )

    def label_boxes(self) -> list[tuple[float, float, float, float]]:
        """Left, bottom, right and top of what each pair of scale labels belongs to."""
        if self._own_scales:
            corners = map(self.corner, range(self._count))
            return [(x, y, x + self.panel_width, y + self.panel_height) for x, y in corners]
        left, top = self.corner(0)[0], self.corner(0)[1] + self.panel_height
        return [(left, self._bottom, WIDTH - _RIGHT - self._indent, top)]


def _labelled(span: Span, shown: bool) -> Span:
    return span if shown else span._replace(ticks=dict.fromkeys(span.ticks, ""))


def _wrapped(text: str, width: float) -> list[str]:
    return textwrap.wrap(text, max(8, int(len(text) * width / (1.08 * text_width(text) or 1))))


def _legend_columns(labels: list[str]) -> int:
    """Use the fewest rows that fit, and fill them evenly."""
    widths = [text_width(text) + _LEGEND_KEY for text in labels]
    for rows in range(1, len(labels)):
        if sum(max(widths[start : start + rows]) for start in range(0, len(labels), rows)) < WIDTH:
            return math.ceil(len(labels) / rows)
    return 1
