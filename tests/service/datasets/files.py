"""A small made-up experiment, and ways to save and read it."""

import numpy as np
import pytest

from seqplan_service.datasets.options import ReadOptions
from seqplan_service.datasets.reading import read_upload
from seqplan_workers.errors import SpecError

SAMPLES = ["ctl_1", "ctl_2", "ctl_3", "trt_1", "trt_2", "trt_3"]
GENES = ["TP53", "NA", "007", "let-7a*", *(f"G{number}" for number in range(36))]
COUNTS = np.random.default_rng(5).lognormal(5, 2, (len(SAMPLES), len(GENES))).astype(int)
LABELS = ["normal"] * 3 + ["tumor"] * 3


def lines(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def rows(counts=COUNTS, samples=SAMPLES, genes=GENES, spell=str):
    body = [[gene, *map(spell, column)] for gene, column in zip(genes, counts.T, strict=True)]
    return [["gene", *samples], *body]


def sheet_of(samples=SAMPLES, labels=LABELS):
    """In another order than the table's."""
    return lines([["sample", "condition"], *reversed(list(zip(samples, labels, strict=True)))])


TABLE = lines(rows())
SHEET = sheet_of()


def read(folder, counts=TABLE, sheet=None, max_bytes=10**9, **options):
    """`counts` is one file's content, or names with contents."""

    def saved(number, name, content):
        path = folder / str(number)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return name, path

    files = counts if isinstance(counts, dict) else {"counts.csv": counts}
    return read_upload(
        [saved(number, *file) for number, file in enumerate(files.items())],
        None if sheet is None else saved("sheet", "sheet.csv", sheet),
        ReadOptions(**options),
        max_bytes,
    )


def refused(folder, *files, **options):
    with pytest.raises(SpecError) as caught:
        read(folder, *files, **options)
    return str(caught.value)


def way_out(folder, *files, **options):
    """The option that a refusal offers, and its value."""
    with pytest.raises(SpecError) as caught:
        read(folder, *files, **options)
    return caught.value.problems[0].option, caught.value.problems[0].value


def assert_is_the_experiment(upload, counts=COUNTS):
    assert upload.gene_names == GENES
    assert upload.sample_names == SAMPLES
    assert np.array_equal(upload.counts, counts)
