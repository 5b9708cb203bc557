"""Counts that cannot be used are refused, with the cause."""

import bz2
import gzip
import io
import struct
import zipfile

import numpy as np
import pytest

from tests.service.datasets.files import COUNTS, SAMPLES, TABLE, lines, read, refused, rows

RANDOM = np.random.default_rng(2)
GENES = [f"g{number}" for number in range(2_000)]
DEEP = RANDOM.poisson(RANDOM.lognormal(3, 3, 2_000) * RANDOM.uniform(1, 3, (6, 1)))
LENGTHS = RANDOM.uniform(0.5, 5, 2_000)


def per_million(values):
    return values / values.sum(axis=1, keepdims=True) * 1e6


def with_cell(value, line=9):
    table = rows()
    table[line - 1][2] = value
    return lines(table)


@pytest.mark.parametrize("line", [2, 9, 41])
@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ("-3", "is negative"),
        ("-0.25", "as logged or scaled values are"),
        ("NA", "is a missing count"),
        ("NaN", "is a missing count"),
        ("", "is a missing count"),
        ("inf", "is not a number"),
        ("about 12", "is not a number"),
        ("#DIV/0!", "is not a number"),
        ("1e30", "too large to be a count"),
    ],
)
def test_a_bad_count_is_named_with_its_line_and_sample(tmp_path, line, value, cause):
    message = refused(tmp_path, with_cell(value, line))
    assert f"counts.csv, line {line}: {repr(value) if value else 'the empty cell'}" in message
    assert "column 'ctl_2'" in message
    assert cause in message


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (per_million(DEEP / LENGTHS), "already TPM or CPM"),
        (per_million(DEEP), "already TPM or CPM"),
        (per_million(DEEP / LENGTHS).round(), "rounded TPM or CPM"),
        (np.floor(per_million(DEEP)), "rounded TPM or CPM"),
        (per_million(DEEP / LENGTHS) * RANDOM.uniform(0.85, 0.99, (6, 1)), "look like TPM"),
        (per_million(DEEP) / LENGTHS / 4, "look like FPKM"),
        (np.log2(DEEP + 1), "look logged"),
        (np.log1p(per_million(DEEP)), "look logged"),
        (DEEP / RANDOM.uniform(0.5, 2, (6, 1)), "look normalised"),
    ],
)
def test_normalised_values_are_refused(tmp_path, values, cause):
    assert cause in refused(tmp_path, lines(rows(values.round(3), genes=GENES)))


@pytest.mark.parametrize("share", [0.2, 1.0])
def test_estimated_counts_are_accepted(tmp_path, share):
    shared = (RANDOM.random(DEEP.shape) < share) & (DEEP > 0)
    estimated = (DEEP + shared * RANDOM.random(DEEP.shape)).round(3)
    assert np.array_equal(read(tmp_path, lines(rows(estimated, genes=GENES))).counts, estimated)


def test_libraries_cut_down_to_a_million_reads_are_counts(tmp_path):
    random = np.random.default_rng(3)
    shares = DEEP / DEEP.sum(axis=1, keepdims=True)
    for counts in [random.multinomial(10**6, shares), *random.poisson(shares * 1e6, (5, 6, 2_000))]:
        assert np.array_equal(read(tmp_path, lines(rows(counts, genes=GENES))).counts, counts)


def zipped(name, content):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr(name, content)
    return archive.getvalue()


