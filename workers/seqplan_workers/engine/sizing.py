"""How much memory a study asks of one worker. Models, transforms and classifiers each declare."""

from seqplan_workers.arrays import FLOAT_BYTES
from seqplan_workers.engine.features import form_of
from seqplan_workers.engine.pipeline import PipelineSettings
from seqplan_workers.models import MODELS
from seqplan_workers.models.base import Shape
from seqplan_workers.study import Study

IDLE_WORKER = 400_000_000  # the libraries, the kernels, and what is shared or drawn in pieces
_ANSWER_BYTES = 20  # for one test sample and one class under one pipeline
_MOMENT_COPIES = 12  # of class × gene, over the training samples and their folds


def memory_needed(study: Study) -> int:
    """Estimate the peak, in bytes, over the study's scenarios."""
    pipelines = [PipelineSettings.model_validate(pipeline.settings) for pipeline in study.pipelines]
    cells = {name: facts.genes * len(facts.samples) for name, facts in study.datasets.items()}
    kinds = {
        (each.settings["model"], cells.get(each.settings.get("dataset", ""), 0), each.shape)
        for each in study.scenarios
    }
    peak = max(
        max(
            MODELS[model].preparing_bytes(shape, dataset_cells),
            MODELS[model].drawn_bytes(shape, dataset_cells) + _analysing_bytes(shape, pipelines),
        )
        for model, dataset_cells, shape in kinds
    )
    return IDLE_WORKER + FLOAT_BYTES * sum(cells.values()) + peak


def _analysing_bytes(shape: Shape, pipelines: list[PipelineSettings]) -> int:
    """Every fit is kept until the test samples have been through it. They are made in turn."""
    samples = sum(shape.training)
    column = FLOAT_BYTES * samples
    matrix = column * shape.genes
    shared: dict[object, int] = {}
    fits = working = 0
    for each in pipelines:
        classifier, selects = each.classifier, each.selection.takes_features
        genes = min(each.features, shape.genes) if selects else shape.genes
        if classifier.needs_whole_counts:
            genes = shape.genes
            shared["corrected for depth", selects] = matrix * selects
        if each.transform.needs_whole_counts:
            shared[each.transform] = matrix
        shared[each.transform, each.selection, genes, form_of(classifier)] = column * genes
        fits += classifier.kept_bytes(samples, genes, shape.classes)
        fits += _ANSWER_BYTES * sum(shape.test) * shape.classes
        copies = column * genes * (2 if each.tuning == "cv" else 1)  # as picked, and of a fold
        fitting = copies + classifier.working_bytes(samples, genes, shape.classes)
        working = max(working, fitting, matrix * each.transform.working_copies)
    return (
        sum(shared.values())
        + fits
        + working
        + _MOMENT_COPIES * FLOAT_BYTES * shape.classes * shape.genes
    )
