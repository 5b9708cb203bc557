"""How much memory a study asks of one worker."""

from seqplan_workers.engine.pipeline import PipelineSettings
from seqplan_workers.models.base import Shape
from seqplan_workers.spec.study import Study

_FLOAT = 8
IDLE_WORKER = 300_000_000  # the libraries, the kernels and a piece of test samples
_WORKING_COPIES = 3  # of a matrix: as drawn, as arranged, and a step's scratch space


def memory_needed(study: Study) -> int:
    """Estimate the peak, in bytes, over the study's scenarios."""
    pipelines = [PipelineSettings.model_validate(pipeline.settings) for pipeline in study.pipelines]
    datasets = sum(facts.genes * len(facts.samples) for facts in study.datasets.values())
    shapes = {scenario.shape for scenario in study.scenarios}
    return IDLE_WORKER + _FLOAT * (datasets + max(_values(shape, pipelines) for shape in shapes))


def _values(shape: Shape, pipelines: list[PipelineSettings]) -> int:
    samples = sum(shape.training)
    transforms = {each.transform for each in pipelines if each.transform.needs_whole_counts}
    widths = {
        (
            each.transform,
            each.selection,
            min(each.features, shape.genes) if each.selection.takes_features else shape.genes,
        )
        for each in pipelines
    }
    columns = shape.genes * (_WORKING_COPIES + len(transforms)) + 2 * sum(w for *_, w in widths)
    pairwise = samples * samples  # a kernel or Gram matrix
    return samples * columns + pairwise + sum(shape.test) * len(pipelines)
