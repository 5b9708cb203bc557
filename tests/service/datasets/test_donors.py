"""Donors are found by their structure, and kept together unless a spec says otherwise."""

import numpy as np
import pytest

from seqplan_service.datasets.confounding import confounders
from seqplan_service.datasets.donors import donor_column
from seqplan_service.datasets.evaluate import evaluate_spec
from seqplan_service.datasets.spec_fields import expand_with_donors
from tests.service.datasets.files import lines, read
from tests.workers.models.resample.made_up import dataset_of

ORGANS = np.arange(24) // 3
LABELS = ORGANS >= 4
FACTS = {
    "livers": dataset_of(LABELS, liver_id=ORGANS, hours=np.arange(24) % 3).facts,
    "plain": dataset_of(LABELS).facts,
}


def found(**columns):
    return donor_column({name: list(map(str, own)) for name, own in columns.items()}, list(LABELS))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("liver_id", ORGANS),
        ("heart", ORGANS + 1),
        ("litter", ["ABCDEFGH"[organ] for organ in ORGANS]),
        ("bio_sample", [f"SAMN0{max(row, 1)}" for row in range(24)]),
        ("biological replicate", [f"{organ}B" for organ in ORGANS]),
        (
            "line",
            np.array(["MCF7", "T47D", "HeLa", "A549", "K562", "HL60", "Raji", "U2OS"])[ORGANS],
        ),
        ("plant", ORGANS),
        ("organoid", [f"org_{'abcdefgh'[organ]}" for organ in ORGANS]),
        ("lung", [f"{organ}f3a9c{organ}" for organ in ORGANS]),
        ("specimen", ORGANS**3 + 8),
        ("study_number", [f"M{organ}" for organ in ORGANS]),
        ("study_id", [f"L{organ}" for organ in ORGANS]),
        ("kidney", [f"K{3 * max(row, 1)}" for row in range(24)]),
        ("who", np.array(["JKL", "AMB", "RT", "P.S.", "CDW", "MJH", "EK", "TRB"])[ORGANS]),
        ("ewe", [f"{11 + organ // 2}{'ab'[organ % 2]}" for organ in ORGANS]),
        ("tag", np.array([17, 4, 203, 88, 1041, 56, 9, 371])[ORGANS]),
        ("horse", np.repeat([f"{start}ella" for start in "BCDFGHKLMNPS"], 2)),
        ("tumor_id", [*ORGANS[:12], 3, *ORGANS[13:]]),
    ],
)
def test_small_groups_within_the_classes_are_donors(name, values):
    assert found(sex=np.arange(24) % 2, **{name: values}) == name


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("timepoint", [f"T{organ}" for organ in ORGANS]),
        ("harvest", [f"Day{organ}" for organ in ORGANS]),
        ("exposure", [f"{2**organ} h" for organ in ORGANS]),
        ("nM", 2**ORGANS),
        ("harvested", np.array([0, 6, 12, 24, 48, 72, 96, 168])[ORGANS]),
        ("harvested", [f"{2**organ}{'hd'[organ // 4]}" for organ in ORGANS]),
        ("replicate_id", np.arange(24) % 12),
        ("series", [f"rep{row % 12}" for row in range(24)]),
        ("machine_id", np.arange(24) % 3),
        ("age", 40 + ORGANS),
        ("batch", [f"b{organ}" for organ in ORGANS]),
        ("extracted", [f"2024-03-1{organ}" for organ in ORGANS]),
        ("tissue", np.array(["gut", "lung", "skin", "bone", "eye", "fat", "ear", "toe"])[ORGANS]),
        ("flowcell_id", np.arange(24) % 6),
        ("well", [f"A{row % 12}" for row in range(24)]),
        ("cage", ORGANS + 1),
        ("cage_id", [f"C{organ}" for organ in ORGANS]),
        ("genotype", [f"KO{organ}" for organ in ORGANS]),
        ("flowcell", [f"HX{organ}BB" for organ in ORGANS]),
        ("collected", [f"{organ + 1}-Mar-21" for organ in ORGANS]),
        ("Braak", [1, 2, 3, 1, 2, 1, 3, 1, 2, 2, 1, 3, 4, 6, 5, 5, 4, 6, 6, 5, 6, 4, 6, 5]),
        ("APOE", [f"E{2 + organ // 3}/E{2 + organ % 3}" for organ in ORGANS]),
        ("TNM", [f"T{max(row, 1) // 6}N{max(row, 1) % 6}" for row in range(24)]),
        ("age of patient", 50 + np.arange(24) % 9),
        ("strain", [f"B{row // 6}" for row in range(24)]),
    ],
)
def test_conditions_and_measurements_are_not_donors(name, values):
    assert found(**{name: values}) is None


def test_the_organ_goes_before_its_libraries_and_is_not_called_a_batch():
    libraries = [f"SRX{organ}{row % 3 // 2}" for row, organ in enumerate(ORGANS)]
    assert found(library=libraries, liver_id=ORGANS) == "liver_id"
    assert confounders(FACTS["livers"]) == []


def groups_of(document):
    study = expand_with_donors(document, FACTS.get)
    assert expand_with_donors(study.spec, FACTS.get) == study
    return [scenario.settings["group"] for scenario in study.scenarios], study.spec["data"]


def test_a_spec_written_by_hand_gets_the_donors_and_records_them():
    data = {"model": "resample", "dataset": "livers"}
    assert groups_of({"data": data}) == (["liver_id"], data | {"group": "liver_id"})
    assert groups_of({"data": data | {"group": "none"}}) == ([None], data | {"group": "none"})
    assert groups_of({"data": data | {"dataset": ["plain", "livers"]}})[0] == [None, "liver_id"]


def test_a_suggested_spec_without_donors_stays_without():
    assert set(groups_of(evaluate_spec("livers", FACTS["livers"], group=None))[0]) == {None}


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("pig_id", np.arange(24) % 12),
        ("pig_id", np.arange(24) % 6),
        ("pig_id", [*range(12), *range(5, 17)]),
        ("pig", [f"P{row % 12}" for row in range(24)]),
    ],
)
def test_ids_that_cross_the_classes_are_donors(name, values):
    assert found(**{name: values}) == name


def test_a_few_words_could_be_donors_or_conditions_so_the_user_is_asked(tmp_path):
    samples = [f"s{row}" for row in range(24)]
    cows = np.array(["Bella", "Daisy", "Molly", "Rosie", "Clover", "Dot", "Fern", "Ivy"])[ORGANS]
    table = lines([["gene", *samples], ["A", *range(1, 25)], ["B", *[100] * 24]])
    sheet = lines([["sample", "ill", "cow"], *zip(samples, LABELS, cows, strict=True)])
    description = read(tmp_path, table, sheet, label="ill").description
    assert description.group is None
    assert ("group", "cow") in [(own.option, own.value) for own in description.cautions]
