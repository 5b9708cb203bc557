"""The settings that vary between a study's scenarios."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from seqplan_service.tables.parts import model_of
from seqplan_workers.arrays import Array
from seqplan_workers.models.base import DESIGN_AXES, DataModel
from seqplan_workers.study import Scenario, Study, Written

ANY = -1  # the level of a scenario on which the setting has no effect
# What a size or a depth stands for: a split's training samples, no sequencing at all, SAGE tags,
# a dataset's full depth, or a model's own.
Sense = Literal["training", "latent", "sage", "full", "own"]


@dataclass(frozen=True)
class Level:
    """One value of a setting."""

    name: str  # the setting's
    written: Written  # as in the spec
    number: float | None = None  # its place on a numeric scale
    sense: Sense | None = None
    along: tuple["Level", ...] = ()  # of the settings that vary along with it

    @property
    def is_named(self) -> bool:
        """Whether it is a depth that stands for a technology, such as SAGE."""
        return self.sense in ("latent", "sage")


@dataclass(frozen=True)
class Axis:
    name: str
    levels: list[Level]  # rising, where they are numbers
    level_of: Array  # by scenario
    preferred: list[int]  # the levels to hold it at, best first
    followers: tuple["Axis", ...] = ()  # the settings that vary along with it

    @property
    def numeric(self) -> list[int]:
        return [place for place, level in enumerate(self.levels) if level.number is not None]

    def levels_at(self, scenario: int) -> list[Level]:
        """The scenario's level, or none if the setting has no effect on it."""
        return [] if (place := self.level_of[scenario]) == ANY else [self.levels[place]]

    def spread(self, most: int) -> list[int]:
        """At most that many levels, evenly spread from the first to the last."""
        return sorted(set(np.linspace(0, len(self.levels) - 1, most).round().astype(int).tolist()))


def study_axes(study: Study, included: Array) -> list[Axis]:
    """List the axes of the included scenarios. Settings that vary together are one axis."""
    models = {
        place: model_of(study.scenarios[place]) for place in np.flatnonzero(included).tolist()
    }
    names = dict.fromkeys(name for place in models for name in study.scenarios[place].fields)
    axes = [axis for name in names if len((axis := _axis(study, name, models)).levels) > 1]
    for name in [axis.name for axis in reversed(axes) if axis.name != "samples"]:
        others = [axis for axis in axes if axis.name != name]
        follower = next(axis for axis in axes if axis.name == name)
        if leader := next((axis for axis in others if _determines(axis, follower, included)), None):
            axes = [_merged(axis, follower) if axis is leader else axis for axis in others]
    return axes


def splits_a_dataset(study: Study) -> bool:
    return bool(study.datasets) and study.evaluation.test_samples is None


def level_in(study: Study, scenario: Scenario, name: str) -> Level:
    written = scenario.fields.get(name)
    if name == "samples":
        return _size(study, scenario)
    if name == "reads":
        return _depth(study, scenario)
    if written is None or isinstance(written, bool | str):
        return Level(name, written)
    return Level(name, written, float(written))


def _size(study: Study, scenario: Scenario) -> Level:
    written, training = scenario.fields.get("samples"), sum(scenario.shape.training)
    if splits_a_dataset(study):
        return Level("samples", written, training, "training")
    return Level("samples", written, written if isinstance(written, int) else training)


def _depth(study: Study, scenario: Scenario) -> Level:
    written, reads = scenario.fields.get("reads"), scenario.shape.reads
    if not scenario.shape.counts:
        return Level("reads", written, None, "latent")
    if written == "sage":
        return Level("reads", written, reads, "sage")
    if written is None or reads is None:
        return Level("reads", written, reads, "full" if study.datasets else "own")
    return Level("reads", written, reads)


def _axis(study: Study, name: str, models: dict[int, DataModel | None]) -> Axis:
    members: dict[str, list[int]] = {}
    levels: dict[str, Level] = {}
    usual = None
    for place, model in models.items():
        scenario = study.scenarios[place]
        if scenario.fields.get(name) is None and _has_no_effect(name, scenario, model):
            continue
        level = level_in(study, scenario, name)
        key = repr(level.number if name == "samples" else level.written)
        levels.setdefault(key, level)
        members.setdefault(key, []).append(place)
        usual = key if model and _is_default(name, model) else usual
    keys = sorted(levels, key=lambda key: (levels[key].number is None, levels[key].number or 0))
    level_of = np.full(len(study.scenarios), ANY)
    for position, key in enumerate(keys):
        level_of[members[key]] = position

    def demerit(position: int) -> tuple:
        if name in DESIGN_AXES:
            return (levels[keys[position]].number is None, -position)
        return (keys[position] != usual, abs(position - (len(keys) - 1) / 2))

    preferred = sorted(range(len(keys)), key=demerit)
    return Axis(name, [levels[key] for key in keys], level_of, preferred)


def _has_no_effect(name: str, scenario: Scenario, model: DataModel | None) -> bool:
    """Tell "makes no difference here" from a default that is None, such as full depth."""
    if name in DESIGN_AXES:
        return False
    return name not in scenario.fields or model is None or name in model.without_effect()


def _is_default(name: str, model: DataModel) -> bool:
    field = type(model).model_fields.get(name)
    return field is not None and getattr(model, name) == field.default


def _determines(leader: Axis, follower: Axis, included: Array) -> bool:
    pairs = set(zip(leader.level_of[included], follower.level_of[included], strict=True))
    if follower.name == "reads":  # as under a fixed budget, where each size has its own depth
        return leader.name == "samples" and len(pairs) == len(leader.levels) == len(follower.levels)
    return len(pairs) == len({first for first, _ in pairs})


def _merged(leader: Axis, follower: Axis) -> Axis:
    levels = []
    for position, level in enumerate(leader.levels):
        other = follower.level_of[leader.level_of == position].max()
        along = () if other == ANY else (follower.levels[other],)
        levels.append(replace(level, along=level.along + along))
    return replace(leader, levels=levels, followers=(*leader.followers, follower))
