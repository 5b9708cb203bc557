"""Predicting from covariates, alone or beside a pipeline's answer.

A pipeline fits its own training samples too well, which would leave the covariates no say. So it
enters by the answers that those samples got when they were held out (pre-validation).
"""

import numpy as np

from seqplan_workers.arrays import Floats
from seqplan_workers.classifiers.base import Training
from seqplan_workers.classifiers.logistic import Logistic
from seqplan_workers.classifiers.odds import probabilities_from
from seqplan_workers.engine.fitting import Fit
from seqplan_workers.engine.scaling import Scaling
from seqplan_workers.metrics.predictions import Predictions
from seqplan_workers.models.base import Draw

_FLOOR = 1e-3  # added to probabilities, so that a few very sure answers do not set the scale


def from_covariates(draw: Draw, balanced: bool) -> Predictions:
    assert draw.covariates
    return _by_logistic(draw, balanced, draw.covariates.training, draw.covariates.test)


def from_both(draw: Draw, balanced: bool, fit: Fit, own: Predictions) -> Predictions:
    """`own` are the fit's answers for the test samples."""
    assert draw.covariates
    assert fit.held_out is not None
    assert own.probabilities is not None
    training = np.hstack([draw.covariates.training, _scores(probabilities_from(fit.held_out))])
    test = np.hstack([draw.covariates.test, _scores(own.probabilities)])
    return _by_logistic(draw, balanced, training, test)


def _scores(probabilities: Floats) -> Floats:
    """Turn samples × classes into each further class's log odds against the first."""
    logs = np.log(probabilities + _FLOOR)
    return logs[:, 1:] - logs[:, :1]


def _by_logistic(draw: Draw, balanced: bool, training: Floats, test: Floats) -> Predictions:
    """A blank takes the training samples' mean."""
    means = np.nansum(training, axis=0) / np.maximum((~np.isnan(training)).sum(axis=0), 1)
    training, test = (np.where(np.isnan(side), means, side) for side in (training, test))
    scaling, columns = Scaling(training), np.arange(training.shape[1])
    seen = Training(scaling.apply(training), draw.training.labels, balanced, 0, columns)
    return Predictions.of(draw.test.labels, Logistic().fit(seen).probabilities(scaling.apply(test)))
