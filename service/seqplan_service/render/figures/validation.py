"""A model on samples of known class: their probabilities, the ROC curves and the calibration."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from seqplan_service.classifying.types import PredictionFindings
from seqplan_service.render.figures.chart import (
    COLOURS,
    INK,
    Chart,
    Figure,
    Look,
    Panel,
    Rule,
    Scale,
    Series,
)
from seqplan_service.render.figures.squares import calibration_chart, roc_chart, share_scale
from seqplan_service.tables.curves import calibration_here, roc_curve
from seqplan_service.words import label
from seqplan_workers.arrays import Floats, Labels, as_labels

_SPREAD = 0.5  # of a class's dots, in rows


def figures(findings: PredictionFindings) -> Iterator[Figure]:
    classes = findings.model.classes
    known = [each for each in findings.samples if each.label in classes]
    truth = as_labels([classes.index(each.label or "") for each in known])
    data = findings, truth, np.array([each.probabilities for each in known])
    of_what = f"“{label(classes[1])}”" if len(classes) == 2 else "its true class"
    caption = (
        f"Each sample’s probability of {of_what}. Each row holds the samples of one true class."
    )
    yield Figure("probabilities", caption, partial(_dots, *data))
    if len(np.unique(truth)) < 2:
        return
    if len(classes) > 2:
        yield Figure("roc", "ROC curves of each class against the rest.", partial(_roc, *data))
        return
    caption = (
        f"The ROC curve. Lowering the threshold finds more {of_what} samples, at the price of more "
        "false alarms."
    )
    yield Figure("roc", caption, partial(_roc, *data))
    caption = (
        "Whether the probabilities mean what they say, once they allow for how common the classes "
        "are here: near the diagonal, they do. Whiskers are 95% intervals."
    )
    yield Figure("calibration", caption, partial(_calibration, *data))


def _dots(findings: PredictionFindings, truth: Labels, probabilities: Floats) -> Chart:
    classes, threshold = findings.model.classes, findings.model.threshold
    series = []
    for kind in np.unique(truth).tolist():
        own = probabilities[truth == kind, 1 if threshold else kind]
        heights = kind + _SPREAD * (np.arange(1, len(own) + 1) / (len(own) + 1) - 0.5)
        series.append(
            Series("", own, heights, Look(COLOURS[kind % len(COLOURS)], dashed=True), "dots")
        )
    x = share_scale(
        f"probability of “{label(classes[1], 20)}”"
        if threshold
        else "probability of the true class"
    )
    y = Scale(ticks={kind: label(name, 20) for kind, name in enumerate(classes)})
    rules = [Rule("x", threshold.value, "threshold")] if threshold else []
    return Chart([Panel("", series, x, y, rules)], panel_height=min(0.5 * len(classes), 5))


def _roc(findings: PredictionFindings, truth: Labels, probabilities: Floats) -> Chart:
    classes, validation = findings.model.classes, findings.validation
    assert validation
    if len(classes) > 2:
        curves = [
            Series(
                label(classes[kind], 20),
                *roc_curve(truth == kind, probabilities[:, kind]),
                Look.numbered(kind, dashed=kind >= len(COLOURS)),
                "curve",
            )
            for kind in np.unique(truth).tolist()
        ]
        return roc_chart(curves)
    found, cleared = (
        np.array([validation.metrics[n].value]) for n in ("sensitivity", "specificity")
    )
    curve = Series("", *roc_curve(truth == 1, probabilities[:, 1]), Look(), "curve")
    return roc_chart(
        [curve, Series("the model’s threshold", 1 - cleared, found, Look(INK), "dots")]
    )


def _calibration(findings: PredictionFindings, truth: Labels, probabilities: Floats) -> Chart:
    bins = calibration_here(truth, probabilities, findings.model.priors)
    return calibration_chart(bins, findings.model.classes[1], Look())
