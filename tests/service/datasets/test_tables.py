"""One table, saved in many ways, is always the same table."""

import bz2
import gzip
import io
import lzma

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqplan_service.datasets.table import body
from seqplan_workers.errors import SpecError
from tests.service.datasets.files import (
    COUNTS,
    GENES,
    LABELS,
    SAMPLES,
    SHEET,
    TABLE,
    assert_is_the_experiment,
    lines,
    read,
    refused,
    rows,
    way_out,
)

HEADER, *BODY = rows()
FRAME = pd.DataFrame(COUNTS, index=SAMPLES, columns=GENES)
ESTIMATED = COUNTS + np.where(COUNTS % 3 == 0, 0.25, 0)


def with_columns(**columns):
    return [
        [row[0], *(v if n else k for k, v in columns.items()), *row[1:]]
        for n, row in enumerate(rows())
    ]


SAVED = {
    "tabs": lines(rows(), "\t"),
    "semicolons": lines(rows(), ";"),
    "bars": lines(rows(), "|"),
    "spaces": lines(rows(), "   "),
    "space after separator": lines(rows(), ", "),
    "BOM and CRLF": "\ufeff" + TABLE.replace("\n", "\r\n"),
    "old Mac line ends": TABLE.replace("\n", "\r"),
    "no last line end": TABLE.rstrip(),
    "quoted": lines([[f'"{cell}"' for cell in row] for row in rows()]),
    "gzip": gzip.compress(TABLE.encode()),
    "bzip2": bz2.compress(TABLE.encode()),
    "xz": lzma.compress(TABLE.encode()),
    "title": "Counts, run 7,,,,,\n,,,,,,\nExported,2024\n" + TABLE,
    "comments": "# made by a pipeline\n#" + TABLE + "# end\n",
    "separator line": "sep=;\n" + lines(rows(), ";"),
    "empty rows": lines([HEADER, [], *BODY[:5], [""] * 7, [" "], *BODY[5:], [], [""] * 7]),
    "empty columns": lines([["", *row[:3], "", *row[3:], ""] for row in rows()]),
    "rows end with a separator": lines([HEADER, *([*row, ""] for row in BODY)]),
    "short header": lines([HEADER[1:], *BODY], "\t"),
    "short header with a name column": lines(
        [["gene_name", *SAMPLES], *([row[0], "x", *row[1:]] for row in BODY)]
    ),
    "empty corner": lines([["", *SAMPLES], *BODY]),
    "row numbers": lines([["", *HEADER], *([n + 1, *row] for n, row in enumerate(BODY))]),
    "gene column last": lines([[*row[1:], row[0]] for row in rows()]),
    "units row": lines([HEADER, ["", *["reads"] * 6], *BODY]),
    "groups above the header": lines([["", *LABELS], *rows()]),
    "total row": TABLE + lines([["Total", *COUNTS.sum(axis=1)]]),
    "total row in German": TABLE + lines([["Summe", *COUNTS.sum(axis=1)]]),
    "total column": lines([[*HEADER, "TOTAL"], *([*r, sum(map(int, r[1:]))] for r in BODY)]),
    "HTSeq summaries": TABLE + lines([["__no_feature", *[9] * 6], ["__ambiguous", *[1] * 6]]),
    "annotation": lines(with_columns(**{"Gene Length": 900, "CHR": 7, "biotype": "miRNA"})),
    "description": lines(with_columns(description='"kinase, 2\nof 5"', ENTREZID=7157)),
    "GENCODE's bars": lines(with_columns(tags="ENST1|ENSG1|OTT1|-|A-201|A|1657|lncRNA|")),
    "inch mark": lines(with_columns(description='5" end'), "\t"),
    "FPKM beside counts": lines(with_columns(ctl_1_FPKM=1.5)),
    "points": lines(rows(spell="{:.1f}".format)),
    "exponents": lines(rows(spell="{:.8E}".format)),
    "thousands commas": lines(rows(spell='"{:,}"'.format)),
    "thousands spaces": lines(rows(spell=lambda n: f"{n:,}".replace(",", "\u202f")), ";"),
    "samples in rows": FRAME.assign(group=LABELS).to_csv(index_label="sample"),
}


@pytest.mark.parametrize("sheet", [None, SHEET], ids=["alone", "with a sheet"])
@pytest.mark.parametrize("way", SAVED)
def test_a_table_reads_the_same_however_it_is_saved(tmp_path, way, sheet):
    assert_is_the_experiment(read(tmp_path, SAVED[way], sheet))


@pytest.mark.parametrize("way", ["empty rows", "description", "total row", "thousands commas"])
def test_blocks_may_end_anywhere(tmp_path, monkeypatch, way):
    monkeypatch.setattr(body, "_BLOCK_BYTES", (70, 70))
    assert_is_the_experiment(read(tmp_path, SAVED[way]))


@pytest.mark.parametrize("separator", [";", "\t"])
def test_decimal_commas(tmp_path, separator):
    text = lines(rows(ESTIMATED), separator).replace(".", ",")
    assert_is_the_experiment(read(tmp_path, text), ESTIMATED)


