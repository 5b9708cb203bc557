"""Real files as their authors saved them, against the figures published with them."""

import pytest

from seqplan_service.datasets.options import ReadOptions
from tests.service.datasets.public import public

CARCINOMAS = {"Infiltrating Ductal Carcinoma": 871, "Infiltrating Lobular Carcinoma": 210}
FACTS = {
    "cervical": (714, 58, 13_701_148, {"normal": 29, "tumor": 29}),
    "montgomery": (52_580, 129, 248_397_136, {"female": 73, "male": 56}),
    "yeast": (7_126, 96, 833_611_180, {"WT": 48, "Snf2": 48}),
    "lung": (3_000, 100, 443_586_695, {"T1": 54, "T2": 46}),
    "lung, bare list": (3_000, 100, 443_586_695, {"T1": 54, "T2": 46}),
    "breast": (47, 1_081, 854_615_170, CARCINOMAS),
    "mouse": (41_786, 22, 803_048_774, {"NonInfected": 7, "InfluenzaA": 15}),
    "featureCounts": (198, 6, 28_707, {"WT": 3, "Complemented_csrA": 3}),
    "featureCounts, joined": (198, 6, 28_707, {"WT": 3, "Complemented_csrA": 3}),
    "HTSeq": (7_126, 6, 47_988_919, {"WT": 3, "Snf2": 3}),
    "STAR": (57_773, 1, 56_513, {}),
    "salmon": (500, 2, 50_766.54 + 44_137.96, {}),
    "RSEM": (500, 2, 678_461.65 + 579_935.60, {}),
    "nf-core": (1_000, 6, 1_486_558.259, {"mCherry": 3, "hND6": 3}),
    "GEO": (27_179, 12, 269_027_617, {}),
    "R": (500, 10, 1_586_568_848, {"CTRL": 5, "CASE": 5}),
}


@pytest.mark.parametrize("name", FACTS)
def test_shape_total_and_classes(shared_data, name):
    genes, samples, total, classes = FACTS[name]
    found = public(shared_data, name).description
    assert (found.genes, found.samples, found.classes) == (genes, samples, classes)
    assert found.total == pytest.approx(total, rel=0, abs=0.01)


@pytest.mark.parametrize(
    ("name", "genes"),
    [("cervical", 0), ("montgomery", 39_596), ("yeast", 239), ("mouse", 9_134), ("GEO", 5_787)],
)
def test_genes_without_reads(shared_data, name, genes):
    assert public(shared_data, name).description.zero_genes == genes


@pytest.mark.parametrize(
    ("name", "sample", "reads"),
    [
        ("cervical", "N7", 1_322),
        ("featureCounts", "WT__1_S1", 5_073),
        ("featureCounts, joined", "WT__1_S1", 5_073),
        ("HTSeq", "WT_rep02", 7_890_511),
        ("HTSeq", "Snf2_rep01", 10_229_111),
        ("salmon", "ERR188297", 44_137.96),
        ("RSEM", "ERR188088", 678_461.65),
    ],
)
def test_each_library_has_its_own_name(shared_data, name, sample, reads):
    upload = public(shared_data, name)
    library = upload.counts[upload.sample_names.index(sample)]
    assert library.sum() == pytest.approx(reads, rel=0, abs=0.01)


@pytest.mark.parametrize(("strand", "total"), [("unstranded", 56_375), ("reverse", 2_819)])
def test_stars_other_columns(shared_data, strand, total):
    assert public(shared_data, "STAR", strand=strand).description.total == total


def test_the_bare_list_agrees_with_the_sheet(shared_data):
    assert public(shared_data, "lung, bare list").facts == public(shared_data, "lung").facts


def test_two_of_three_time_points(shared_data):
    upload = public(shared_data, "mouse").relabel(
        ReadOptions(label="time", classes=["Day0", "Day4"])
    )
    assert upload.description.classes == {"Day0": 7, "Day4": 8}


def test_donors_are_noticed(shared_data):
    assert public(shared_data, "cervical").description.suggested_group == "donor"
    assert len(set(public(shared_data, "breast").sheet["patient"])) == 969
    assert public(shared_data, "mouse").description.suggested_group is None
