"""Limits and ticks that suit the data and do not collide."""

import math
from typing import NamedTuple

import numpy as np
from matplotlib.ticker import MaxNLocator

from seqplan_service.render.figures.chart import Panel, Scale, text_width
from seqplan_service.words import short_number


class Span(NamedTuple):
    limits: tuple[float, float]
    ticks: dict[float, str]


def span_of(panels: list[Panel], on: str, length: float) -> Span:
    """Fit the x or y scale of these panels, which is `length` inches long."""
    scale: Scale = getattr(panels[0], on)
    if panels[0].cells is not None and scale.ticks:
        ends = (-0.5, len(scale.ticks) - 0.5)
        return Span(ends if on == "x" else (ends[1], ends[0]), dict(scale.ticks))
    limits = _limits(_extent(panels, on), scale)
    if on == "y" and scale.ticks is not None:
        return Span((max(scale.ticks) + 0.6, -0.6), dict(scale.ticks))
    if scale.unit == "hidden":
        return Span(limits, {})
    ticks = dict(scale.ticks or _round_ticks(limits, scale, length / (0.55 if on == "x" else 0.35)))
    return Span(limits, _thinned(ticks, limits, scale.log, length) if on == "x" else ticks)


def _extent(panels: list[Panel], on: str) -> np.ndarray:
    parts: list = [[getattr(panels[0], on).include]]
    for panel in panels:
        parts.append([rule.value for rule in panel.rules if rule.on == on])
        for series in panel.series:
            parts.append(getattr(series, on))
            if (series.kind == "dots") == (on == "x"):
                parts += [*(series.whiskers or ()), *(series.band or ())]
    values = np.concatenate([np.asarray(part, dtype=float) for part in parts])
    return values[np.isfinite(values)]


def _limits(values: np.ndarray, scale: Scale) -> tuple[float, float]:
    if scale.log:
        positive = values[values > 0]
        low, high = (positive.min(), positive.max()) if len(positive) else (1, 10)
        margin = max((high / low) ** 0.06, 1.05)
        return low / margin, high * margin
    low, high = (values.min(), values.max()) if len(values) else (0, 1)
    low, high = max(low, scale.bounds[0]), min(high, scale.bounds[1])
    margin = 0.05 * (high - low) if high - low > 1e-9 else max(0.05 * abs(high), 0.01)
    starts_at_zero = low == scale.include == scale.bounds[0] == 0 and scale.unit == "hidden"
    return low - margin * (not starts_at_zero), high + margin


def _round_ticks(limits: tuple[float, float], scale: Scale, room: float) -> dict[float, str]:
    low, high = max(limits[0], scale.bounds[0]), min(limits[1], scale.bounds[1])
    if scale.log:
        powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
        for steps in ((1,), (1, 3), (1, 2, 5), (1, 1.5, 2, 3, 5, 7), np.arange(1, 10, 0.25)):
            places = [s * 10.0**p for p in powers for s in steps if low <= s * 10.0**p <= high]
            if len(places) >= 3:
                break
    else:
        locator = MaxNLocator(min(max(round(room), 3), 7), steps=[1, 2, 5, 10], min_n_ticks=3)
        places = [p for p in locator.tick_values(low, high) if low - 1e-9 <= p <= high + 1e-9]
    return {float(place): _tick_text(round(place, 10) + 0.0, scale) for place in places}


def _tick_text(value: float, scale: Scale) -> str:
    text = {
        "percent": f"{100 * value:g}%",
        "points": f"{100 * value:g}",
        "short": short_number(value),
    }.get(scale.unit, f"{value:,g}")
    return text.replace("-", "−")


def _thinned(
    ticks: dict[float, str], limits: tuple[float, float], log: bool, length: float
) -> dict[float, str]:
    """Drop each tick whose label would touch one already kept, keeping both ends if they fit."""
    forward = math.log if log else float
    start, stop = map(forward, limits)
    kept: dict[float, str] = {}
    places = sorted(ticks)
    for place in dict.fromkeys([*places[-1:], *places]):
        if all(
            abs(forward(place) - forward(other)) / (stop - start) * length
            > (text_width(ticks[place]) + text_width(text)) / 2 + 0.05
            for other, text in kept.items()
        ):
            kept[place] = ticks[place]
    return dict(sorted(kept.items()))