def test_a_number_with_two_readings_is_not_guessed(tmp_path):
    text = lines([HEADER, ["A", "1.234", 1, 2, 3, 4, 5], ["B", 9, 8, 7, 6, 5, 400]], ";")
    assert "line 2: '1.234' could be 1.234 or 1234" in refused(tmp_path, text)
    assert read(tmp_path, text, decimal="comma").counts[0, 0] == 1234
    assert read(tmp_path, text, decimal="point").counts[0, 0] == 1.234


def test_a_late_number_settles_the_decimal_mark(tmp_path):
    early = [[f"g{n}", "1,250", n] for n in range(900)]
    upload = read(tmp_path, lines([["gene", "A", "B"], *early, ["z", "0,5", 1]], "\t"))
    assert upload.counts[0, [0, -1]].tolist() == [1.25, 0.5]


def test_totals_and_counts_pass_two_to_the_31(tmp_path):
    upload = read(tmp_path, lines(rows(COUNTS + 2**31)))
    assert upload.description.total == COUNTS.sum() + COUNTS.size * 2**31


def test_names_of_digits_stay_text(tmp_path):
    names = ["007", "010", "1e5", "8042381", "5", "6"]
    for corner in ["gene_id", ""]:
        assert read(tmp_path, lines([[corner, *names], *BODY])).sample_names == names
    assert read(tmp_path, lines([names, *BODY])).sample_names == names


def test_repeated_gene_names_are_kept_apart_and_reported(tmp_path):
    upload = read(tmp_path, lines(rows(genes=["#N/A", "A", "A", "A (2)", *GENES[4:]])))
    assert upload.gene_names[:4] == ["#N/A", "A", "A (3)", "A (2)"]
    assert np.array_equal(upload.counts, COUNTS)
    assert any("Repeated gene names" in note for note in upload.notes)


@pytest.mark.parametrize(
    "text",
    [
        FRAME.assign(outcome=[0, 0, 0, 1, 1, 1], age=range(6)).to_csv(),
        lines([HEADER, ["outcome", 0, 0, 0, 1, 1, 1], *BODY]),
        lines([HEADER, ["outcome", *LABELS], *BODY]),
    ],
)
def test_labels_in_the_table_are_not_genes(tmp_path, text):
    upload = read(tmp_path, text, label="outcome")
    assert_is_the_experiment(upload)
    assert upload.facts.labels == [False] * 3 + [True] * 3


def test_an_unclear_orientation_is_asked_about(tmp_path):
    text = pd.DataFrame(np.tile(COUNTS, 4), SAMPLES).add_prefix("f").to_csv()
    assert way_out(tmp_path, text) == ("samples_in", None)
    assert read(tmp_path, text, samples_in="rows").counts.shape == (6, 160)


@pytest.mark.parametrize("twice", [False, True])
def test_one_workbook_may_hold_counts_and_samples(tmp_path, twice):
    book = io.BytesIO()
    with pd.ExcelWriter(book) as writer:
        pd.DataFrame([["Read me"]]).to_excel(writer, sheet_name="About")
        (FRAME.T / 7).to_excel(writer, sheet_name="Normalised counts")
        FRAME.T.to_excel(writer, sheet_name="Raw", startrow=2, startcol=1)
        pd.DataFrame({"state": LABELS}, SAMPLES).to_excel(writer, sheet_name="Samples")
    upload = read(tmp_path, book.getvalue(), book.getvalue() if twice else None, label="state")
    assert_is_the_experiment(upload)
    assert upload.description.classes == {"normal": 3, "tumor": 3}


@pytest.mark.parametrize("place", ["dense", "sparse", "layer", "raw"])
def test_h5ad_gives_counts_and_labels(tmp_path, place):
    import anndata
    from scipy import sparse

    counts = COUNTS.astype(np.float32)
    data = anndata.AnnData(
        sparse.csr_matrix(counts) if place == "sparse" else counts,
        obs=pd.DataFrame({"state": pd.Categorical(LABELS)}, SAMPLES),
        var=pd.DataFrame(index=GENES),
    )
    if place == "layer":
        data.layers["counts"] = counts
    if place == "raw":
        data.raw = data.copy()
    if place in ("layer", "raw"):
        data.X = np.log1p(counts)
    data.write_h5ad(tmp_path / "a.h5ad")
    upload = read(tmp_path, (tmp_path / "a.h5ad").read_bytes(), label="state")
    assert_is_the_experiment(upload)
    assert upload.counts.dtype == np.int32
    assert upload.facts.labels == [False] * 3 + [True] * 3


@given(
    st.lists(st.tuples(st.integers(0, 400), st.sampled_from([*',;\t"\n#.-\0 ', ""])), max_size=6)
)
def test_damaged_files_are_read_or_refused_but_never_crash(tmp_path_factory, edits):
    table, sheet = TABLE, SHEET
    for place, text in edits:
        table = table[:place] + text + table[place + 1 :]
        sheet = sheet[: place // 4] + text + sheet[place // 4 + 1 :]
    for files in [(table, SHEET), (TABLE, sheet)]:
        try:
            upload = read(tmp_path_factory.mktemp("damaged"), *files)
        except SpecError as error:
            message = str(error)
            assert "counts.csv" in message or "sheet.csv" in message
        else:
            assert upload.counts.shape == (upload.description.samples, len(upload.gene_names))
