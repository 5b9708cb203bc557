"""A data folder that release 0.1.0 wrote, from the made-up pilot, opens whole.

It holds ana's dataset, an evaluation and a plan with advice. `expected.json` has what that release
answered: the description, the advice and the tables (of the long ones, the first cell's rows).
"""

import io
import json
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from pypdf import PdfReader

from seqplan import Client
from support.servers import Server

SAVED = zipfile.Path(Path(__file__).with_name("first_release.zip"))
THEN = json.loads((SAVED / "expected.json").read_text())


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first-release")
    SAVED.root.extractall(folder)
    server = Server(folder, workers=0)
    yield server
    server.stop()


@pytest.fixture(scope="module")
def ana(server):
    with Client(server.url, server.new_user("ana")) as client:
        yield client


def test_the_dataset_is_described_as_it_was(ana):
    (dataset,) = ana.datasets()
    assert {name: dataset.description[name] for name in THEN["description"]} == THEN["description"]
    assert dataset.spec("evaluate")["data"][0]["group"] == "donor"


@pytest.mark.parametrize("name", THEN["jobs"])
def test_tables_are_unchanged(ana, name):
    job = ana.job(THEN["jobs"][name]["id"])
    for table, text in THEN["jobs"][name]["tables"].items():
        then = pd.read_csv(io.StringIO(text))
        if then.empty:
            assert job.rows(table) == []
            continue
        cells = {column: then[column].unique() for column in ("scenario", "pipeline")}
        now = pd.read_csv(io.StringIO(job.table(table, **cells).to_csv()))
        pd.testing.assert_frame_equal(
            now[then.columns], then, check_dtype=False, rtol=1e-9, atol=1e-12, obj=table
        )


def test_the_advice_is_as_it_was_given(ana):
    then = THEN["jobs"]["plan"]["advice"]
    now = ana.job(THEN["jobs"]["plan"]["id"]).saved_advice()
    assert (now.verdict, len(now.frontier)) == (then["verdict"], len(then["frontier"]))
    pairs = zip([then["design"], *then["frontier"]], [now.design, *now.frontier], strict=True)
    for old, new in [(then["request"], now.request), *pairs]:
        assert {name: new[name] for name in old} == old
    assert ana.job(THEN["jobs"]["evaluation"]["id"]).saved_advice() is None


@pytest.mark.parametrize(
    ("name", "kind", "words"), [("plan", "forecast", "3,393"), ("evaluation", "evaluation", "LDA")]
)
def test_findings_answer_and_report_open(server, ana, tmp_path, name, kind, words):
    job = ana.job(THEN["jobs"][name]["id"])
    job.save(tmp_path)
    findings = job.findings()
    assert (job.state, findings.kind, findings.complete) == ("succeeded", kind, True)
    assert json.loads((tmp_path / "findings.json").read_text()) == findings
    assert words in job.answer()[0]
    assert words in PdfReader(tmp_path / "report.pdf").pages[0].extract_text()
    assert (tmp_path / "advice.json").exists() == (name == "plan")
    with server.client() as api:
        page = api.get(f"/v1/jobs/{job.id}/explorer").json()
    assert page["evidence"]["plots"]
    assert bool(page["frontier"]) == (name == "plan")
    assert (tmp_path / "genes.csv").exists()
    assert not (tmp_path / "predictions.csv").exists()  # that release kept none
