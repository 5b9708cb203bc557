"""Making a job's model: choosing the pipeline, fitting it, and saying what to expect of it."""

from dataclasses import replace
from importlib.metadata import version
from typing import Any

from seqplan_service.catalogue.job_view import TrainingSource
from seqplan_service.cautions import Caution
from seqplan_service.classifying.threshold import threshold_cautions, threshold_of
from seqplan_service.classifying.types import ModelSummary
from seqplan_service.datasets.refusal import refusal
from seqplan_service.datasets.stored import StoredDataset
from seqplan_service.errors import ConflictError
from seqplan_service.findings.comparison import lead_of
from seqplan_service.findings.evaluation import headline_of
from seqplan_service.findings.leaderboard import Leaderboard, leaderboard_of
from seqplan_service.findings.reading import findings_of
from seqplan_service.store.storage import open_storage
from seqplan_service.tables.memoize import memoized
from seqplan_service.tables.parts import model_of
from seqplan_service.tables.source import JobResults
from seqplan_workers.dataset import Dataset
from seqplan_workers.errors import FitError
from seqplan_workers.models.resample.cohort import CohortModel
from seqplan_workers.trained.fitting import WholeFit
from seqplan_workers.trained.model_file import ExpectedScore, ModelFile, Origin
from seqplan_workers.trained.request import ModelRequest

_LEADING_GENES = 10


def model_of_job(results: JobResults, source: TrainingSource, request: ModelRequest) -> ModelFile:
    board, _ = _evaluation(results)
    if request.pipeline not in (None, *board.order):
        numbers = ", ".join(map(str, sorted(board.order)[:100]))
        raise refusal("pipeline", f"must be one that has results: {numbers}")
    model = _fitted(results, source, request.pipeline)
    threshold = threshold_of(results, board.grid.focus, model["origin"].pipeline, request)
    return ModelFile(**model, threshold=threshold)


def summary_of(results: JobResults, model: ModelFile, request: ModelRequest) -> ModelSummary:
    board, _ = _evaluation(results)
    is_leader = model.origin.pipeline == board.leader
    return ModelSummary(
        model=model.facts,
        genes=len(model.genes),
        leading_genes=model.genes[:_LEADING_GENES],
        has_weights=model.weights is not None,
        passed_over=None if is_leader else results.study.pipelines[board.leader].title,
        was_asked_for=request.pipeline is not None,
        cautions=[Caution(code="needs_job")] * (model.weights is None) + threshold_cautions(model),
    )


def refitted(results: JobResults, source: TrainingSource, model: ModelFile) -> WholeFit:
    """Make again the fit of a model that has no weights."""
    _, samples = _evaluation(results)
    dataset = _dataset(source, samples)
    if model.origin.pipeline < len(results.study.pipelines):
        fit = _fit(results, dataset, samples, model.origin.pipeline)
        if (fit.genes, list(dataset.facts.classes)) == (model.normalisation.genes, model.classes):
            return fit
    raise refusal("model", f"the file does not belong to the job {results.job_id}, which it names")


def _evaluation(results: JobResults) -> tuple[Leaderboard, CohortModel]:
    """The comparison of the pipelines, and the samples that it used."""
    board = leaderboard_of(results)
    samples = (
        board and len(board.scenarios) == 1 and model_of(results.study.scenarios[board.grid.focus])
    )
    if not (board and isinstance(samples, CohortModel) and samples.tests_whole_dataset):
        raise ConflictError(
            "A model comes from a job that has compared pipelines on all the samples of one "
            "dataset, with their own labels and reads. This job has no such results."
        )
    return board, samples


@memoized
def _fitted(results: JobResults, source: TrainingSource, asked: int | None) -> dict[str, Any]:
    """All of the model but its threshold."""
    board, samples = _evaluation(results)
    dataset = _dataset(source, samples)
    lead = lead_of(board)
    choices = [board.leader, *(lead.close if lead else [])] if asked is None else [asked]
    # Among those that the samples cannot tell apart, one that can be taken away is worth more.
    fits = ((place, _fit(results, dataset, samples, place)) for place in choices)
    first = next(fits)
    place, fit = (
        first if first[1].has_weights else next((f for f in fits if f[1].has_weights), first)
    )
    pipeline = results.study.pipelines[place]
    return fit.by_gene() | {
        "name": results.study.name,
        "classes": dataset.facts.classes,
        "training_samples": fit.sizes.tolist(),
        "priors": fit.priors.tolist(),
        "estimate": _estimate(results, board, place),
        "origin": Origin(
            job=results.job_id,
            pipeline=place,
            title=pipeline.title,
            settings=pipeline.settings,
            tuned=fit.tuned,
            seqplan=version("seqplan"),
        ),
    }


def _dataset(source: TrainingSource, samples: CohortModel) -> Dataset:
    storage = open_storage(source.results.settings)
    return StoredDataset(storage, dict(source.datasets)[samples.dataset]).upload().dataset()


def _fit(results: JobResults, dataset: Dataset, samples: CohortModel, pipeline: int) -> WholeFit:
    chosen = results.study.pipelines[pipeline]
    try:
        return WholeFit(dataset, samples, chosen.settings, results.study.seed)
    except FitError as failure:
        message = (
            f"“{chosen.title}” cannot be fitted to all the samples: {failure}. Choose another."
        )
        raise refusal("pipeline", message, "pipeline") from None


def _estimate(results: JobResults, board: Leaderboard, pipeline: int) -> ExpectedScore:
    """Whichever pipeline is taken, it was chosen with all the others' scores in view."""
    others = [place for place in (board.leader, *board.rivals) if place != pipeline]
    headline = headline_of(results, replace(board, order=[pipeline, *others], rivals=others))
    signal = findings_of(results).signal
    return ExpectedScore(
        metric=board.metric,
        value=headline.mean,
        chance_p=signal.p if signal else None,
        **headline.model_dump(exclude={"mean"}),
    )
