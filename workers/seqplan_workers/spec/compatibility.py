"""Which pipelines can run on which scenarios."""

from collections.abc import Callable

from seqplan_workers.engine.pipeline import PipelineSettings
from seqplan_workers.errors import Problem, SpecError
from seqplan_workers.evaluation import ClassSizes
from seqplan_workers.models.base import Shape
from seqplan_workers.selections.gene_list import GeneList
from seqplan_workers.study import Skipped, Study

FEWEST_PER_CLASS = 2  # a class's variance needs two


def skipped_pairs(shapes: list[Shape], pipelines: list[PipelineSettings]) -> list[Skipped]:
    """List the impossible pairs; refuse a study with too few samples, or with nothing left."""
    for shape in shapes:
        _check_class_sizes(shape)
    skipped: dict[tuple[int, Problem], list[int]] = {}
    for place, pipeline in enumerate(pipelines):
        for scenario, shape in enumerate(shapes):
            if obstacle := _obstacle(shape, pipeline):
                skipped.setdefault((place, obstacle), []).append(scenario)
            else:
                _check_enough_to_fit(shape, pipeline)
    if sum(map(len, skipped.values())) == len(shapes) * len(pipelines):
        raise SpecError(*list(dict.fromkeys(obstacle for _, obstacle in skipped))[:20])
    return [
        Skipped(pipeline=place, scenarios=scenarios, reason=str(obstacle))
        for (place, obstacle), scenarios in skipped.items()
    ]


def check_gene_lists(study: Study, gene_names_of: Callable[[str], list[str]]) -> None:
    """Refuse a list with a gene that some scenario lacks: without it, it is another panel."""
    selections = (PipelineSettings.model_validate(p.settings).selection for p in study.pipelines)
    lists = dict.fromkeys(each for each in selections if isinstance(each, GeneList))
    if lists and not all(scenario.settings.get("dataset") for scenario in study.scenarios):
        message = "a list needs a dataset, since simulated genes have no names"
        raise SpecError(Problem("analysis.selection", message))
    for gene_names in map(gene_names_of, study.datasets if lists else ()):
        for genes in lists:
            genes.places_in(gene_names)


def _obstacle(shape: Shape, pipeline: PipelineSettings) -> Problem | None:
    if not shape.counts and (field := pipeline.step_that_needs_counts):
        fix = f"choose another {field}, or give data.reads a depth"
        name = getattr(pipeline, field).name
        return Problem(f"analysis.{field}", f"{name} needs counts, not latent expression; {fix}")
    if shape.classes > 2 and (setting := pipeline.classifier.two_class_setting):
        message = f"needs two classes, and there are {shape.classes}; remove it"
        return Problem(f"analysis.classifier.{setting}", message)
    selection, features = pipeline.selection, pipeline.features
    if selection.needs_markers and not shape.markers:
        message = f"{selection.name} needs known markers, and this data has none; use t-test"
        return Problem("analysis.selection", message)
    available, kind = (
        (shape.markers, "markers") if selection.needs_markers else (shape.genes, "genes")
    )
    if selection.takes_features and available is not None and features > available:
        message = f"must be at most {available:,}, the number of {kind}; got {features:,}"
        return Problem("analysis.features", message)
    return None


def _check_class_sizes(shape: Shape) -> None:
    if min(shape.training) < FEWEST_PER_CLASS:
        message = (
            f"leaves {_in_each(shape.training, 'training')}, and each needs at least "
            f"{FEWEST_PER_CLASS}; raise samples"
        )
        raise SpecError(Problem("data.samples", message))
    if min(shape.test) < 1:
        message = (
            f"leaves {_in_each(shape.test, 'test')}, and each needs at least 1; raise "
            "test_samples, holdout or data.samples"
        )
        raise SpecError(Problem("evaluation", message))


def _in_each(sizes: ClassSizes, kind: str) -> str:
    listed = f"{', '.join(map(str, sizes[:-1]))} and {sizes[-1]}"
    return f"{listed} {kind} samples in the {'two' if len(sizes) == 2 else len(sizes)} classes"


def _check_enough_to_fit(shape: Shape, pipeline: PipelineSettings) -> None:
    needed, given = pipeline.classifier.fewest_samples(), sum(shape.training)
    if given < needed:
        message = (
            f"gives {given} training samples, and {pipeline.classifier.name} needs at least "
            f"{needed} with these settings; raise samples, or change analysis.classifier"
        )
        raise SpecError(Problem("data.samples", message))
