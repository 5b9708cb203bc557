"""A study's layout, for a client that draws or filters its tables."""

from pydantic import BaseModel

from seqplan_workers.study import Skipped, Study, Written


class ScenarioOutline(BaseModel):
    id: int
    fields: dict[str, Written]
    training_samples: int
    mean_reads: float | None


class PipelineOutline(BaseModel):
    id: int
    title: str
    fields: dict[str, Written]


class StudyOutline(BaseModel):
    """`axes` holds the values of each field that varies."""

    scenarios: list[ScenarioOutline]
    pipelines: list[PipelineOutline]
    skipped: list[Skipped]
    axes: dict[str, list[Written]]
    metrics: list[str]
    datasets: list[str]


def outline(study: Study) -> StudyOutline:
    return StudyOutline(
        scenarios=[
            ScenarioOutline(
                id=number,
                fields=scenario.fields,
                training_samples=sum(scenario.shape.training),
                mean_reads=scenario.shape.reads,
            )
            for number, scenario in enumerate(study.scenarios)
        ],
        pipelines=[
            PipelineOutline(id=number, title=pipeline.title, fields=pipeline.fields)
            for number, pipeline in enumerate(study.pipelines)
        ],
        skipped=study.skipped,
        axes=_axes([scenario.fields for scenario in study.scenarios])
        | _axes([pipeline.fields for pipeline in study.pipelines]),
        metrics=study.metrics,
        datasets=list(study.datasets),
    )


def _axes(rows: list[dict[str, Written]]) -> dict[str, list[Written]]:
    names = dict.fromkeys(name for row in rows for name in row)
    values = {name: list(dict.fromkeys(row.get(name) for row in rows)) for name in names}
    return {name: distinct for name, distinct in values.items() if len(distinct) > 1}
