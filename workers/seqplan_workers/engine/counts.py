"""One replicate's count matrix, drawn by the code that the bundles use."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from seqplan_workers.arrays import Array, Indices, Labels
from seqplan_workers.engine.bundle import replicate_key
from seqplan_workers.engine.predicting import PIECE_VALUES
from seqplan_workers.errors import Problem, SpecError
from seqplan_workers.models import build_model
from seqplan_workers.models.base import Draw, Inputs
from seqplan_workers.samples import HeldSamples, Samples
from seqplan_workers.spec.study import Study

# "study" is the `samples` of the spec: the training samples, and those of a holdout.
CountsPart = Literal["study", "training", "test"]
MOST_COUNTS = 250_000_000


@dataclass(frozen=True)
class Counts:
    """Samples × genes: integers, or floats for latent expression and estimated counts."""

    matrix: Array
    labels: Labels
    is_test: Labels
    sample_names: list[str]
    gene_names: list[str]
    markers: Labels | None  # for each gene, whether it is a true marker; None if unknown


def draw_counts(
    study: Study,
    scenario: int,
    replicate: int,
    inputs: Inputs | None = None,
    part: CountsPart = "study",
    genes: Sequence[int] | Indices | None = None,
) -> Counts:
    """Draw exactly the samples that the replicate was analysed on. `genes` are column numbers."""
    inputs = inputs or Inputs()
    model = build_model(study.scenarios[scenario].settings)
    _, draw = next(
        model.draw([model], study.evaluation, replicate_key(study.seed, replicate), inputs)
    )
    if draw.sample_names and draw.gene_ids is not None:
        draw = _with_empty_genes(draw, draw.gene_ids, study.scenarios[scenario].shape.genes)
    columns = _columns(genes, draw.training.genes)
    with_test = part == "test" or (part == "study" and study.evaluation.holdout is not None)
    sides = [False] * (part != "test") + [True] * with_test
    sets = [draw.test if is_test else draw.training for is_test in sides]
    sizes = [len(samples.labels) for samples in sets]
    if sum(sizes) * len(columns) > MOST_COUNTS:
        message = f"the matrix has more than {MOST_COUNTS:,} values; ask for some of its genes"
        raise SpecError(Problem("genes", message))
    known_names = inputs.datasets[model.dataset_id].gene_names if model.dataset_id else None
    ids = columns if draw.gene_ids is None else draw.gene_ids[columns]
    wanted = None if genes is None else columns
    return Counts(
        matrix=np.concatenate([piece for samples in sets for piece in _pieces(samples, wanted)]),
        labels=np.concatenate([samples.labels for samples in sets]),
        is_test=np.repeat(sides, sizes),
        sample_names=[name for is_test in sides for name in _sample_names(draw, is_test)],
        gene_names=[known_names[i] if known_names else f"gene{i}" for i in ids.tolist()],
        markers=None if draw.markers is None else np.isin(columns, draw.markers),
    )


def _with_empty_genes(draw: Draw, gene_ids: Indices, genes: int) -> Draw:
    """Real samples are analysed without the genes that have no reads, but given back whole."""

    def whole(samples: Samples) -> Samples:
        matrix = np.zeros((len(samples.labels), genes))
        matrix[:, gene_ids] = samples.values()
        return HeldSamples(matrix, samples.labels)

    return replace(draw, training=whole(draw.training), test=whole(draw.test), gene_ids=None)


def _columns(genes: Sequence[int] | Indices | None, available: int) -> Indices:
    if genes is None:
        return np.arange(available)
    if len(genes) == 0 or not all(0 <= gene < available for gene in genes):
        raise SpecError(Problem("genes", f"must be gene numbers from 0 to {available - 1}"))
    return np.unique(np.asarray(genes, dtype=np.int64))


def _pieces(samples: Samples, genes: Indices | None) -> list[Array]:
    step = max(1, PIECE_VALUES // (samples.genes if genes is None else len(genes)))
    size = len(samples.labels)
    return [
        _compact(samples.values(genes, slice(start, min(start + step, size))))
        for start in range(0, size, step)
    ]


def _compact(values: Array) -> Array:
    """Hold whole numbers as integers. Joining pieces widens them again if any one needs it."""
    integers = values.astype(np.int32 if np.abs(values).max() < 2**31 else np.int64, order="C")
    return integers if np.array_equal(integers, values) else np.array(values, order="C")


def _sample_names(draw: Draw, is_test: bool) -> Sequence[str]:
    if draw.sample_names:
        return draw.sample_names[is_test]
    prefix, samples = ("test", draw.test) if is_test else ("sample", draw.training)
    return [f"{prefix}{number}" for number in range(len(samples.labels))]
