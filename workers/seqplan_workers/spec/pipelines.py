"""From a spec's `analysis` section to its distinct pipelines."""

from collections import Counter
from collections.abc import Hashable
from typing import Any

from seqplan_workers.checking import checked
from seqplan_workers.engine.pipeline import PARTS, PipelineSettings
from seqplan_workers.selections.gene_list import GeneList
from seqplan_workers.settings import Part
from seqplan_workers.spec.axes import Block, combinations, in_block, with_verbatim
from seqplan_workers.spec.limits import MOST_PIPELINES
from seqplan_workers.study import Pipeline, Written
from seqplan_workers.transforms.identity import Identity


def distinct_pipelines(blocks: list[Block]) -> list[PipelineSettings]:
    """Multiply out the axes, keeping the first of the combinations that mean the same."""
    distinct: dict[Hashable, PipelineSettings] = {}
    for number, written in combinations(
        list(map(_marked, blocks)), "analysis", MOST_PIPELINES, "pipelines"
    ):
        with in_block("analysis", number):
            pipeline = _settled(checked(PipelineSettings, written, "analysis"))
        distinct.setdefault(tuple(_with_effect(pipeline).values()), pipeline)
    return list(distinct.values())


def _marked(block: Block) -> Block:
    """Mark the settings of parts that are not axes."""

    def marked(written: Any, verbatim: set[str]) -> Any:
        if isinstance(written, list):
            return [marked(each, verbatim) for each in written]
        return with_verbatim(written, verbatim) if isinstance(written, dict) else written

    return block | {
        step: marked(block[step], {name for part in parts.values() for name in part.verbatim})
        for step, parts in PARTS.items()
        if step in block
    }


def _settled(pipeline: PipelineSettings) -> PipelineSettings:
    """Let a part overrule the fields that it decides."""
    decided: dict[str, Any] = {}
    if pipeline.classifier.needs_whole_counts:
        decided["transform"] = Identity()
    if pipeline.classifier.needs_tuning:
        decided["tuning"] = "cv"
    if isinstance(pipeline.selection, GeneList):
        decided["features"] = len(pipeline.selection.genes)
    return pipeline.model_copy(update=decided)


def as_pipelines(pipelines: list[PipelineSettings]) -> list[Pipeline]:
    return [
        Pipeline(
            fields={name: _shown(value) for name, value in _with_effect(pipeline).items()},
            settings=pipeline.model_dump(
                mode="json", exclude=None if pipeline.selection.takes_features else {"features"}
            ),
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


def _given_settings(part: Part, besides: str = "") -> str:
    given = part.flat(only_given=True)
    words = [f"{name}={_plain(value)}" for name, value in given.items() if value != besides]
    return f"({', '.join(words)})" if words else ""


def _plain(value: Any) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)


def _titles(pipelines: list[PipelineSettings]) -> list[str]:
    """Name each pipeline by its classifier and by whatever else differs within the study."""
    described = [_phrases(pipeline, pipelines) for pipeline in pipelines]
    varying = [
        name
        for name in described[0]
        if name == "classifier" or len({phrases[name] for phrases in described} - {""}) > 1
    ]
    titles, seen = [], Counter[str]()
    for phrases in described:
        title = ", ".join(filter(None, (phrases[name] for name in varying)))
        seen[title] += 1  # long lists of genes can begin alike
        titles.append(f"{title} ({seen[title]})" if seen[title] > 1 else title)
    return titles


def _phrases(pipeline: PipelineSettings, study: list[PipelineSettings]) -> dict[str, str]:
    def title(field: str) -> str:
        part = getattr(pipeline, field)
        others = (getattr(other, field) for other in study)
        if all(other == part for other in others if other.own_title == part.own_title):
            return part.own_title
        return f"{part.own_title} {_given_settings(part, besides=part.own_title)}".strip()

    tuned = pipeline.tuning == "cv"
    return {
        "classifier": title("classifier"),
        "transform": "" if pipeline.classifier.needs_whole_counts else title("transform"),
        "selection": title("selection"),
        "features": f"{pipeline.features} genes" if pipeline.selection.takes_features else "",
        "tuning": "tuned" if tuned else "untuned",
        "folds": f"{pipeline.folds} folds" if tuned else "",
        "class_weight": "balanced" if pipeline.balanced else "unweighted",
    }
