"""Fitting one pipeline to all of a dataset's samples, and writing down what it learnt."""

from typing import Any

import numpy as np

from seqplan_workers.arrays import Floats
from seqplan_workers.classifiers.base import Predictor
from seqplan_workers.classifiers.calibration import Recalibrated
from seqplan_workers.classifiers.odds import Hyperplane, with_class_0
from seqplan_workers.dataset import Dataset
from seqplan_workers.engine.fitting import fit_all, numbered
from seqplan_workers.engine.gene_lists import GeneLists
from seqplan_workers.engine.pipeline import PipelineSettings
from seqplan_workers.engine.predicting import predict_all
from seqplan_workers.errors import FitError
from seqplan_workers.models.resample.cohort import CohortModel
from seqplan_workers.numerics.keys import derive_key
from seqplan_workers.samples import HeldSamples
from seqplan_workers.trained.likeness import Profile, rounded
from seqplan_workers.trained.model_file import Calibration
from seqplan_workers.trained.normalisation import Normalisation, mean_shares


class WholeFit:
    """The same arguments always give the same fit. It raises FitError if there is none."""

    def __init__(
        self, dataset: Dataset, samples: CohortModel, settings: dict[str, Any], seed: int
    ) -> None:
        cohort = samples.cohort(dataset.facts)
        counts = dataset.counts[cohort.rows]
        seen = np.flatnonzero(counts.any(axis=0))
        self._samples = HeldSamples(counts.take(seen, axis=1), cohort.labels, cohort.groups)
        self.genes = [dataset.gene_names[place] for place in seen]
        (pipeline,) = numbered([PipelineSettings.model_validate(settings)])
        pipeline, _ = GeneLists({samples.dataset: dataset}).bind(pipeline, samples.dataset, seen)
        (fit,) = fit_all([pipeline], self._samples, None, derive_key(seed, "whole"))
        if isinstance(fit, FitError):
            raise fit
        self._fit, self.tuned = fit, fit.tuned
        self.sizes = np.bincount(cohort.labels)
        weights = np.ones(len(self.sizes)) if pipeline.settings.balanced else self.sizes
        self.priors = weights / weights.sum()
        shares = [rounded(share, 4) for share in mean_shares(self._samples.pool.by_sample).tolist()]
        self._normalisation = Normalisation.of(fit.transform, self.genes, shares)
        form = _rule_of(fit.predictor).linear_form() if self._normalisation.method else None
        self._rule = self._unscaled(*form) if form else None

    @property
    def has_weights(self) -> bool:
        return self._rule is not None

    def probabilities(self, counts: Floats) -> Floats:
        """Take samples × `genes`, and return samples × classes."""
        new = HeldSamples(counts, np.zeros(len(counts), dtype=np.int8))
        answers = predict_all([self._fit], new, with_probabilities=True)[self._fit]
        if isinstance(answers, FitError):
            raise answers
        assert answers.probabilities is not None
        return answers.probabilities

    def by_gene(self) -> dict[str, Any]:
        """The fields that a `ModelFile` has besides its facts."""
        profile = Profile.of(self._samples.pool.by_sample, self._samples.labels)
        chosen, rule = self._fit.features.genes, self._rule
        if rule:
            transform = self._fit.transform
            values = (transform.training if transform else self._samples).values(chosen)
            influence = np.abs(rule.slopes).sum(axis=1) * values.std(axis=0)
        else:  # by how far apart the classes are, in SDs
            influence = (np.ptp(profile.means, axis=0) / profile.sds)[chosen]
        order = np.argsort(-influence, kind="stable")
        if rule and (is_used := rule.slopes[order].any(axis=1)).any():
            order = order[is_used]
        return {
            "genes": [self.genes[place] for place in chosen[order]],
            "influence": [rounded(share, 4) for share in influence[order] / (influence.sum() or 1)],
            "weights": rule and rule.slopes[order].tolist(),
            "intercepts": rule and rule.intercepts.tolist(),
            "calibration": rule and _calibration(self._fit.predictor, len(self.sizes)),
            "normalisation": self._normalisation,
            "profile": profile,
        }

    def _unscaled(self, slopes: Floats, intercepts: Floats) -> Hyperplane:
        """Fold in whatever scaling the classifier asked for, which is a line for each gene."""
        at_zero, at_one = self._fit.features.arranged(np.outer([0.0, 1], np.ones(len(slopes))))
        return Hyperplane((at_one - at_zero)[:, None] * slopes, intercepts + at_zero @ slopes)


def _rule_of(predictor: Predictor) -> Predictor:
    return predictor.rule if isinstance(predictor, Recalibrated) else predictor


def _calibration(predictor: Predictor, classes: int) -> Calibration:
    """The first class gets a column of zeros, so that a softmax is all that is left to do."""
    slopes, shifts = np.eye(classes - 1), np.zeros(classes - 1)
    if isinstance(predictor, Recalibrated):
        slopes = predictor.slopes
        shifts = predictor.prior - predictor.boundary @ slopes
    return Calibration(slopes=with_class_0(slopes).tolist(), shifts=with_class_0(shifts).tolist())
