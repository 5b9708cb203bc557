"""Poisson linear discriminant analysis."""

from functools import partial

import numpy as np

from seqplan_workers.arrays import Floats
from seqplan_workers.classifiers.base import Training
from seqplan_workers.classifiers.count_model import CountClassifier, LogLikelihoods, Power


class Plda(CountClassifier):
    """Poisson LDA: each gene's raw count is evidence, given the sample's depth."""

    name = "plda"
    title = "Poisson LDA"
    citation = (
        "Witten DM (2011). Classification and clustering of sequencing data using a Poisson model. "
        "Annals of Applied Statistics 5:2493-2518."
    )
    rho_choices = 30

    power: Power = "auto"
    """Counts are raised to this power. `auto` picks the one that makes them most like Poisson."""

    def likelihood(self, counts: Floats, training: Training, totals: Floats) -> LogLikelihoods:
        return partial(_poisson, totals)


def _poisson(totals: Floats, counts: Floats, sizes: Floats, effects: Floats) -> Floats:
    return counts @ np.log(effects).T - sizes[:, None] * (effects * totals).sum(axis=1)
