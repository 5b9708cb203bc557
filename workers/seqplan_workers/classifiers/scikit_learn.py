"""Any classifier with scikit-learn's interface."""

import itertools
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from seqplan_workers.arrays import FLOAT_BYTES, Floats, Labels, as_labels, indicators
from seqplan_workers.checking import nearest_hint, refuse_unknown
from seqplan_workers.classifiers.base import Classifier, Predictor, Training
from seqplan_workers.classifiers.odds import (
    against_class_0,
    class_counts,
    probabilities_from,
    sample_weights,
)
from seqplan_workers.errors import FitError, Problem, SpecError
from seqplan_workers.estimators import estimator_class, estimator_names

UNWEIGHTED = (
    "the estimator takes no weights and gives no probabilities, so classes were not balanced"
)
NO_PROBABILITIES = "the estimator gives no probabilities, so its scores stood in for them"

_PLACE = "analysis.classifier"
_MOST_CANDIDATES = 200
_NODE_BYTES, _TREE_BYTES, _SVM_CACHE_BYTES = 80, 3000, 200 * 2**20
_SQUARES_KEPT = {"GaussianProcessClassifier": 1}  # matrices of samples × samples
_WORD = re.compile(r"[\w:+-]{0,100}")  # no path of a file or of a module is one
# Settings that hand over code, name a place on disk, start threads or print: not a user's to give.
_WITHHELD = re.compile(
    r"(.*_)?(estimator|memory|callbacks?|dir|path|file(name)?|n?(jobs|threads?)|verbos\w+)(_count)?"
)


