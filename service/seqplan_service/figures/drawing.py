"""Drawing a chart as SVG, in seqplan's one look.

Panels are placed by arithmetic: matplotlib's layout engines draw everything twice.
"""

import io
import math
import textwrap
import threading
import warnings
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import NullLocator
from matplotlib.transforms import ScaledTranslation

from seqplan_service.figures.chart import GREY, INK, Chart, Look, Panel, Series
from seqplan_service.figures.scales import FONT_SIZE, Span, span_of, text_width
from seqplan_service.results.wording import capital

WIDTH = 6.5  # inches, like every length here
_LINE = 0.15
_DODGE = 0.016  # between lines, sideways, so that their whiskers do not hide each other
_STYLE: dict[Any, Any] = {
    **{key: matplotlib.rcParamsDefault[key] for key in matplotlib.rcParamsDefault if "." in key},
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Noto Sans CJK JP"],
    "font.size": FONT_SIZE,
    "text.parse_math": False,  # $x$ in a name is text
    "text.color": INK,
    "svg.fonttype": "none",
    "svg.hashsalt": "seqplan",
    "axes.edgecolor": GREY,
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "grid.color": "#e8e8e8",
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.2,
    "lines.markersize": 3.4,
    "lines.markeredgewidth": 0.8,
    **{f"{on}tick.color": GREY for on in "xy"},
    **{f"{on}tick.labelcolor": INK for on in "xy"},
    "xtick.major.size": 2.5,
    "xtick.major.width": 0.6,
    "ytick.left": False,
    "ytick.major.pad": 0,
    **{f"axes.spines.{side}": False for side in ("top", "right", "left")},
}
_RULE = {"color": INK, "linewidth": 0.8, "linestyle": (0, (1, 2))}
_style_lock = threading.Lock()  # matplotlib's settings are global

# matplotlib only places the text; whatever shows the SVG finds the glyphs.
warnings.filterwarnings("ignore", "Glyph .* missing from font")


def draw(chart: Chart) -> str:
    with _style_lock, matplotlib.rc_context(_STYLE):
        svg = io.StringIO()
        FigureCanvasSVG(_figure(chart)).print_svg(svg, metadata={"Date": None, "Creator": None})
    return svg.getvalue()


def _figure(chart: Chart) -> Figure:
    panels, columns = chart.panels, min(chart.columns, len(chart.panels))
    rows, own_scales = math.ceil(len(panels) / columns), chart.shared == "none"
    ys = [
        span_of(panels if chart.shared == "all" else [panel], "y", chart.panel_height)
        for panel in panels
    ]
    labels = [text for y in ys for text in y.ticks.values()]
    left = max(map(text_width, labels), default=0) + (0.32 if panels[0].y.label else 0.12)
    across = left + 0.1 if own_scales else 0.2
    width = (WIDTH - left - 0.15 - across * (columns - 1)) / columns
    titles = [_wrapped(capital(panel.title), width + across / 2) for panel in panels]
    above = 0.06 + _LINE * max(map(len, titles))
    below = 0.5 if own_scales else 0.12
    entries = _legend_entries(panels)
    legend_columns = _legend_columns(list(entries))
    top = 0.06 + 0.17 * math.ceil(len(entries) / legend_columns)
    note = _wrapped(chart.note, WIDTH)
    bottom = (0 if own_scales else 0.32) + 0.14 * len(note) + 0.04
    height = top + rows * (above + chart.panel_height + below) + bottom

    figure = Figure((WIDTH, height))
    inches = {"transform": figure.dpi_scale_trans}
    shared_x = span_of(panels, "x", width)
    for place, (panel, y, title) in enumerate(zip(panels, ys, titles, strict=True)):
        row, column = divmod(place, columns)
        x0 = left + column * (width + across)
        y0 = height - top - (row + 1) * (above + chart.panel_height + below) + below
        axes = figure.add_axes(
            (x0 / WIDTH, y0 / height, width / WIDTH, chart.panel_height / height)
        )
        x = span_of([panel], "x", width) if own_scales else shared_x
        is_lowest = place + columns >= len(panels)
        _draw_panel(
            axes,
            panel,
            _labelled(x, own_scales or is_lowest),
            _labelled(y, own_scales or column == 0),
        )
        figure.text(x0, y0 + chart.panel_height + 0.06, "\n".join(title), weight="bold", **inches)
        if own_scales:
            _label_scales(
                figure, panel, (x0 + width / 2, y0 - 0.34), (x0 - left, y0, chart.panel_height)
            )
    if not own_scales:
        extent = height - top - above - bottom - below
        centre = (left + WIDTH - 0.15) / 2
        _label_scales(figure, panels[0], (centre, bottom - 0.24), (0, bottom + below, extent))
    figure.text(0.02, 0.02, "\n".join(note), color="#666666", va="bottom", size=7, **inches)
    if entries:
        figure.legend(
            *(list(entries.values()), list(entries)),
            loc="upper center",
            ncols=legend_columns,
            frameon=False,
            borderaxespad=0,
            handlelength=2.6,
            handletextpad=0.5,
            columnspacing=1.6,
        )
    return figure


