"""Counts and sheets that do not lie in the usual way."""

import io
import shutil
import subprocess
import zipfile
from pathlib import Path, PurePosixPath

import numpy as np
import pytest

from seqplan_service.datasets.folders import counts_among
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
    sheet_of,
)

PAIRS = list(zip(SAMPLES, LABELS, strict=True))[::-1]
NAMES, STATES = zip(*PAIRS, strict=True)
LONG = [(g, s, LABELS[i], COUNTS[i, j]) for i, s in enumerate(SAMPLES) for j, g in enumerate(GENES)]


@pytest.mark.parametrize(
    "header", ["gene,cell,state,count", "Var1,Var2,state,Freq", "feature,sample,state,value"]
)
@pytest.mark.parametrize("by_gene", [False, True])
def test_a_long_table_gives_counts_and_labels(tmp_path, header, by_gene):
    body = sorted(LONG, key=lambda row: GENES.index(row[0])) if by_gene else LONG
    total = ["Total", "", "", COUNTS.sum()]
    upload = read(tmp_path, lines([[header], *body, total]).replace("\nNA,", "\nNA ,", 1))
    assert_is_the_experiment(upload)
    assert upload.sheet == {"state": LABELS}


def test_one_samples_transcripts_are_no_long_table(tmp_path):
    body = [[f"G{row // 3}", f"T{row}", "+-"[row // 3 % 2], row] for row in range(30)]
    upload = read(tmp_path, lines([["gene", "isoform", "strand", "count"], *body]))
    assert upload.counts.tolist() == [list(range(30))]


@pytest.mark.parametrize("merged", [False, True])
def test_several_measures_of_each_sample(tmp_path, merged):
    names = [cell for name in SAMPLES for cell in (name, "" if merged else name)]
    body = [[row[0], *(cell for count in row[1:] for cell in (count, 0.5))] for row in rows()[1:]]
    text = lines([["Hybridization REF", *names], ["id", *["read_count", "rpm"] * 6], *body], "\t")
    assert_is_the_experiment(read(tmp_path, text, SHEET))


@pytest.mark.parametrize("separator", ["\t", ","])
@pytest.mark.parametrize("samples", [1, 6])
def test_feature_counts_with_lists_of_exons(tmp_path, samples, separator):
    header = ["Geneid", "Chr", "Start", "End", "Strand", "Length", *(f"{s}.bam" for s in SAMPLES)]
    body = [
        [row[0], *(";".join([cell] * (1 if place % 3 else 30)) for cell in "159+"), 900, *row[1:]]
        for place, row in enumerate(rows()[1:])
    ]
    upload = read(tmp_path, lines([row[: 6 + samples] for row in [header, *body]], separator))
    assert np.array_equal(upload.counts, COUNTS[:samples])


def test_files_that_leave_out_genes_without_reads(tmp_path):
    counts = np.where(COUNTS < 30, 0, COUNTS)
    files = {
        f"{name}.tsv": lines((gene, n) for gene, n in zip(GENES, own, strict=True) if n)
        for name, own in zip(SAMPLES, counts, strict=True)
    }
    upload = read(tmp_path, files | {"ctl_1.tsv.summary": "Status\n"})
    assert np.array_equal(upload.counts[:, list(map(upload.gene_names.index, GENES))], counts)
    files["ctl_1.tsv"] += "MYC,0\n"
    assert "do not list the same genes" in refused(tmp_path, files)


def test_side_files_in_a_folder_are_not_counts():
    names = ["a.txt", "a.txt.summary", "MANIFEST.txt", "b/annotations.txt", "b/logs/b.parcel"]
    assert counts_among(list(map(PurePosixPath, names))) == [PurePosixPath("a.txt")]


def test_kallistos_hdf5(tmp_path):
    import h5py

    files = {}
    for name, own in zip(SAMPLES, COUNTS, strict=True):
        with h5py.File(content := io.BytesIO(), "w") as file:
            file["est_counts"], file["aux/ids"] = own.astype(float), np.array(GENES, dtype="S")
        files[f"{name}/abundance.h5"] = content.getvalue()
    assert_is_the_experiment(read(tmp_path, files, SHEET))


STRAY_CELLS = {
    "xl/worksheets/sheet1.xml": '<dimension ref="A1"/><c r="A1"><v>1</v></c>'
    '<c r="CV1000000" t="n"><v>1</v></c><c r="XFD1048576" s="1"/>',
    "content.xml": '<table:table><table:table-row table:number-rows-repeated="999999"/>'
    '<table:table-row><table:table-cell table:number-columns-repeated="99"/>'
    '<table:table-cell office:value-type="float"/><table:table-cell/>',
}


@pytest.mark.parametrize("part", STRAY_CELLS)
def test_a_workbook_with_a_stray_cell_is_refused_unread(tmp_path, part):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as book:
        book.writestr("[Content_Types].xml", "")
        book.writestr(part, STRAY_CELLS[part])
    assert "reach row 1,000,000 and column 100," in refused(tmp_path, content.getvalue())


def test_rows_that_share_a_name_are_one_donors(tmp_path):
    body = zip(["P1", "P1", "P2", "P3", "P4", "P5"], COUNTS.tolist(), strict=True)
    text = lines([["sample", *GENES], *([name, *own] for name, own in body)])
    upload = read(tmp_path, text)
    assert np.array_equal(upload.counts, COUNTS)
    assert upload.sheet[upload.description.group] == ["P1", "P1", "P2", "P3", "P4", "P5"]


def quoted(heading, cells):
    return [f"!Sample_{heading}", *(f'"{cell}"' for cell in cells)]


SHEETS = {
    "turned": lines([["Design", *NAMES], ["line", *"pqpqpq"], ["state", *STATES]]),
    "turned by R": lines([NAMES, ["line", *"pqpqpq"], ["state", *STATES]], "\t"),
    "series matrix": lines(
        [
            ["!Series_title", '"A study, made up; of six"'],
            quoted("title", NAMES),
            quoted("geo_accession", (f"GSM{n}" for n in range(6))),
            quoted("characteristics_ch1", [f"state: {STATES[0]}", *["age: 4"] * 5]),
            quoted("characteristics_ch1", ["", *(f"state: {state}" for state in STATES[1:])]),
            ["!series_matrix_table_begin"],
        ],
        "\t",
    ),
    "SDRF": lines(
        [["Source Name", "state", "Protocol REF", "Protocol REF", "Scan Name"]]
        + [[*pair, "P-1", "P-2", f"{pair[0]}_{n}.fq"] for pair in PAIRS for n in "12"],
        "\t",
    ),
    "CLS": "6 2 1\n#normal tumor\n0 0 0 1 1 1\n",
    "CLS with names": "6\t2\t1\n# tumor normal\n" + "\t".join(LABELS),
    "short header, every line with a separator": lines([["state", ""], *([*p, ""] for p in PAIRS)]),
    "a common ending": lines([["sample", "state"], *([f"{n}pe", s] for n, s in PAIRS)]),
    "FASTQ names": lines(
        [["file", "state"]]
        + [[f"raw/{n}_S7_L00{k}_R{k}_001.fastq.gz", s] for n, s in PAIRS for k in "12"]
    ),
    "ENA's FASTQ names": lines([["file", "state"], *([f"{n}_1.fq.gz", s] for n, s in PAIRS)]),
}


@pytest.mark.parametrize("kind", SHEETS)
def test_each_kind_of_sheet_gives_the_labels(tmp_path, kind):
    found = read(tmp_path, TABLE, SHEETS[kind], label="state").description
    assert found.class_of == dict(PAIRS)


def test_the_counts_names_may_have_the_common_ending(tmp_path):
    table = lines(rows(samples=[f"{name}pe" for name in SAMPLES]))
    assert read(tmp_path, table, SHEET, label="condition").description.class_of == dict(PAIRS)


def test_a_row_for_each_donor_serves_all_its_libraries(tmp_path):
    table = lines(rows(samples=["P1_a", "P1_b", "P10_a", "P3_a", "P4_a", "P4_b"]))
    sheet = read(tmp_path, table, sheet_of(["P1", "P10", "P3", "P4"], "xxyy")).sheet
    assert sheet == {"donor": ["P1", "P1", "P10", "P3", "P4", "P4"], "condition": [*"xxxyyy"]}


@pytest.mark.parametrize(
    ("sheet", "cause"),
    [
        ("sample,state\n", "has a header but no rows"),
        ("6 2 1\n# a b\n1 1 1 0 0 0\n", "unclear which label of this CLS file"),
        (SHEETS["SDRF"].replace("tumor", "normal", 1), "repeated sample 'trt_3'"),
    ],
)
def test_a_sheet_that_leaves_the_labels_in_doubt_is_refused(tmp_path, sheet, cause):
    assert cause in refused(tmp_path, TABLE, sheet, label="state")


@pytest.mark.parametrize("pattern", ["{}_0{}", "{}{}", "S{1}_{0}", "{}_rep{}"])
def test_classes_in_the_names_are_offered_as_a_column(tmp_path, pattern):
    classes = ["C"] * 3 + ["AD"] * 3
    table = lines(rows(samples=map(pattern.format, classes, range(6))))
    assert read(tmp_path, table).sheet == {"from_name": classes}
    assert read(tmp_path, table, label="from_name").facts.classes == ("C", "AD")


@pytest.mark.skipif(not shutil.which("featureCounts"), reason="needs Debian's subread")
@pytest.mark.parametrize("samples", [1, 6])
def test_real_feature_counts_on_its_human_annotation(tmp_path, samples):
    annotation = Path("/usr/share/doc/subread/examples/annotation/hg38_RefSeq_exon.txt.gz")
    if not annotation.exists():
        pytest.skip("needs Debian's subread-data")
    names = [f"s{number}.sam" for number in range(samples)]
    alignment = f"r\t0\tchr17\t7668500\t60\t20M\t*\t0\t0\t{'A' * 20}\t*\n"  # in TP53
    for reads, name in enumerate(names, start=1):
        (tmp_path / name).write_text("@SQ\tSN:chr17\tLN:83257441\n" + alignment * reads)
    command = ["featureCounts", "-F", "SAF", "-a", annotation, "-o", "out", *names]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    upload = read(tmp_path, (tmp_path / "out").read_bytes())
    assert upload.counts.shape == (samples, 28_395)
    assert upload.counts[:, upload.gene_names.index("7157")].tolist() == [*range(1, samples + 1)]
