"""A fixed model's metrics on independent samples, each with its 95% interval."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from seqplan_workers.arrays import Floats, Labels, as_labels
from seqplan_workers.metrics import metric_of
from seqplan_workers.metrics.intervals import (
    auc_interval,
    calibration_slope,
    observed_over_expected,
    share_interval,
)
from seqplan_workers.metrics.predictions import Predictions
from seqplan_workers.trained.model_file import Range

UNKNOWN = Range(value=None, low=None, high=None)


class Scoring:
    """`priors` are how common the probabilities take each class to be."""

    def __init__(
        self, truth: Labels, called: Labels, probabilities: Floats, priors: Sequence[float]
    ) -> None:
        self._truth, self._probabilities, self._priors = truth, probabilities, priors
        self.confusion = Predictions(truth, called, probabilities).confusion
        self._sizes = self.confusion.sum(axis=1)

    def overall(self) -> dict[str, Range]:
        accuracy = _share(self.confusion.trace(), len(self._truth))
        return {"balanced_error": self._balanced_error(), "accuracy": accuracy}

    def of_class(self, label: int) -> dict[str, Range]:
        """Against all the others together."""
        found, members = self.confusion[label, label], self._sizes[label]
        called, others = self.confusion[:, label].sum(), len(self._truth) - members
        cleared = others - (called - found)
        return {
            "auc": self._auc(label, others, members) if members and others else UNKNOWN,
            "sensitivity": _share(found, members),
            "specificity": _share(cleared, others),
            "ppv": _share(found, called),
            "npv": _share(cleared, len(self._truth) - called),
        }

    def calibration(self) -> dict[str, Range]:
        """Of two classes, once the probabilities allow for how common each is here."""
        slope = ratio = UNKNOWN
        if self._sizes.all():
            log_odds = log_odds_here(self._truth, self._probabilities, self._priors)
            slope = _range(*calibration_slope(log_odds, self._truth == 1))
            ratio = _range(*observed_over_expected(expit(log_odds), self._truth == 1))
        return {"calibration_slope": slope, "observed_over_expected": ratio}

    def _auc(self, label: int, others: int, members: int) -> Range:
        own, is_member = self._probabilities[:, label], as_labels(self._truth == label)
        auc = metric_of("auc").compute(Predictions.of(is_member, np.column_stack([1 - own, own])))
        return _range(auc, *auc_interval(auc, others, members))

    def _balanced_error(self) -> Range:
        """The classes' own margins, squared and added."""
        if not self._sizes.all():
            return UNKNOWN
        wrong = self._sizes - self.confusion.diagonal()
        errors = wrong / self._sizes
        ends = np.array([share_interval(*pair) for pair in zip(wrong, self._sizes, strict=True)])
        below, above = np.linalg.norm(ends - errors[:, None], axis=0) / len(errors)
        return _range(errors.mean(), errors.mean() - below, errors.mean() + above)


def log_odds_here(truth: Labels, probabilities: Floats, priors: Sequence[float]) -> Floats:
    """The log odds of class 1, moved by Bayes' rule to the two classes' shares in `truth`."""
    logs = np.log(probabilities.clip(1e-300) * np.bincount(truth) / priors)
    return logs[:, 1] - logs[:, 0]


def _share(hits: int, out_of: int) -> Range:
    return _range(hits / out_of, *share_interval(hits, out_of)) if out_of else UNKNOWN


def _range(*numbers: float) -> Range:
    value, low, high = (float(number) if math.isfinite(number) else None for number in numbers)
    return Range(value=value, low=low, high=high)
