"""Drawing a chart as SVG, in seqplan's one look."""

import io
import threading
import warnings
from functools import partial
from itertools import cycle
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import NullLocator
from matplotlib.transforms import ScaledTranslation

from seqplan_service.render.figures.chart import (
    COLOURS,
    FONT_SIZE,
    GREY,
    INK,
    Chart,
    Look,
    Panel,
    Series,
)
from seqplan_service.render.figures.layout import WIDTH, Layout
from seqplan_service.render.figures.scales import Span
from seqplan_service.words import capital
from seqplan_workers.arrays import Floats

_DODGE = 0.016  # inches between lines, sideways, so that their whiskers do not hide each other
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
    "legend.frameon": False,
    "legend.borderaxespad": 0,
    "legend.handlelength": 2.6,
    "legend.handletextpad": 0.5,
    "legend.columnspacing": 1.6,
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
_RULE_DASHES = [(1, 2), (7, 2.5), (6, 2, 1, 2)]  # for a chart's reference lines, in turn
_SHADES = LinearSegmentedColormap.from_list("shares", ["#f4f7f9", COLOURS[0]])
_style_lock = threading.Lock()  # matplotlib's settings are global

# matplotlib only places the text; whatever shows the SVG finds the glyphs.
warnings.filterwarnings("ignore", "Glyph .* missing from font")


def draw(chart: Chart) -> str:
    with _style_lock, matplotlib.rc_context(_STYLE):
        svg = io.StringIO()
        FigureCanvasSVG(_figure(chart)).print_svg(svg, metadata={"Date": None, "Creator": None})
    return svg.getvalue()


def _figure(chart: Chart) -> Figure:
    entries = _legend_entries(chart.panels)
    layout = Layout(chart, list(entries))
    figure = Figure((WIDTH, layout.height))
    write = partial(figure.text, transform=figure.dpi_scale_trans)
    for place, panel in enumerate(chart.panels):
        x, y = layout.corner(place)
        box = np.array([x, y, layout.panel_width, layout.panel_height])
        axes = figure.add_axes(tuple(box / np.tile(figure.get_size_inches(), 2)))
        _draw_panel(axes, panel, *layout.spans(place), _rule_styles(chart.panels))
        write(x, y + layout.panel_height + 0.06, "\n".join(layout.titles[place]), weight="bold")
    for panel, (left, bottom, right, top) in zip(chart.panels, layout.label_boxes(), strict=False):
        write((left + right) / 2, bottom - 0.34, capital(panel.x.label), ha="center")
        beside = left - layout.left + 0.1, (bottom + top) / 2
        write(*beside, capital(panel.y.label), rotation=90, ha="center", va="center")
    write(0.02, 0.02, "\n".join(layout.note), color="#666666", va="bottom", size=7)
    if entries:
        figure.legend(entries.values(), entries, loc="upper center", ncols=layout.legend_columns)
    return figure


def _rule_styles(panels: list[Panel]) -> dict[str, dict[str, Any]]:
    labels = dict.fromkeys(rule.label for panel in panels for rule in panel.rules)
    return {
        label: {"color": INK, "linewidth": 0.8, "linestyle": (0, dashes)}
        for label, dashes in zip(labels, cycle(_RULE_DASHES))
    }


def _draw_panel(axes: Axes, panel: Panel, x: Span, y: Span, rules: dict[str, Any]) -> None:
    for axis, scale in ((axes.xaxis, panel.x), (axes.yaxis, panel.y)):
        if scale.log:
            axes.set(**{f"{axis.axis_name}scale": "log"})
            axis.set_minor_locator(NullLocator())
    axes.set_xticks(list(x.ticks), list(x.ticks.values()))
    axes.set_yticks(list(y.ticks), list(y.ticks.values()))
    axes.set(xlim=x.limits, ylim=y.limits)
    if panel.cells is None:
        axes.grid(axis="y" if panel.y.ticks is None else "x")
    else:
        _draw_cells(axes, panel.cells)
    # Fixed places spare matplotlib from measuring every tick label to position these empty texts.
    axes.set_title("", y=1)
    axes.xaxis.set_label_coords(0, 0)
    axes.yaxis.set_label_coords(0, 0)
    for rule in panel.rules:
        (axes.axvline if rule.on == "x" else axes.axhline)(rule.value, **rules[rule.label])
    looks = list(dict.fromkeys(s.look for s in panel.series if s.kind == "line" and s.whiskers))
    for series in panel.series:
        place = looks.index(series.look) - (len(looks) - 1) / 2 if series.look in looks else 0
        _draw_series(axes, series, place * _DODGE)


def _draw_cells(axes: Axes, shares: Floats) -> None:
    edges = np.arange(len(shares) + 1) - 0.5
    axes.pcolormesh(edges, edges, shares, cmap=_SHADES, vmin=0, vmax=1, ec="white", lw=1)
    axes.spines["bottom"].set_visible(False)
    axes.tick_params(length=0, pad=4)
    for (row, column), share in np.ndenumerate(shares):
        colour = "white" if share > 0.7 else GREY if share < 0.005 else "black"
        style = {"color": colour, "weight": 400 + 300 * (row == column)}
        axes.text(column, row, f"{100 * share:.0f}", style, ha="center", va="center_baseline")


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
    rules = _rule_styles(panels).items()
    return entries | {capital(name): Line2D([], [], **style) for name, style in rules if name}
