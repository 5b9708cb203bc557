"""Placing a model's threshold by the probabilities that its training samples got when held out."""

import math
from typing import Any

import numpy as np
from scipy.special import expit, logit

from seqplan_service.cautions import Caution
from seqplan_service.datasets.refusal import refusal
from seqplan_service.tables.predictions import held_out
from seqplan_service.tables.source import JobResults
from seqplan_workers.arrays import Floats, Indices, Mask
from seqplan_workers.classifiers.threshold import Targets, threshold_for
from seqplan_workers.metrics.intervals import share_interval
from seqplan_workers.trained.model_file import ModelFile, Range, Threshold
from seqplan_workers.trained.request import ModelRequest

_NEARLY_SURE = 1e-7  # predictions are stored in single precision
_AS_GOOD_AS_ALL = 0.999
_MISSED_BY = 0.02  # a threshold is placed on smoothed scores, so it never meets a target exactly


def threshold_of(
    results: JobResults, scenario: int, pipeline: int, request: ModelRequest
) -> Threshold | None:
    shape, held = results.study.scenarios[scenario].shape, held_out(results, scenario)
    wanted = request.wanted(shape.classes)
    if wanted and not (held and held.are_probabilities):
        message = "needs held-out probabilities, which a job keeps if auc is among its metrics"
        raise refusal(next(iter(wanted)), message)
    if shape.classes > 2:
        return None
    if held is None:
        return Threshold(value=0.5, wanted={}, sensitivity=None, specificity=None)
    samples, answers = held.pooled(pipeline)
    probabilities = answers[:, 1]
    is_positive, value = held.labels[samples] == 1, 0.5
    if wanted:
        scores = logit(probabilities.clip(_NEARLY_SURE, 1 - _NEARLY_SURE))
        value = float(expit(_cut(scores, is_positive, wanted)))
    is_right = (probabilities > value) == is_positive
    negatives, positives = shape.class_donors or (len(samples), len(samples))
    return Threshold(
        value=value,
        wanted=wanted,
        sensitivity=_rate(is_right[is_positive], samples[is_positive], positives),
        specificity=_rate(is_right[~is_positive], samples[~is_positive], negatives),
    )


def threshold_cautions(model: ModelFile) -> list[Caution]:
    cautions = []
    for metric, wanted in model.threshold.wanted.items() if model.threshold else ():
        label = int(metric == "sensitivity")
        values: dict[str, Any] = {"metric": metric, "wanted": wanted}
        needed, samples = math.ceil(round(wanted / (1 - wanted), 9)), model.training_samples[label]
        if samples < needed:  # even the most extreme of them is passed too often by a new one
            values |= {"class": model.classes[label], "samples": samples, "needed": needed}
            cautions.append(Caution(code="few_for_threshold", values=values))
        elif (reached := getattr(model.threshold, metric).value) < wanted - _MISSED_BY:
            cautions.append(Caution(code="target_missed", values=values | {"reached": reached}))
    return cautions


def _cut(scores: Floats, is_positive: Mask, wanted: dict[str, float]) -> float:
    """A lone target gives up nothing once the other class is all but free of errors."""
    ideal = dict.fromkeys(Targets._fields, _AS_GOOD_AS_ALL) | wanted
    cuts = [threshold_for(scores, is_positive, Targets(**each)) for each in (wanted, ideal)]
    return min(cuts) if "sensitivity" in wanted else max(cuts)


def _rate(is_right: Mask, samples: Indices, donors: int) -> Range:
    """However often they were tested, the interval is for as many as are independent."""
    share, count = float(is_right.mean()), min(len(np.unique(samples)), donors)
    low, high = share_interval(share * count, count)
    return Range(value=share, low=low, high=high)
