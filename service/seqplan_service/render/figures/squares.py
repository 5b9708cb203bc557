"""The two square charts of probabilities: ROC curves, and calibration."""

import numpy as np

from seqplan_service.render.figures.chart import GREY, Chart, Look, Panel, Scale, Series
from seqplan_service.tables.curves import CalibrationBins
from seqplan_service.words import label


def roc_chart(curves: list[Series], note: str = "") -> Chart:
    x, y = share_scale("false alarms (1 − specificity)"), share_scale("sensitivity")
    return _square([*curves, _diagonal("guessing")], x, y, note)


def calibration_chart(
    bins: CalibrationBins, positive: str | None, look: Look, note: str = ""
) -> Chart:
    """Without a positive class, the bins pool all classes' probabilities."""
    predicted, observed, low, high = bins
    series = [_diagonal(""), Series("", predicted, observed, look, whiskers=(low, high))]
    name = positive and f"“{label(positive, 20)}”"
    x = share_scale(f"predicted probability of {name or 'a class'}")
    y = share_scale(f"share that is {name or 'of that class'}")
    return _square(series, x, y, note)


def share_scale(name: str) -> Scale:
    return Scale(name, "percent", bounds=(0, 1))


def _square(series: list[Series], x: Scale, y: Scale, note: str) -> Chart:
    return Chart([Panel("", series, x, y)], note=note, panel_height=2.3, is_square=True)


def _diagonal(name: str) -> Series:
    ends = np.array([0.0, 1.0])
    return Series(name, ends, ends, Look(GREY, dashed=True), "curve")
