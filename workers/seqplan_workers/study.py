"""A study: a spec with its axes multiplied out.

It is plain data, stored with the job as JSON, so that results open whatever later becomes of the
models, the defaults or the dataset.
"""

from functools import cached_property
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel

from seqplan_workers.arrays import Array
from seqplan_workers.classifiers.threshold import Targets
from seqplan_workers.dataset import DatasetFacts
from seqplan_workers.evaluation import Evaluation
from seqplan_workers.models.base import Shape

Written = str | int | float | bool | None

_FEWEST_SUPPORTING = 50


class Scenario(BaseModel, frozen=True):
    """One setting of a data model. Its id is its position in the study."""

    fields: dict[str, Written]  # every `data` field as written; None where it has no effect
    settings: dict[str, Any]  # for `models.build_model`
    shape: Shape
    family: int  # scenarios of one family share draws and inputs: bundle them together
    is_supporting: bool = False  # the answer rests on another, so this may have fewer replicates


class Pipeline(BaseModel, frozen=True):
    """One transform, selection and classifier. Its id is its position in the study."""

    fields: dict[str, Written]  # every `analysis` field as written; None where it has no effect
    settings: dict[str, Any]  # for `engine.pipeline.PipelineSettings.model_validate`
    title: str  # short and unique in the study, such as "SVM, t-test"


class Skipped(BaseModel, frozen=True):
    """A pipeline that cannot run on some scenarios."""

    pipeline: int
    scenarios: list[int]
    reason: str


class Study(BaseModel, frozen=True):
    """Scenarios × pipelines × replicates."""

    spec: dict[str, Any]  # with the seed and study-wide defaults filled in: it reruns the study
    name: str
    seed: int
    replicates: int
    precision: float | None
    supporting_share: float | None = None
    keep_counts: int | Literal["all"] | None  # None: the first replicate, within 100 MB
    evaluation: Evaluation
    metrics: list[str]
    scenarios: list[Scenario]
    pipelines: list[Pipeline]
    skipped: list[Skipped]
    datasets: dict[str, DatasetFacts]  # by id
    tracked_features: int  # how many chosen genes a replicate records; 0 without a dataset
    predicted_replicates: int = 0  # how many of the first keep each held-out sample's prediction
    confusion_size: int = 0  # how many classes its confusion counts have room for, if it keeps any
    targets: Targets | None = None  # what every fit's threshold aims for; set to confirm advice

    @cached_property
    def classes(self) -> int:
        """The most that any scenario has."""
        return max(scenario.shape.classes for scenario in self.scenarios)

    def class_names(self, scenario: Scenario) -> tuple[str, ...]:
        """A dataset's own, or else their numbers."""
        if facts := self.datasets.get(scenario.settings.get("dataset", "")):
            return facts.classes
        return tuple(f"class {number}" for number in range(scenario.shape.classes))

    @property
    def predicted_shape(self) -> tuple[int, ...]:
        """That of one fit's stored predictions. Of two classes, only class 1's are stored."""
        return (self.predicted_samples, *[self.classes] * (self.classes > 2))

    @property
    def predicted_samples(self) -> int:
        """The room that a replicate's predictions have: that of the largest dataset."""
        sizes = (len(facts.samples) for facts in self.datasets.values())
        return max(sizes) if self.predicted_replicates else 0

    @property
    def replicates_by_scenario(self) -> Array:
        """How many each gets, unless `precision` stops it sooner."""
        fewer = max(round(self.replicates * (self.supporting_share or 1)), _FEWEST_SUPPORTING)
        is_supporting = [scenario.is_supporting for scenario in self.scenarios]
        return np.where(is_supporting, min(fewer, self.replicates), self.replicates)

    @cached_property
    def active(self) -> Array:
        """Scenario × pipeline: whether the pair runs."""
        active = np.ones((len(self.scenarios), len(self.pipelines)), dtype=bool)
        for skipped in self.skipped:
            active[skipped.scenarios, skipped.pipeline] = False
        return active
