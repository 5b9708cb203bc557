"""One replicate's count matrix, drawn by the code that the bundles use."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from seqplan_workers.arrays import Array, Floats, Indices, Labels, Mask
from seqplan_workers.engine.predicting import PIECE_VALUES
from seqplan_workers.errors import Problem, SpecError
from seqplan_workers.models import build_model
from seqplan_workers.models.base import Draw, Inputs, Replicate
from seqplan_workers.samples import ALL_ROWS, Samples
from seqplan_workers.study import Study

# "study" is the `samples` of the spec: the training samples, and those of a holdout.
CountsPart = Literal["study", "training", "test"]
MOST_COUNTS = 250_000_000
BLOCK_VALUES = 2**22


@dataclass(frozen=True)
class Counts:
    """Samples × genes: integers, or floats for latent expression and estimated counts."""

    matrix: Array  # or one block of its rows; the other fields are always whole
    labels: Labels
    is_test: Mask
    sample_names: list[str]
    gene_names: list[str]
    markers: Mask | None  # for each gene, whether it is a true marker; None if unknown
    classes: tuple[str, ...] | None = None  # their names, which a dataset has


def draw_counts(
    study: Study,
    scenario: int,
    replicate: int,
    inputs: Inputs | None = None,
    part: CountsPart = "study",
    genes: Sequence[int] | Indices | None = None,
    block: int | None = None,
) -> Counts:
    """Draw exactly the samples that the replicate was analysed on. `genes` are column numbers."""
    inputs = inputs or Inputs()
    model, shape = build_model(study.scenarios[scenario].settings), study.scenarios[scenario].shape
    _, draw = next(
        model.draw([model], study.evaluation, Replicate.of(study.seed, replicate), inputs)
    )
    if draw.sample_names and draw.gene_ids is not None:
        training, test = (
            _AllGenes(s, draw.gene_ids, shape.genes) for s in (draw.training, draw.test)
        )
        draw = replace(draw, training=training, test=test, gene_ids=None)
    columns = _columns(genes, draw.training.genes)
    with_test = part == "test" or (part == "study" and study.evaluation.holdout is not None)
    sides = [False] * (part != "test") + [True] * with_test
    sets = [draw.test if is_test else draw.training for is_test in sides]
    sizes = [len(samples.labels) for samples in sets]
    if sum(sizes) * len(columns) > MOST_COUNTS:
        message = f"the matrix has more than {MOST_COUNTS:,} values; ask for some of its genes"
        raise SpecError(Problem("genes", message))
    dataset = inputs.datasets[model.dataset_id] if model.dataset_id else None
    rows = range(sum(sizes))[block_rows(block, len(columns))]
    matrix = np.concatenate(list(_pieces(sets, rows, None if genes is None else columns)))
    if len(rows) < sum(sizes):  # every block must be of one type, whatever the others hold
        is_whole = shape.counts and (dataset is None or dataset.counts.dtype.kind != "f")
        matrix = matrix.astype(np.int64 if is_whole else np.float64, copy=False)
    ids = columns if draw.gene_ids is None else draw.gene_ids[columns]
    return Counts(
        matrix=matrix,
        labels=np.concatenate([samples.labels for samples in sets]),
        is_test=np.repeat(sides, sizes),
        sample_names=[name for is_test in sides for name in _sample_names(draw, is_test)],
        gene_names=[dataset.gene_names[i] if dataset else f"gene{i}" for i in ids.tolist()],
        markers=None if draw.markers is None else np.isin(columns, draw.markers),
    )


def block_rows(block: int | None, genes: int) -> slice:
    """Return the rows of one of the blocks in which a matrix travels, or all for None."""
    step = max(1, BLOCK_VALUES // genes)
    return ALL_ROWS if block is None else slice(block * step, (block + 1) * step)


class _AllGenes(Samples):
    """Real samples are analysed without the genes that have no reads, but given back whole."""

    def __init__(self, samples: Samples, gene_ids: Indices, genes: int) -> None:
        self._samples, self._gene_ids = samples, gene_ids
        self.labels, self.genes = samples.labels, genes

    def values(self, genes: Indices | None = None, rows: slice = ALL_ROWS) -> Floats:
        wanted = np.arange(self.genes) if genes is None else genes
        _, there, here = np.intersect1d(wanted, self._gene_ids, return_indices=True)
        matrix = np.zeros((len(self.labels[rows]), len(wanted)))
        matrix[:, there] = self._samples.values(here, rows)
        return matrix


def _columns(genes: Sequence[int] | Indices | None, available: int) -> Indices:
    if genes is None:
        return np.arange(available)
    if len(genes) == 0 or not 0 <= np.min(genes) <= np.max(genes) < available:
        raise SpecError(Problem("genes", f"must be gene numbers from 0 to {available - 1}"))
    return np.unique(np.asarray(genes, dtype=np.int64))


def _pieces(sets: list[Samples], rows: range, genes: Indices | None) -> Iterator[Array]:
    """Yield some rows of the sets, which are numbered on from one set to the next."""
    first = 0
    for samples in sets:
        step = max(1, PIECE_VALUES // (samples.genes if genes is None else len(genes)))
        stop = min(rows.stop - first, len(samples.labels))
        for start in range(max(0, rows.start - first), stop, step):
            yield _compact(samples.values(genes, slice(start, min(start + step, stop))))
        first += len(samples.labels)


def _compact(values: Array) -> Array:
    """Hold whole numbers as integers. Joining pieces widens them again if any one needs it."""
    integers = values.astype(np.int32 if np.abs(values).max() < 2**31 else np.int64, order="C")
    return integers if np.array_equal(integers, values) else np.array(values, order="C")


def _sample_names(draw: Draw, is_test: bool) -> Sequence[str]:
    if draw.sample_names:
        return draw.sample_names[is_test]
    prefix, samples = ("test", draw.test) if is_test else ("sample", draw.training)
    return [f"{prefix}{number}" for number in range(len(samples.labels))]
