"""From a spec's `analysis` section to its distinct pipelines."""

from collections.abc import Hashable
from typing import Any

from seqplan_workers.engine.pipeline import PipelineSettings
from seqplan_workers.settings import Part
from seqplan_workers.spec.axes import Block, combinations, in_block
from seqplan_workers.spec.checking import checked
from seqplan_workers.spec.limits import MOST_PIPELINES
from seqplan_workers.spec.study import Pipeline, Written
from seqplan_workers.transforms.identity import Identity


def distinct_pipelines(blocks: list[Block]) -> list[PipelineSettings]:
    """Multiply out the axes, keeping the first of the combinations that mean the same."""
    distinct: dict[Hashable, PipelineSettings] = {}
    for number, written in combinations(blocks, "analysis", MOST_PIPELINES, "pipelines"):
        with in_block("analysis", number):
            pipeline = checked(PipelineSettings, written, "analysis")
        if pipeline.classifier.needs_whole_counts:
            pipeline = pipeline.model_copy(update={"transform": Identity()})
        distinct.setdefault(tuple(_with_effect(pipeline).values()), pipeline)
    return list(distinct.values())


def as_pipelines(pipelines: list[PipelineSettings]) -> list[Pipeline]:
    return [
        Pipeline(
            fields={name: _shown(value) for name, value in _with_effect(pipeline).items()},
            settings=pipeline.model_dump(mode="json"),
            title=title,
        )
        for pipeline, title in zip(pipelines, _titles(pipelines), strict=True)
    ]


def _with_effect(pipeline: PipelineSettings) -> dict[str, Any]:
    fields = dict(pipeline)
    if not pipeline.selection.takes_features:
        fields["features"] = None
    if pipeline.tuning == "none":
        fields["folds"] = None
    return fields


def _shown(value: Any) -> Written:
    return value.name + _given_settings(value) if isinstance(value, Part) else value


def _given_settings(part: Part) -> str:
    given = part.model_dump(mode="json", exclude_unset=True)
    words = [f"{name}={_plain(value)}" for name, value in given.items()]
    return f"({', '.join(words)})" if words else ""


def _plain(value: Any) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return "none" if value is None else str(value).lower()


def _titles(pipelines: list[PipelineSettings]) -> list[str]:
    """Name each pipeline by its classifier and by whatever else differs within the study."""
    described = [_phrases(pipeline, pipelines) for pipeline in pipelines]
    varying = [
        name
        for name in described[0]
        if name == "classifier" or len({phrases[name] for phrases in described} - {""}) > 1
    ]
    return [", ".join(filter(None, (phrases[name] for name in varying))) for phrases in described]


def _phrases(pipeline: PipelineSettings, study: list[PipelineSettings]) -> dict[str, str]:
    def title(field: str) -> str:
        part = getattr(pipeline, field)
        namesakes = {
            getattr(other, field) for other in study if getattr(other, field).name == part.name
        }
        return f"{part.title} {_given_settings(part)}".strip() if len(namesakes) > 1 else part.title

    tuned = pipeline.tuning == "cv"
    return {
        "classifier": title("classifier"),
        "transform": "" if pipeline.classifier.needs_whole_counts else title("transform"),
        "selection": title("selection"),
        "features": f"{pipeline.features} genes" if pipeline.selection.takes_features else "",
        "tuning": "tuned" if tuned else "untuned",
        "folds": f"{pipeline.folds} folds" if tuned else "",
        "class_weight": "balanced" if pipeline.class_weight == "balanced" else "unweighted",
    }
