"""The ROC curve and the calibration of one pipeline, from all splits' held-out predictions."""

import numpy as np

from seqplan_service.tables.curves import CalibrationBins, RocPoints, binned, roc_curve
from seqplan_service.tables.predictions import HeldOut


def roc_points(held: HeldOut, pipeline: int, label: int) -> RocPoints:
    samples, scores = held.pooled(pipeline)
    return roc_curve(held.labels[samples] == label, scores[:, label])


def hardest_classes(held: HeldOut, pipeline: int, most: int) -> dict[int, RocPoints]:
    """The curves of the tested classes that have the least area, in the classes' order."""
    tested = np.unique(held.labels[held.times_tested[pipeline] > 0]).tolist()
    curves = {label: roc_points(held, pipeline, label) for label in tested}
    areas = {label: np.trapezoid(found, alarms) for label, (alarms, found) in curves.items()}
    return {label: curves[label] for label in sorted(sorted(areas, key=areas.__getitem__)[:most])}


def calibration(held: HeldOut, pipeline: int, balanced: bool) -> CalibrationBins:
    """Pool every class's probabilities. With `balanced` the classes weigh alike, as in fitting."""
    samples, answers = held.pooled(pipeline)
    labels, count = held.labels[samples], len(held.facts.classes)
    classes = range(count == 2, count)  # of two, the first only mirrors the positive one
    weights = 1 / np.bincount(labels)[labels] if balanced else np.ones(len(labels))
    scores, truth = answers[:, classes].ravel(), (labels[:, None] == classes).ravel()
    return binned(truth, scores, weights.repeat(len(classes)), samples.repeat(len(classes)))
