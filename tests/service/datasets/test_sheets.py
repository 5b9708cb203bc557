"""Matching samples to the sheet, and choosing classes."""

import re

import pytest

from seqplan_service.datasets.labels import class_order
from seqplan_service.datasets.options import ReadOptions
from seqplan_workers.errors import SpecError
from tests.service.datasets.files import (
    LABELS,
    SAMPLES,
    SHEET,
    TABLE,
    lines,
    read,
    refused,
    rows,
    sheet_of,
    way_out,
)

IS_TUMOR = [False] * 3 + [True] * 3
PAIRS = list(zip(SAMPLES, LABELS, strict=True))[::-1]
SAVED = {
    "semicolons, BOM and CRLF": "\ufeff" + SHEET.replace(",", ";").replace("\n", "\r\n"),
    "spaces": SHEET.replace(",", " "),
    "stray spaces": SHEET.replace(",", " , ").replace("\n", "\xa0\n"),
    "letter case": SHEET.replace("condition", "Condition").replace("trt_2,tumor", "TRT_2,Tumor."),
    "title": "Samples of 2024,\nOwner,A lab\n\n" + SHEET,
    "extra rows": SHEET.replace("\n", "\nother_1,tumor\n", 1) + "other_2,unknown\n,\n",
    "short header": lines([["condition"], *PAIRS], "\t"),
    "no header": lines(PAIRS),
    "names last": lines([["condition", "id"], *(pair[::-1] for pair in PAIRS)]),
    "a row for each lane": lines(
        [["sample", "condition", "fastq_1"]]
        + [[*p, f"{p[0]}_L{n}.fq"] for p in PAIRS for n in "12"]
    ),
    "one label a line": "\r\n".join(LABELS),
    "one label a line, with a heading": "\n".join(["condition", *LABELS]),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_sheet_reads_the_same_however_it_is_saved(tmp_path, way):
    facts = read(tmp_path, TABLE, SAVED[way], label="condition").facts
    assert (facts.classes, facts.labels) == (("normal", "tumor"), IS_TUMOR)


@pytest.mark.parametrize(
    ("in_table", "in_sheet"),
    [
        ("/data/run 2/S{}.sorted.bam", "S{}"),
        ("star/S{}/Aligned.out.bam", "S{}"),
        ("X.data.S{}.bam", "S{}"),
        ("X{}.a", "{}-a"),
        ("Sample.{}", "sample {}"),
        ("S{}_ACTTGA_L002_R1", "S{}"),
        ("S{}", "reads/S{}.fastq.gz"),
        ("00{}", "{}"),
    ],
)
def test_names_match_through_paths_and_mangling(tmp_path, in_table, in_sheet):
    numbers = [1, 10, 2, 11, 21, 12]
    table = lines(rows(samples=[in_table.format(number) for number in numbers]))
    sheet = sheet_of([in_sheet.format(number) for number in numbers])
    assert read(tmp_path, table, sheet, label="condition").facts.labels == IS_TUMOR


def test_names_that_differ_by_a_sign_stay_apart(tmp_path):
    names = ["a+", "b+", "c+", "a-", "b-", "c-"]
    sheet = sheet_of(names, "+++---")
    facts = read(tmp_path, lines(rows(samples=names)), sheet, label="condition", positive="-").facts
    assert facts.labels == IS_TUMOR


def test_samples_that_do_not_match_are_named_and_can_be_left_out(tmp_path):
    sheet = SHEET.replace("ctl_2", "ctrl_2")
    message = refused(tmp_path, TABLE, sheet)
    assert "did not match exactly one row of sheet.csv: ctl_2." in message
    assert "unused names are: ctrl_2" in message
    assert read(tmp_path, TABLE, sheet, ignore=["ctl_2"]).description.samples == 5
    assert "no sample or column ctrl_2" in refused(tmp_path, TABLE, sheet, ignore=["ctrl_2"])


def test_a_match_must_be_unique(tmp_path):
    table = TABLE.replace("ctl_1", "ctl.1")
    assert "sheet.csv: ctl.1." in refused(tmp_path, table, SHEET + "ctl-1,tumor\n")


def test_other_names_are_never_matched_by_position(tmp_path):
    assert "6 of the 6 samples did not match" in refused(tmp_path, TABLE, sheet_of("ABCDEF"))


def test_two_columns_that_both_match_are_asked_about(tmp_path):
    sheet = lines([["a", "b", "state"], *zip(SAMPLES, SAMPLES[::-1], LABELS, strict=True)])
    assert way_out(tmp_path, TABLE, sheet) == ("sample_column", None)
    upload = read(tmp_path, TABLE, sheet, label="state", sample_column="b")
    assert upload.facts.labels == IS_TUMOR[::-1]


@pytest.mark.parametrize(
    ("sheet", "cause"),
    [
        (SHEET + "ctl_1,tumor\n", "line 8: repeated sample 'ctl_1'"),
        (sheet_of(labels=["tumor"] * 6), "one class only, tumor (6)"),
        (sheet_of(labels="aaaabb"), "class 'b' is too small to validate: it has 2"),
        (sheet_of(labels="aabbcc"), "the classes a (2), b (2), c (2) are too small"),
        (SHEET.replace("condition", "conditon"), "Did you mean 'conditon'?"),
        ("a\nb\na\nb\na\n", "bare list of 5 labels, but there are 6 samples"),
        (SHEET.replace("ctl_1,normal", "ctl_1,not,sure"), "line 7: has 3 cells"),
        (lines([["condition", "site", ""], *([*pair, "x"] for pair in PAIRS)]), "out of step"),
        ("", "sheet.csv is empty"),
    ],
)
def test_a_sheet_that_cannot_serve_is_refused(tmp_path, sheet, cause):
    assert cause in refused(tmp_path, TABLE, sheet, label="condition")


def test_classes_can_be_chosen_after_the_upload(tmp_path):
    names = [f"s{number}" for number in range(10)]
    table = lines([["gene", *names], ["A", *range(1, 11)], ["B", *[100] * 10]])
    upload = read(tmp_path, table, sheet_of(names, [*"aaabbbccc", "NA"]))
    assert upload.description.classes == {}
    with pytest.raises(SpecError, match=r"no label column yet\. Choose one of: condition"):
        upload.dataset()
    chosen = upload.relabel(ReadOptions(label="condition", classes=["a", "C"], positive="a"))
    assert chosen.facts.classes == ("c", "a")
    assert chosen.facts.labels == [True] * 3 + [False] * 3
    assert chosen.dataset().counts[:, 0].tolist() == [1, 2, 3, 7, 8, 9]
    assert (chosen.description.samples, chosen.description.total) == (6, 630)
    assert "Left out, with no value for 'condition': s9." in chosen.description.notes


def many(labels):
    names = [f"s{number}" for number in range(len(labels))]
    table = lines([["gene", *names], ["A", *range(1, len(names) + 1)], ["B", *[100] * len(names)]])
    return table, sheet_of(names, labels)


def test_every_class_is_kept_with_the_control_first_and_gaps_are_not_classes(tmp_path):
    labels = ["Day10", "mock", "Day4", "NA", "[Not Available]", ""] * 3
    upload = read(tmp_path, *many(labels), label="condition")
    assert upload.facts.classes == ("mock", "Day4", "Day10")
    assert upload.facts.labels == [2, 0, 1] * 3
    assert upload.description.positive is None
    some = upload.relabel(ReadOptions(classes=["na", "day4", "Day10"]))
    assert some.description.classes == {"NA": 3, "Day4": 3, "Day10": 3}
    with pytest.raises(SpecError, match="only two classes have a positive one"):
        upload.relabel(ReadOptions(positive="Day4"))
    pair = read(tmp_path, *many(["known", "unknown"] * 3), label="condition")
    assert set(pair.facts.classes) == {"known", "unknown"}


def test_a_small_class_is_named_with_the_way_to_leave_it_out(tmp_path):
    files = many(["a", "b b", "d"] * 3 + ["rare"] * 2)
    assert "class 'rare' is too small" in refused(tmp_path, *files, label="condition")
    assert way_out(tmp_path, *files, label="condition") == ("classes", ["a", "b b", "d"])


def test_twenty_classes_are_the_limit(tmp_path):
    labels = [f"t{number}" for number in range(21)] * 3
    assert "21 classes, and the limit is 20" in refused(tmp_path, *many(labels), label="condition")
    upload = read(tmp_path, *many(labels), label="condition", classes=labels[:20])
    assert upload.facts.labels == list(range(20)) * 3


def test_the_control_is_class_0_unless_told_otherwise(tmp_path):
    sheet = sheet_of(labels=["WT"] * 3 + ["KO"] * 3)
    assert read(tmp_path, TABLE, sheet, label="condition").description.positive == "KO"


EXPECTED_ORDER = """
    - < +; ER- < ER+; ER-/PR- < ER+/PR+; -dox < +dox; HER2 neg < HER2 amp; Day4 < Day10; WT < null
    unaffected < affected; unaffected < case; DMSO < drug; NA < AML; NA < tumor; HeLa WT < HeLa KO
    Solid Tissue Normal < Primary Tumor; WT untreated < WT treated; normal < abnormal; WT < non-WT
    healthy < unhealthy; siCtrl < siBRCA1; shscr < shMYC; Tp53+/+ < Tp53-/-; WT < Apoe-/-; C < AD
    A < C; NonInfected < InfluenzaA; inactive < active; asymptomatic < symptomatic; low < high
    pre < post; tumor-adjacent < tumor; non-responder < Responder; No < Yes; sham < lesion
    wild-type < mutant; lung - normal < lung - cancer; Control1 < Case1; disease free < disease
    CTR < ALS; shGFP < shBRD4; never smoker < current smoker; unstim < LPS; vector < OE; young < old
    WTmock < WTinfected; KOmock < KOflu; WTMock < WTFlu; WTinf < KOinf; fl/fl < cKO; WT < fl/fl
    Ptenfl/fl < Alb-Cre Ptenfl/fl; Col-0 < abi1; Col-0 mock < Col-0 ABA; H2O < ABA; H2O < H2O2
"""


@pytest.mark.parametrize("pair", re.split(r"; |\n +", EXPECTED_ORDER.strip()))
def test_class_1_is_the_one_that_a_reader_expects(pair):
    negative, positive = pair.split(" < ")
    assert (
        class_order([negative, positive])
        == class_order([positive, negative])
        == [negative, positive]
    )


def test_a_class_called_na_is_asked_about(tmp_path):
    sheet = sheet_of(labels=["EU"] * 3 + ["NA"] * 3)
    assert way_out(tmp_path, TABLE, sheet, label="condition") == ("classes", ["EU", "NA"])
    upload = read(tmp_path, TABLE, sheet, label="condition", classes=["EU", "NA"])
    assert upload.facts.labels == IS_TUMOR


def test_genotypes_stay_apart_beside_a_blank(tmp_path):
    genotypes = ["AA", "AA", "Aa", "aa", "aa", "NA"]
    assert read(tmp_path, TABLE, sheet_of(labels=genotypes)).sheet["condition"] == genotypes


def test_row_numbers_do_not_pass_for_names(tmp_path):
    table = lines(rows(samples=list("123456")))
    names = ["06", "05", "04", "03", "02", "01"]
    sheet = lines([["", "sample", "state"], *zip("123456", names, LABELS[::-1], strict=True)])
    assert way_out(tmp_path, table, sheet, label="state") == ("sample_column", None)


def test_ids_that_were_saved_as_decimals_match(tmp_path):
    table = lines(rows(samples=range(101, 107)))
    sheet = sheet_of([f"{number}.0" for number in range(101, 107)])
    assert read(tmp_path, table, sheet, label="condition").facts.labels == IS_TUMOR


@pytest.mark.parametrize("step", [1, -1])
def test_a_sample_in_several_runs_has_them_all_in_any_order(tmp_path, step):
    runs = [[*pair, lane, 900 + lane] for pair in PAIRS for lane in (1, 2)]
    sheet = lines([["sample", "condition", "lane", "Bases"], *runs[::step]])
    assert read(tmp_path, TABLE, sheet).sheet["lane"] == ["1 + 2"] * 6


@pytest.mark.parametrize("entry", ["Sample_{}", "liver [{}]", "{}_ACGTTA_L001_R1_001.fastq.gz"])
def test_a_sheet_whose_names_hold_those_of_the_samples(tmp_path, entry):
    upload = read(tmp_path, TABLE, sheet_of(list(map(entry.format, SAMPLES))))
    assert (upload.sample_names, upload.sheet["condition"]) == (SAMPLES, LABELS)


def test_hidden_files_and_renamed_summaries_are_no_counts(tmp_path):
    beside = {"run/.DS_Store": b"\0\0\0\1Bud1", "run/all_summary.txt": "Status,a\nAssigned,5\n"}
    assert read(tmp_path, {"run/counts.csv": TABLE, **beside}).sample_names == SAMPLES


def test_a_header_below_a_comment_is_no_sheet(tmp_path):
    assert "no rows of samples" in refused(tmp_path, TABLE, "# design\nsample,condition\n")


def test_a_cls_file_may_spell_its_labels_in_another_case(tmp_path):
    upload = read(tmp_path, TABLE, "6 2 1\n# KO WT\nwt wt wt ko ko ko\n")
    assert list(upload.description.class_of.values()) == ["WT"] * 3 + ["KO"] * 3


def test_rows_named_by_their_donors_match_a_sheet_of_donors(tmp_path):
    donors = ["P1", "P1", "P2", "P2", "P3", "P3"]
    table = lines(zip(*rows(samples=donors), strict=True)).replace("gene", "who", 1)
    upload = read(tmp_path, table, "who,sex\nP3,m\nP1,f\nP2,m\n", samples_in="rows")
    assert (upload.sheet["donor"], upload.sheet["sex"]) == (donors, list("ffmmmm"))


def test_names_give_classes_where_a_capital_marks_the_replicate(tmp_path):
    names = [kind + replicate for kind in ("ctl", "dex") for replicate in "ABC"]
    assert read(tmp_path, lines(rows(samples=names))).sheet["from_name"][2:4] == ["ctl", "dex"]


@pytest.mark.parametrize("pair", [("sgNTC", "sgKRAS"), ("CN", "AD"), ("MCF7 EtOH", "MCF7 E2")])
def test_a_control_in_short_is_the_reference(tmp_path, pair):
    sheet = sheet_of(labels=[pair[0]] * 3 + [pair[1]] * 3)
    assert read(tmp_path, TABLE, sheet, label="condition").description.positive == pair[1]


def test_manifests_scripts_and_job_logs_are_no_counts(tmp_path):
    others = dict.fromkeys(["gdc_manifest_20240101.txt", "count.R", "slurm-12.out"], "no counts")
    assert read(tmp_path, {"counts.csv": TABLE, **others}).sample_names == SAMPLES


def test_a_sheet_with_a_column_for_each_fastq_file(tmp_path):
    files = [f"{name}_S{at}_L001_R1_001.fastq.gz" for at, name in enumerate(SAMPLES)]
    sheet = lines([["file", *files[::-1]], ["condition", *LABELS[::-1]]])
    upload = read(tmp_path, TABLE, sheet, label="condition")
    assert upload.description.class_of == dict(zip(SAMPLES, LABELS, strict=True))


@pytest.mark.parametrize("times", [["D0", "D7"], ["0h", "6h", "24h"]])
def test_names_give_classes_where_a_time_follows_the_animal(tmp_path, times):
    names = [f"m{mouse}_{time}" for mouse in range(1, 5) for time in times]
    table = lines([["gene", *names], ["A", *range(1, len(names) + 1)], ["B", *[100] * len(names)]])
    assert read(tmp_path, table).sheet["from_name"] == times * 4
