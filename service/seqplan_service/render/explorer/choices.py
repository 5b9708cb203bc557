"""Looking elsewhere in a job than the answer does: at another metric, scenario or pipeline."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace

from seqplan_service.findings.asked import leading_metric
from seqplan_service.findings.axes import Axis
from seqplan_service.findings.grid import Grid, nearest_scenario
from seqplan_service.render.levels import tick_of
from seqplan_service.tables.source import JobResults
from seqplan_workers.metrics import metric_of
from seqplan_workers.metrics.base import Metric
from seqplan_workers.study import Pipeline, Study


@dataclass(frozen=True)
class Choices:
    metric: str
    grid: Grid  # with its focus on the chosen scenario
    settings: dict[str, str]  # that the pipelines must have
    pipelines: list[int]

    @property
    def measure(self) -> Metric:
        return metric_of(self.metric, self.grid.study.classes)


def choices_from(results: JobResults, grid: Grid, asked: Mapping[str, str]) -> Choices:
    """What is not asked for, or has no results, stays as in the answer."""
    study, metric = results.study, asked.get("metric", "")
    settings = {
        name: asked[name]
        for name, values in pipeline_settings(study).items()
        if asked.get(name) in values
    }
    pipelines = [
        place
        for place, pipeline in enumerate(study.pipelines)
        if all(_setting(pipeline, name) == value for name, value in settings.items())
    ]
    metric = metric if metric in study.metrics else leading_metric(results)
    return Choices(metric, _moved(grid, asked), settings, pipelines)


def level_names(axis: Axis) -> list[str]:
    """Links hold these, since a level's position changes while results arrive."""
    seen, names = Counter[str](), []
    for level in axis.levels:
        seen[tick_of(level)] += 1
        names.append(tick_of(level) + f" ({seen[tick_of(level)]})" * (seen[tick_of(level)] > 1))
    return names


def pipeline_settings(study: Study) -> dict[str, list[str]]:
    """The values of each setting in which the pipelines differ."""
    found = {
        name: list(dict.fromkeys(filter(None, (_setting(each, name) for each in study.pipelines))))
        for name in study.pipelines[0].fields
    }
    return {name: values for name, values in found.items() if len(values) > 1}


def _setting(pipeline: Pipeline, name: str) -> str | None:
    if (value := pipeline.fields.get(name)) is not None:
        return str(value)
    return "all" if name == "features" else None


def _moved(grid: Grid, asked: Mapping[str, str]) -> Grid:
    """A grid need not hold every combination. Then the later choice wins."""
    chosen = {
        name: level_names(axis).index(asked[name])
        for name in reversed(list(asked))
        if (axis := grid.axes.get(name)) and asked[name] in level_names(axis)
    }
    if not chosen:
        return grid
    axes = [grid.axes[name] for name in {**chosen, **grid.axes}]
    wishes = [(a, [chosen.get(a.name, grid.held_level(a)), *a.preferred]) for a in axes]
    return replace(grid, focus=nearest_scenario(grid.included, wishes), chosen=chosen)
