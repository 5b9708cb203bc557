"""The settings that vary between a study's scenarios."""

from dataclasses import dataclass, replace

import numpy as np

from seqplan_service.tables.parts import model_of
from seqplan_service.words import field_title, label, short_number
from seqplan_workers.arrays import Array
from seqplan_workers.models.base import DESIGN_AXES, DataModel
from seqplan_workers.quantities import parse_reads
from seqplan_workers.study import Scenario, Study

ANY = -1  # the level of a scenario on which the setting has no effect


@dataclass(frozen=True)
class Level:
    tick: str  # such as "60"
    phrase: str  # such as "60 samples"
    number: float | None = None  # its place on a numeric scale
    is_named: bool = False  # a depth that stands for a technology, such as SAGE


@dataclass(frozen=True)
class Axis:
    name: str
    title: str
    levels: list[Level]  # rising, where they are numbers
    level_of: Array  # by scenario
    preferred: list[int]  # the levels to hold it at, best first
    followers: tuple[str, ...] = ()  # the titles of settings that vary along with it

    @property
    def numeric(self) -> list[int]:
        return [place for place, level in enumerate(self.levels) if level.number is not None]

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


def axis_title(study: Study, name: str) -> str:
    if name == "samples" and splits_a_dataset(study):
        return "training samples"
    return "reads per sample" if name == "reads" else field_title(name)


def level_in(study: Study, scenario: Scenario, name: str) -> Level:
    written = scenario.fields.get(name)
    if name == "samples":
        return _size(study, scenario)
    if name == "reads":
        return _depth(study, scenario)
    if isinstance(written, bool) or written is None:
        tick = "yes" if written else "no"
        return Level(tick, ("" if written else "no ") + field_title(name))
    if isinstance(written, str):
        return Level(label(written, 24), f"the {label(written, 24)} {field_title(name)}")
    tick = f"{100 * written:g}%" if name.endswith(("_fraction", "_share")) else f"{written:,g}"
    is_count = isinstance(written, int) and name.endswith("s")
    phrase = f"{tick} {field_title(name)}" if is_count else f"{field_title(name)} {tick}"
    return Level(tick, phrase, float(written))


def _size(study: Study, scenario: Scenario) -> Level:
    written = scenario.fields.get("samples")
    if isinstance(written, int) and not splits_a_dataset(study):
        return Level(f"{written:,}", f"{written:,} samples", written)
    size = sum(scenario.shape.training)
    return Level(f"{size:,}", f"{size:,} {axis_title(study, 'samples')}", size)


def _depth(study: Study, scenario: Scenario) -> Level:
    written, reads = scenario.fields.get("reads"), scenario.shape.reads
    if not scenario.shape.counts:
        return Level("latent", "latent expression", is_named=True)
    if written == "sage":
        return Level("SAGE", "SAGE tags", reads, is_named=True)
    if written is None or reads is None:
        words = "full depth" if study.datasets else "the model’s own depth"
        return Level("full" if study.datasets else "own", words, reads)
    tick = written.replace("-", "–") if isinstance(written, str) else short_number(written)
    if "–" in tick and (ends := parse_reads(written))[1] <= 1.02 * ends[0]:
        tick = short_number(ends[0])  # a range as narrow as 25M–25.05M reads better as 25M
    return Level(tick, f"{tick} reads", reads)


def _axis(study: Study, name: str, models: dict[int, DataModel | None]) -> Axis:
    members: dict[str, list[int]] = {}
    levels: dict[str, Level] = {}
    usual = None
    for place, model in models.items():
        scenario = study.scenarios[place]
        if scenario.fields.get(name) is None and _has_no_effect(name, scenario, model):
            continue
        level = level_in(study, scenario, name)
        key = level.tick if name == "samples" else repr(scenario.fields.get(name))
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
    return Axis(name, axis_title(study, name), [levels[key] for key in keys], level_of, preferred)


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
        along = "" if other == ANY else f", {follower.levels[other].phrase}"
        levels.append(replace(level, phrase=level.phrase + along))
    return replace(leader, levels=levels, followers=(*leader.followers, follower.title))