FAULTY = [
    (lines(rows(COUNTS * np.c_[[1, 0, 1, 1, 1, 1]])), "empty library (no reads at all): ctl_2"),
    (lines(rows(samples=[*SAMPLES[:5], "ctl_1"])), "repeated sample in counts.csv: ctl_1"),
    (lines(rows(COUNTS[[0, 1, 2, 3, 4, 0]])), "repeated sample: ctl_1 and trt_3"),
    (lines([[*row, "" if n else "trt_4"] for n, row in enumerate(rows())]), "missing count"),
    (lines([rows()[0], ["A", *["NA"] * 6], *rows()[1:]]), "line 2: 'NA'"),
    (lines([rows()[0], ["A", *["#REF!"] * 6], *rows()[1:]]), "line 2: '#REF!'"),
    (TABLE + "Z,1,2\n", "line 42: the row that starts 'Z' has 3 cells"),
    (TABLE + "Z,1,234,2,3,4,5,6\n", "line 42: the row that starts 'Z' has 8 cells"),
    (TABLE.replace("G3,", '"G3,').replace("G7,", 'G7",'), "line 9: a quote mark"),
    (TABLE.replace(",trt_3", ""), "the header has 6 cells, but the rows below have 7"),
    (lines(rows()[1:]), "line 1: holds numbers where the samples' names should be"),
    (lines(rows()[:1]), "has no rows of counts"),
    (lines(rows(samples=[f"{name}_TPM" for name in SAMPLES])), "holds normalised values"),
    ("gene,sample,count\n" + "A,s1,4\nA,s2,5\nB,s1,4\nB,s2,5\n" * 2, "pairs have several rows"),
    ("##annotation=G026\n##date.generated=2020\n" + TABLE, "recount3's coverage sums"),
    ("Status\ta.bam\nAssigned\t9\nUnassigned_Unmapped\t0\n", "is featureCounts' summary"),
    (TABLE.replace("G3,", "Gé,").encode("latin-1"), "line 9: is not UTF-8"),
    (gzip.compress(TABLE.encode())[:-20], "damaged or cut short"),
    (gzip.compress(TABLE.encode())[:40] + bytes(range(256)), "is damaged"),
    (zipped("counts.csv", TABLE), "is an archive"),
    (zipped("[Content_Types].xml", "no"), "cannot be read as a workbook"),
    (b"\x89HDF\r\n\x1a\n" + bytes(600), "cannot be read as h5ad"),
    ("\n\n", "is empty"),
]


@pytest.mark.parametrize(("content", "cause"), FAULTY, ids=[cause for _, cause in FAULTY])
def test_a_faulty_file_is_refused(tmp_path, content, cause):
    assert cause in refused(tmp_path, content)


@pytest.mark.parametrize(
    "pack",
    [
        bytes,
        gzip.compress,
        bz2.compress,
        lambda data: gzip.compress(data) + gzip.compress(b""),
        lambda data: zipped("[Content_Types].xml", data),
    ],
)
def test_the_size_limit_counts_unpacked_bytes(tmp_path, pack):
    content = pack(TABLE.encode() + b"Z,0,0,0,0,0,0\n" * 10_000)
    message = refused(tmp_path, content, max_bytes=100_000)
    assert "the size limit is 0.1 MB, counted after decompression" in message


def test_the_size_limit_covers_all_files_together(tmp_path):
    files = {name: gzip.compress(b"A\t1\n" * 200) for name in "ab"}
    assert "b is too large" in refused(tmp_path, files, max_bytes=1_500)


def test_h5ad_is_refused_for_its_values_its_size_and_outside_data(tmp_path):
    import anndata
    import h5py

    path = tmp_path / "a.h5ad"
    anndata.AnnData(np.array([[1.0, 2], [3, -4]])).write_h5ad(path)
    assert "-4 in sample '1' for '1' is negative" in refused(tmp_path, path.read_bytes())
    with h5py.File(path, "a") as file:
        file.create_dataset("layers/counts", (50_000, 50_000), "f4", chunks=True)
    assert "size limit" in refused(tmp_path, path.read_bytes())
    with h5py.File(path, "a") as file:
        file["layers/a"] = h5py.ExternalLink(str(tmp_path / "other.h5"), "X")
    assert "refers to data outside itself" in refused(tmp_path, path.read_bytes())


def test_a_stray_cell_in_a_binary_workbook(tmp_path):
    def cell(row, column):  # a row's record, then a number's
        return struct.pack("<BBI21x", 0, 25, row) + struct.pack("<BBIId", 5, 16, column, 0, 7)

    with zipfile.ZipFile(book := io.BytesIO(), "w") as archive:
        archive.writestr("[Content_Types].xml", "")
        archive.writestr(
            "xl/worksheets/sheet1.bin", b"\x91\x01\x00" + cell(0, 0) + cell(999_999, 99)
        )
    assert "row 1,000,000 and column 100" in refused(tmp_path, book.getvalue())
