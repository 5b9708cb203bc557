"""Finding one's way in a grid of scenarios: what to show, and what to hold fixed or average."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np

from seqplan_service.findings.asked import advice_of, leading_metric
from seqplan_service.findings.axes import ANY, Axis, Level, level_in, study_axes
from seqplan_service.tables.memoize import memoized
from seqplan_service.tables.parts import controls_of, kind_of
from seqplan_service.tables.source import JobResults
from seqplan_service.tables.summary import summarise
from seqplan_workers.arrays import Array, Indices
from seqplan_workers.models.base import DESIGN_AXES, Kind
from seqplan_workers.study import Study


@dataclass(frozen=True)
class Grid:
    """The scenarios that have results, without the controls of a dataset."""

    study: Study
    included: Array  # by scenario
    axes: dict[str, Axis]
    focus: int  # the scenario that the answer is about
    chosen: Mapping[str, int] = field(default_factory=dict)  # levels that a reader asked to see

    @property
    def conditions(self) -> list[Axis]:
        """The axes that describe the world, where samples and reads describe the design."""
        return [axis for name, axis in self.axes.items() if name not in DESIGN_AXES]

    @property
    def averages(self) -> bool:
        """Whether the study is a benchmark over many conditions, where no single one is typical."""
        return len(self.conditions) > 1 and "reads" not in self.axes and not self.study.datasets

    @property
    def kind(self) -> Kind:
        return kind_of(self.study.scenarios[self.focus])

    @property
    def is_from_pilot(self) -> bool:
        return self.kind == "forecast" and bool(self.study.datasets)

    def averaged(self) -> list[str]:
        """The axes that the answer averages over."""
        names = [axis.name for axis in self.conditions] if self.averages else []
        return [name for name in names if name not in self.chosen]

    def held_level(self, axis: Axis) -> int:
        level = int(axis.level_of[self.focus])
        return self.chosen.get(axis.name, axis.preferred[0]) if level == ANY else level

    def where(self, levels: Mapping[str, int] | None = None, free: Collection[str] = ()) -> Indices:
        """The scenarios at these levels, at any level of the free axes, and else at the focus."""
        mask, levels = self.included.copy(), levels or {}
        for name, axis in self.axes.items():
            if name in levels or name not in free:
                level = levels.get(name, self.held_level(axis))
                mask &= (axis.level_of == level) | (axis.level_of == ANY)
        return np.flatnonzero(mask)

    def in_view(self) -> Indices:
        """The focus, with the scenarios that it is averaged with."""
        return self.where(free=self.averaged()) if self.averaged() else np.array([self.focus])

    def held(self, varied: Collection[str] = ()) -> list[Level]:
        """The levels of the other axes."""
        others = [axis for name, axis in self.axes.items() if name not in varied]
        return [axis.levels[self.held_level(axis)] for axis in others]

    def setting(self) -> list[Level]:
        """What the answer holds fixed, with the size and depth even if they never vary."""
        scenario, held = self.study.scenarios[self.focus], self.held(self.averaged())
        if "samples" not in self.axes:
            held.insert(0, level_in(self.study, scenario, "samples"))
        depths = {each.fields.get("reads") for each in self.study.scenarios}
        if len(depths) == 1 and all(depths):
            held.insert(1, level_in(self.study, scenario, "reads"))
        return held


@memoized
def grid_of(results: JobResults) -> Grid | None:
    """Return None until some scenario has a value of the leading metric."""
    study = results.study
    ready = summarise(results, leading_metric(results)).count.sum(axis=1) > 0
    is_control = np.array([bool(controls_of(scenario)) for scenario in study.scenarios])
    included = ready & ~is_control if (ready & ~is_control).any() else ready
    if not included.any():
        return None
    axes = study_axes(study, included)
    advice = advice_of(results)
    design = advice and advice.shown
    focus = design.scenario if design and included[design.scenario] else _usual(axes, included)
    return Grid(study, included, {axis.name: axis for axis in axes}, focus)


def _usual(axes: list[Axis], included: Array) -> int:
    """The largest and deepest design, at the model's default or middle conditions."""
    by_weight = sorted(axes, key=lambda axis: axis.name in DESIGN_AXES)
    return nearest_scenario(included, [(axis, axis.preferred) for axis in by_weight])


def nearest_scenario(included: Array, wishes: Iterable[tuple[Axis, list[int]]]) -> int:
    """Take of each axis in turn the first wished level that the earlier axes leave possible."""
    left = included
    for axis, levels in wishes:
        narrowed = (left & np.isin(axis.level_of, (level, ANY)) for level in levels)
        left = next(mask for mask in narrowed if mask.any())
    return int(left.argmax())