class ScikitLearn(Classifier):
    """Any classifier of scikit-learn, or one that this service's operator has installed."""

    name = "sklearn"
    title = "scikit-learn"
    citation = (
        "Pedregosa F, Varoquaux G, Gramfort A, et al. (2011). Scikit-learn: machine learning in "
        "Python. Journal of Machine Learning Research 12:2825-2830."
    )
    verbatim = frozenset({"settings", "grid"})

    estimator: str = "LogisticRegression"
    """The name of its class."""
    settings: dict[str, Any] = Field(default_factory=dict)
    """Its own settings, by their exact names, such as `{"max_depth": 3}`. A list here is one value.
    `random_state` comes from the replicate unless you give a number."""
    grid: dict[str, Any] = Field(default_factory=dict)
    """Values to choose among by cross-validation, such as `{"C": [0.1, 1, 10]}`. It turns on
    `tuning: cv`. Put the simplest first, since a tie goes to the first."""
    scale: bool = False
    """Whether each gene is first scaled by the training samples' mean and SD."""

    # As JSON, 1 is not 1.0: `max_features` takes the first as one gene, and the second as all.
    def __eq__(self, other: object) -> bool:
        return isinstance(other, ScikitLearn) and self.model_dump_json() == other.model_dump_json()

    def __hash__(self) -> int:
        return hash(self.model_dump_json())

    @classmethod
    def choices(cls, field: str) -> list[str]:
        return estimator_names() if field == "estimator" else []

    @field_validator("estimator")
    @classmethod
    def _installed(cls, written: str) -> str:
        names = estimator_names()
        spelled = {name.casefold(): name for name in names}
        if name := written if written in names else spelled.get(written.strip().casefold()):
            return name
        hint = nearest_hint(written, names) or f"; they are {', '.join(names)}"
        message = f"{written[:80]!r} is not one of the installed estimators{hint}"
        raise SpecError(Problem(f"{_PLACE}.estimator", message))

    @field_validator("settings", "grid")
    @classmethod
    def _plain_values(cls, written: dict[str, Any]) -> dict[str, Any]:
        if not _is_plain(list(written.values())):
            raise ValueError("may hold only numbers, single words, true, false, null and lists")
        return written

    @model_validator(mode="after")
    def _known_settings(self) -> Self:
        try:
            known = [
                name for name in self._unset().get_params(deep=False) if not _is_withheld(name)
            ]
        except Exception as error:
            message = f"{self.estimator} is installed, but cannot be loaded: {error}"
            raise SpecError(Problem(f"{_PLACE}.estimator", message)) from error
        for field, given in (("settings", self.settings), ("grid", self.grid)):
            for name in filter(_is_withheld, given):
                message = "cannot be set here, since it concerns code, files, threads or printing"
                raise SpecError(Problem(f"{_PLACE}.{field}.{name}", f"{message}; leave it out"))
            refuse_unknown(given, known, f"{_PLACE}.{field}")
        for name, values in self.grid.items():
            if name in self.settings or not (isinstance(values, list) and values):
                message = "must be a list of values to try, for a name that settings does not give"
                raise SpecError(Problem(f"{_PLACE}.grid.{name}", message))
        if (size := math.prod(map(len, self.grid.values()))) > _MOST_CANDIDATES:
            message = f"makes {size:,} candidates, and the limit is {_MOST_CANDIDATES}; try fewer"
            raise SpecError(Problem(f"{_PLACE}.grid", message))
        return self

    @property
    def own_title(self) -> str:
        return self.estimator

    @property
    def needs_tuning(self) -> bool:
        return bool(self.grid)

    def flat(self, only_given: bool) -> dict[str, Any]:
        switches = {name: True for name in ("scale", "recalibrate") if getattr(self, name)}
        return {"estimator": self.estimator, **self.settings, **self.grid, **switches}

    def kept_bytes(self, samples: int, genes: int, classes: int) -> int:
        """No estimator says what it needs. This allows for a copy, and for what settings scale."""
        given = {name: [value] for name, value in self._unset().get_params().items()}
        given |= {name: [value] for name, value in self.settings.items()} | self.grid

        def largest(name: str, unlimited: int = 0) -> int:
            sizes = (np.sum(each) if _is_size(each) else unlimited for each in given.get(name, [0]))
            return int(max(sizes))

        nodes = min(samples, 2 ** min(largest("max_depth", 30) or 30, 30) * 2)
        trees = largest("n_estimators") * (nodes * _NODE_BYTES + _TREE_BYTES) * (classes - 1)
        units = largest("hidden_layer_sizes")
        weights = 6 * units * (genes + units // 4)  # with their gradients and the optimiser's own
        squares = _SQUARES_KEPT.get(self.estimator, 0) * samples**2
        return trees + FLOAT_BYTES * (samples * genes + weights + squares)

    def working_bytes(self, samples: int, genes: int, classes: int) -> int:
        squares = 5 * _SQUARES_KEPT.get(self.estimator, 0) * samples**2
        kernel_cache = min(FLOAT_BYTES * samples**2, _SVM_CACHE_BYTES)
        own = FLOAT_BYTES * (3 * samples * genes + squares) + kernel_cache
        return super().working_bytes(samples, genes, classes) + own

    def fit(self, training: Training) -> "FittedEstimator":
        from sklearn.preprocessing import StandardScaler
        from sklearn.utils.validation import has_fit_parameter

        sizes = class_counts(training.labels)
        # An estimator that is told how to weigh the classes is left to do so.
        own_weights = any(self.settings.get(name) for name in ("class_weight", "priors"))
        balance = training.balanced and np.ptp(sizes) > 0 and not own_weights
        with _failing_the_fit(self.estimator):
            estimator = self._unset()
            estimator.set_params(**self.settings)
            unseeded = self.settings.get("random_state") is None  # null too, or no run would repeat
            if unseeded and "random_state" in estimator.get_params(deep=False):
                estimator.set_params(random_state=training.key % 2**32)
            if "decision_function_shape" in estimator.get_params(deep=False):
                estimator.set_params(decision_function_shape="ovr")  # a score for each class
            scaler = StandardScaler().fit(training.values) if self.scale else None
            weighs = balance and has_fit_parameter(estimator, "sample_weight")
            weights = {"sample_weight": sample_weights(training.labels, True)} if weighs else {}
            estimator.fit(_input(training.values, scaler), training.labels.astype(int), **weights)
        reweighs = balance and not weighs
        odds = sizes[0] / sizes if reweighs else np.ones(len(sizes))
        fitted = FittedEstimator(self.estimator, estimator, scaler, odds)
        if not hasattr(estimator, "predict_proba"):
            fitted.fallbacks = (NO_PROBABILITIES, UNWEIGHTED) if reweighs else (NO_PROBABILITIES,)
        return fitted

    def candidates(self, training: Training) -> Sequence[Self]:
        points = (
            dict(zip(self.grid, each, strict=True))
            for each in itertools.product(*self.grid.values())
        )
        return [
            self.model_copy(update={"settings": self.settings | point, "grid": {}})
            for point in points
        ]

    def losses(
        self, grid: Sequence[Self], fold: Training, held_out: Floats, truth: Labels
    ) -> Floats:
        """A candidate that fails, as one may on few samples, loses to any other."""
        losses = np.full((len(grid), len(truth)), np.inf)
        for place, candidate in enumerate(grid):
            with suppress(FitError):
                losses[place] = candidate.fit(fold).classes(held_out) != truth
        return losses

    def _unset(self) -> Any:
        return estimator_class(self.estimator)()


@dataclass
class FittedEstimator(Predictor):
    """`odds` multiply each class's probability, where the estimator could not weigh them."""

    name: str
    estimator: Any
    scaler: Any
    odds: Floats

    def probabilities(self, values: Floats) -> Floats:
        with _failing_the_fit(self.name):
            values = _input(values, self.scaler)
            if hasattr(self.estimator, "predict_proba"):
                found = np.asarray(self.estimator.predict_proba(values)) * self.odds
                found = found / found.sum(axis=1, keepdims=True)
            elif hasattr(self.estimator, "decision_function"):
                scores = np.reshape(self.estimator.decision_function(values), (len(values), -1))
                found = probabilities_from(against_class_0(scores))
            else:
                found = indicators(as_labels(self.estimator.predict(values)), len(self.odds))
            found = found.reshape(len(values), len(self.odds))
        if not ((found >= 0) & (found <= 1)).all():
            raise FitError(f"{self.name} gave no probability for some test samples")
        return found


def _input(values: Floats, scaler: Any) -> Floats:
    """A copy, since other pipelines share the values and an estimator may overwrite them."""
    return scaler.transform(values) if scaler else np.array(values, order="C")


@contextmanager
def _failing_the_fit(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        reason = str(error).strip().partition("\n")[0][:300]
        raise FitError(f"{name} raised {type(error).__name__}: {reason}") from error


def _is_withheld(name: str) -> bool:
    return bool(_WITHHELD.fullmatch(name.lower()))


def _is_size(value: Any) -> bool:
    return all(
        isinstance(each, int) for each in (value if isinstance(value, list | tuple) else [value])
    )


def _is_plain(value: Any) -> bool:
    if isinstance(value, list):
        return all(map(_is_plain, value))
    if isinstance(value, str):
        return bool(_WORD.fullmatch(value))
    return (
        value is None
        or isinstance(value, int)
        or (isinstance(value, float) and math.isfinite(value))
    )
