"""Made-up files of the kinds that labs really have, read by the command and by a server.

Each folder in `inputs/` has `expected.json`: the command's arguments, and what it must say.
"""

import json
import sys
from pathlib import Path

import pytest

from seqplan.cli import main

CASES = sorted(Path(__file__).with_name("inputs").iterdir())
FIGURES = ("genes", "samples", "total", "classes", "positive", "class_of", "group")


@pytest.fixture(params=["command", "upload"])
def inspect(request, monkeypatch, capsys):
    more = []
    if request.param == "upload":
        server, api = request.getfixturevalue("server"), request.getfixturevalue("api")
        monkeypatch.setenv("SEQPLAN_TOKEN", server.token)
        more = ["--server", server.url]

    def run(folder, arguments):
        monkeypatch.chdir(folder)
        monkeypatch.setattr(sys, "argv", ["seqplan", *arguments, *more])
        with pytest.raises(SystemExit) as exited:
            main()
        said = capsys.readouterr()
        if more and not exited.value.code:
            api.delete(f"/v1/datasets/{json.loads(said.out)['id']}")
        return exited.value.code, said.out or said.err

    return run


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_each_case_gives_its_expected_result(inspect, case):
    expected = json.loads((case / "expected.json").read_text())
    code, said = inspect(case, expected["args"])
    if refusal := expected.get("refusal"):
        assert code == refusal["exit"]
        assert any(cause in said for cause in refusal["names_any_of"])
        return
    assert code == 0, said
    found = json.loads(said)
    figures = [name for name in FIGURES if name in expected]
    assert {name: found[name] for name in figures} == {name: expected[name] for name in figures}
    if "donors" in expected:
        distinct = {column["name"]: column["distinct"] for column in found["columns"]}
        assert distinct[found["group"]] == expected["donors"]


def test_a_refusal_ends_with_the_flag_that_mends_it(inspect):
    arguments = ["inspect", "counts.tsv", "--sheet", "samples.csv", "--label", "condition"]
    case = CASES[0].with_name("six-classes")
    code, said = inspect(case, [*arguments, "--ignore", "K01", "--ignore", "K07"])
    assert code == 2
    assert "class 'typeA' is too small" in said
    assert said.endswith("(--classes typeB typeC typeD typeE typeF).\n")


@pytest.mark.parametrize(
    "words",
    [
        "counts.tsv --classes typeC typeA typeF",
        "--classes typeC typeA typeF counts.tsv",
        "--classes=typeC typeA counts.tsv --classes typeF",
    ],
)
def test_any_number_of_classes_can_be_named_before_or_after_the_counts(inspect, words):
    options = ["--sheet", "samples.csv", "--label", "condition", "--json"]
    code, said = inspect(CASES[0].with_name("six-classes"), ["inspect", *words.split(), *options])
    assert code == 0, said
    assert list(json.loads(said)["classes"]) == ["typeC", "typeA", "typeF"]
