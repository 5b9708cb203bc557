"""The lists above the charts: the metric, the scenario, and the pipelines' settings."""

from seqplan_service.findings.axes import Axis
from seqplan_service.findings.grid import Grid
from seqplan_service.render.explorer.choices import Choices, level_names, pipeline_settings
from seqplan_service.render.explorer.types import Filter
from seqplan_service.render.levels import axis_title, phrase_of
from seqplan_service.words import capital, field_title, metric_title
from seqplan_workers.models.base import DESIGN_AXES

_TITLES = {"features": "genes used", "selection": "gene selection"}


def filters_of(choices: Choices) -> list[Filter]:
    grid = choices.grid
    metrics = [
        (name, capital(metric_title(name, grid.study.classes))) for name in grid.study.metrics
    ]
    axes = sorted(grid.axes.values(), key=lambda axis: axis.name not in DESIGN_AXES)
    filters = [
        Filter(name="metric", title="Metric", options=metrics, chosen=choices.metric),
        *(_of_axis(grid, axis) for axis in axes),
        *(
            Filter(
                name=name,
                title=capital(_TITLES.get(name, field_title(name))),
                options=[("", "All"), *zip(values, values, strict=True)],
                chosen=choices.settings.get(name, ""),
            )
            for name, values in pipeline_settings(grid.study).items()
        ),
    ]
    return [each for each in filters if len(each.options) > 1]


def _of_axis(grid: Grid, axis: Axis) -> Filter:
    names = level_names(axis)
    texts = [phrase_of(level) for level in axis.levels] if axis.followers else names
    can_average = grid.averages and axis.name not in DESIGN_AXES
    return Filter(
        name=axis.name,
        title=capital(axis_title(axis)),
        options=[("", "Average")] * can_average + list(zip(names, texts, strict=True)),
        chosen="" if axis.name in grid.averaged() else names[grid.held_level(axis)],
    )
