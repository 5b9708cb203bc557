"""Classifiers that give a weighted sum of the genes, which the engine turns into log odds."""

from abc import abstractmethod

import numpy as np
from pydantic import field_validator

from seqplan_workers.arrays import Indices
from seqplan_workers.classifiers.base import Classifier, Training
from seqplan_workers.classifiers.odds import Hyperplane
from seqplan_workers.samples import HeldSamples


class LinearScore(Classifier):
    """Its hyperplane weighs the classes equally and gives mere scores. Samples that are held out
    in turn then say where the boundary lies, and how sure a score is."""

    recalibrate: bool = True
    """Always true here: samples held out in turn set the boundary and the probabilities."""

    @field_validator("recalibrate")
    @classmethod
    def _always(cls, recalibrate: bool) -> bool:
        if not recalibrate:
            raise ValueError("must be true, since this classifier has no probabilities without it")
        return recalibrate

    @abstractmethod
    def fit_in_place(self, samples: HeldSamples, genes: Indices) -> Hyperplane:
        """Learn a slope for each of `genes`, which can be too many to be worth copying."""

    def fit(self, training: Training) -> Hyperplane:
        return self.fit_in_place(*as_held(training))


def as_held(training: Training) -> tuple[HeldSamples, Indices]:
    return HeldSamples(training.values, training.labels), np.arange(training.values.shape[1])