def _label_scales(
    figure: Figure, panel: Panel, x_place: tuple[float, float], y_side: tuple[float, float, float]
) -> None:
    left, bottom, length = y_side
    shared = {"transform": figure.dpi_scale_trans, "ha": "center"}
    figure.text(*x_place, capital(panel.x.label), **shared)
    y_label = capital(panel.y.label)
    figure.text(left + 0.1, bottom + length / 2, y_label, rotation=90, va="center", **shared)


def _labelled(span: Span, is_outermost: bool) -> Span:
    return span if is_outermost else span._replace(ticks=dict.fromkeys(span.ticks, ""))


def _wrapped(text: str, width: float) -> list[str]:
    return textwrap.wrap(text, max(8, int(len(text) * width / (1.08 * text_width(text) or 1))))


def _draw_panel(axes: Axes, panel: Panel, x: Span, y: Span) -> None:
    for axis, scale in ((axes.xaxis, panel.x), (axes.yaxis, panel.y)):
        if scale.log:
            axes.set(**{f"{axis.axis_name}scale": "log"})
            axis.set_minor_locator(NullLocator())
    axes.set_xticks(list(x.ticks), list(x.ticks.values()))
    axes.set_yticks(list(y.ticks), list(y.ticks.values()))
    axes.set(xlim=x.limits, ylim=y.limits)
    axes.grid(axis="y" if panel.y.ticks is None else "x")
    # Fixed places spare matplotlib from measuring every tick label to position these empty texts.
    axes.set_title("", y=1)
    axes.xaxis.set_label_coords(0, 0)
    axes.yaxis.set_label_coords(0, 0)
    for rule in panel.rules:
        (axes.axvline if rule.on == "x" else axes.axhline)(rule.value, **_RULE)
    looks = list(dict.fromkeys(s.look for s in panel.series if s.kind == "line" and s.whiskers))
    for series in panel.series:
        place = looks.index(series.look) - (len(looks) - 1) / 2 if series.look in looks else 0
        _draw_series(axes, series, place * _DODGE)


def _draw_series(axes: Axes, series: Series, shift: float) -> None:
    colour = series.look.colour
    shifted = axes.transData + ScaledTranslation(shift, 0, axes.figure.dpi_scale_trans)
    if series.kind == "bars":
        axes.hlines(series.y, 0, series.x, color=colour, linewidth=6.5)
        return
    if series.band and series.kind == "dots":
        axes.hlines(series.y, *series.band, color=colour, alpha=0.25, linewidth=6)
    elif series.band:
        axes.fill_between(series.x, *series.band, color=colour, alpha=0.15, linewidth=0)
    if series.whiskers:
        at = series.y if series.kind == "dots" else series.x
        breaks = np.full(len(at), np.nan)
        along, ends = np.c_[at, at, breaks].ravel(), np.c_[*series.whiskers, breaks].ravel()
        points = (ends, along) if series.kind == "dots" else (along, ends)
        axes.add_line(Line2D(*points, color=colour, linewidth=0.8, transform=shifted))
    axes.add_line(_line(series.look, series.kind, series.x, series.y)).set_transform(shifted)


def _line(look: Look, kind: str, x: Any = (), y: Any = ()) -> Line2D:
    return Line2D(
        x,
        y,
        color=look.colour,
        linestyle="" if kind == "dots" else (0, (3.5, 1.5)) if look.dashed else "-",
        marker="" if kind == "curve" else look.marker,
        markersize=4.6 if kind == "dots" else None,
        markerfacecolor="white" if look.dashed else look.colour,
    )


def _legend_entries(panels: list[Panel]) -> dict[str, Line2D]:
    named = {series.label: series for panel in panels for series in panel.series if series.label}
    entries = {capital(name): _line(series.look, series.kind) for name, series in named.items()}
    rules = dict.fromkeys(rule.label for panel in panels for rule in panel.rules if rule.label)
    return entries | {capital(name): Line2D([], [], **_RULE) for name in rules}  # type: ignore[arg-type]


def _legend_columns(labels: list[str]) -> int:
    """Use the fewest rows that fit, and fill them evenly."""
    widths = [text_width(text) + 0.5 for text in labels]
    for rows in range(1, len(labels)):
        if sum(max(widths[start : start + rows]) for start in range(0, len(labels), rows)) < WIDTH:
            return math.ceil(len(labels) / rows)
    return 1
