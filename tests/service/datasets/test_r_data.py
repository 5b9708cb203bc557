"""Objects that R itself wrote, with `r_objects/make.R`."""

import gzip
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

from tests.service.datasets.files import LABELS, SAMPLES, SHEET, TABLE, read, refused

GENE, SAMPLE = np.meshgrid(np.arange(1, 31), np.arange(1, 7))
COUNTS = (GENE * GENE * 37 + SAMPLE * GENE * 11) % 997
PLAIN = ["matrix", "doubles", "sparse", "frame", "annotated", "tximport", "turned"]
PLAIN += ["triplets", "dense"]
WITH_SAMPLES = ["dgelist", "experiment", "deseq", "expression_set", "workspace"]


def saved(name):
    return next(Path(__file__).with_name("r_objects").glob(f"{name}.rd*")).read_bytes()


@pytest.mark.parametrize("name", PLAIN + WITH_SAMPLES)
def test_each_kind_of_object_gives_the_counts(tmp_path, name):
    upload = read(tmp_path, saved(name), SHEET if name == "turned" else None)
    assert (upload.gene_names[:4], upload.sample_names) == (["TP53", "NA", "007", "G4"], SAMPLES)
    assert np.array_equal(upload.counts, COUNTS)


@pytest.mark.parametrize("name", WITH_SAMPLES)
def test_the_sample_data_is_the_sheet(tmp_path, name):
    sheet = read(tmp_path, saved(name), label="state").sheet
    assert sheet["state"] == LABELS
    assert sheet["age"] == ["31", "45.5", "", "52", "60", "38"]
    assert sheet["site"][:2] == ["Zürich", ""]
    assert sheet["smoker"][:3] == ["TRUE", "FALSE", ""]


def test_a_data_frame_serves_as_the_sheet_of_other_counts(tmp_path):
    assert read(tmp_path, TABLE, saved("workspace")).sheet["state"] == LABELS


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("two_matrices", "several tables that could be the counts: first, other"),
        ("missing", "in column 'ctl_3' for 'NA' is a missing count"),
        ("vector", "holds no matrix"),
    ],
)
def test_an_object_that_cannot_serve_is_refused(tmp_path, name, cause):
    assert cause in refused(tmp_path, saved(name))


def test_a_file_that_is_cut_short_is_refused(tmp_path):
    whole = gzip.decompress(saved("experiment"))
    for end in range(20, len(whole), 397):
        assert "cannot be read as R data" in refused(tmp_path, whole[:end])


def test_entrez_ids_that_start_at_1_are_not_row_numbers(tmp_path):
    upload = read(tmp_path, saved("entrez"))
    assert (upload.gene_names[:3], upload.sample_names) == (["1", "9", "17"], SAMPLES)
    assert np.array_equal(upload.counts, COUNTS)


def test_zstd_is_unpacked(tmp_path):
    packed = pa.compress(gzip.decompress(saved("matrix")), "zstd", asbytes=True)
    assert np.array_equal(read(tmp_path, packed).counts, COUNTS)
    assert "damaged or cut short" in refused(tmp_path, packed[:-20])


def test_a_matrix_of_text_gives_the_counts(tmp_path):
    """As saveRDS(as.matrix(frame), ascii = TRUE) writes a frame with a column of genes."""

    def strings(cells, flags=16):
        texts = (f"262153\n{len(cell)}\n" + cell.replace(" ", "\\040") for cell in cells)
        return [flags, len(cells), *texts]

    genes = [f"G{number}" for number in range(30)]
    matrix = strings([*genes, *(f"{count:3}" for count in COUNTS.flat)], flags=528)
    dim = [1026, 1, 262153, 3, "dim", 13, 2, 30, 7]
    names = [1026, 1, 262153, 8, "dimnames", 19, 2, 254, *strings(["gene", *SAMPLES]), 254]
    parts = ["A", 2, 262914, 131840, *matrix, *dim, *names]
    upload = read(tmp_path, "".join(f"{part}\n" for part in parts))
    assert (upload.gene_names, upload.sample_names) == (genes, SAMPLES)
    assert np.array_equal(upload.counts, COUNTS)
