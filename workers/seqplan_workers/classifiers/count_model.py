"""What Poisson and negative binomial LDA share: sample sizes and shrunken class effects.

A sample of class k expects size × the gene's training total × effect[k] counts (Witten 2011).
"""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Annotated, ClassVar, Literal, Self

import numpy as np
from pydantic import Field

from seqplan_workers.arrays import Floats, Labels, indicators
from seqplan_workers.classifiers.base import Classifier, Training
from seqplan_workers.classifiers.odds import OddsPredictor, against_class_0, class_counts
from seqplan_workers.classifiers.power import best_power, raised
from seqplan_workers.numerics.leaders import leaders

Power = Annotated[float, Field(ge=0.01, le=1)] | Literal["auto"]
SizeRule = Literal["mle", "deseq", "quantile"]
# From samples × genes counts, their sizes and classes × genes effects, to samples × classes.
LogLikelihoods = Callable[[Floats, Floats, Floats], Floats]


class CountClassifier(Classifier):
    """A classifier that models raw counts."""

    needs_whole_counts = True
    rho_choices: ClassVar[int]

    rho: float | None = Field(None, ge=0, le=1e9)
    """How far each gene's class effects are shrunk towards none; weak genes drop out. Left out,
    it is 0, or chosen by `tuning: cv`."""
    power: Power = 1.0
    """Counts are raised to this power. `auto` picks the one that makes them most like Poisson."""
    size_factors: SizeRule = "mle"
    """How a sample's depth is measured: by its total (`mle`), its median ratio to the training
    samples (`deseq`) or its upper quartile (`quantile`)."""
    fold_size_factors: SizeRule | None = None
    """Another such rule for the folds of `tuning: cv`. R's PoiClaClu always uses `quantile`."""
    beta: float = Field(1.0, ge=1e-6, le=1e6)
    """A count added to each class's observed and expected totals, which steadies rare genes."""
    prior: float | None = Field(None, gt=0, lt=1)
    """The prior probability of class 1 of two. Left out, `class_weight` decides it."""

    @property
    def two_class_setting(self) -> str | None:
        return None if self.prior is None else "prior"

    @abstractmethod
    def likelihood(self, counts: Floats, training: Training, totals: Floats) -> LogLikelihoods:
        """Fit the rest of the model to all genes' powered counts and the scored genes' totals."""

    def fit(self, training: Training) -> "CountPredictor":
        model = CountModel(self, training, self.size_factors)
        return CountPredictor(model, model.effects(self.rho or 0.0))

    def candidates(self, training: Training) -> Sequence[Self]:
        if self.rho is not None:
            return [self]
        model = CountModel(self, training, self.size_factors)
        largest = np.max(np.abs(model.ratios - 1) / model.noise)
        tries = np.unique(np.linspace(0, largest * 2 / 3, self.rho_choices))[::-1]
        return [
            self.model_copy(update={"rho": rho, "power": model.power}) for rho in tries.tolist()
        ]

    def try_grid(self, grid: Sequence[Self], fold: Training, held_out: Floats) -> list[Labels]:
        model = CountModel(grid[0], fold, self.fold_size_factors or self.size_factors)
        counts, sizes = model.prepared(held_out)
        scores = (model.scores(counts, sizes, model.effects(each.rho or 0.0)) for each in grid)
        return list(map(leaders, scores))


class Sizes:
    """Samples' depths as shares of the training samples' sum."""

    def __init__(self, counts: Floats, rule: SizeRule) -> None:
        self._rule = rule
        self.fallbacks: tuple[str, ...] = ()
        if rule == "deseq":
            self._complete = np.flatnonzero(counts.all(axis=0))
            self._reference = np.exp(np.log(counts[:, self._complete]).mean(axis=0))
            if len(self._complete) == 0:
                self._rule, self.fallbacks = "mle", ("every gene has a zero, so totals gave sizes",)
        depths = self._depths(counts)
        floored = self._floored(depths)
        self.training: Floats = floored / (floored.sum() or 1.0)
        self._sum = depths.sum() or floored.sum() or 1.0  # PoiClaClu leaves out the floor here

    def of(self, counts: Floats) -> Floats:
        return self._floored(self._depths(counts)) / self._sum

    def _depths(self, counts: Floats) -> Floats:
        if self._rule == "deseq":
            return np.median(counts[:, self._complete] / self._reference, axis=1)
        return np.quantile(counts, 0.75, axis=1) if self._rule == "quantile" else counts.sum(axis=1)

    def _floored(self, depths: Floats) -> Floats:
        return np.maximum(depths, 1) if self._rule == "quantile" else depths


class CountModel:
    """All that is fitted before the effects are shrunk."""

    def __init__(self, settings: CountClassifier, training: Training, rule: SizeRule) -> None:
        shares = class_counts(training.labels) / len(training.labels)
        if settings.prior:
            shares = np.array([1 - settings.prior, settings.prior])
        elif training.balanced:
            shares[:] = 1 / len(shares)
        self._log_priors = np.log(shares)
        self.power = best_power(training.values) if settings.power == "auto" else settings.power
        counts = raised(training.values, self.power)
        self.sizes = Sizes(counts, rule)
        every_gene = np.array_equal(training.genes, np.arange(counts.shape[1]))
        self._genes = slice(None) if every_gene else training.genes
        members = np.ascontiguousarray(indicators(training.labels, len(shares)).T)
        observed = members @ counts[:, self._genes]
        totals = observed.sum(axis=0)
        self._expected = settings.beta + (members @ self.sizes.training)[:, None] * totals
        self.ratios = (settings.beta + observed) / self._expected
        self.likelihood = settings.likelihood(counts, training, totals)

    @cached_property
    def noise(self) -> Floats:
        return self._expected**-0.5

    def effects(self, rho: float) -> Floats:
        """Soft-threshold each class's ratio of observed to expected counts towards 1."""
        if rho == 0:
            return self.ratios
        room = rho * self.noise
        return np.minimum(np.maximum(1.0, self.ratios - room), self.ratios + room)

    def prepared(self, values: Floats) -> tuple[Floats, Floats]:
        """Return new samples' powered counts of the scored genes, and their sizes."""
        counts = raised(values, self.power)
        return counts[:, self._genes], self.sizes.of(counts)

    def scores(self, counts: Floats, sizes: Floats, effects: Floats) -> Floats:
        return self.likelihood(counts, sizes, effects) + self._log_priors


class CountPredictor(OddsPredictor):
    """A fitted model of counts; its probabilities are the model's posterior."""

    def __init__(self, model: CountModel, effects: Floats) -> None:
        self.model, self.effects = model, effects
        self.fallbacks = model.sizes.fallbacks

    def scores(self, values: Floats) -> Floats:
        """Return samples × classes log posteriors, up to a constant for each sample."""
        return self.model.scores(*self.model.prepared(values), self.effects)

    def log_odds(self, values: Floats) -> Floats:
        return against_class_0(self.scores(values))
