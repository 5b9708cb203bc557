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

from seqplan import Client
from support.servers import Server

SAVED = zipfile.Path(Path(__file__).with_name("first_release.zip"))
THEN = json.loads((SAVED / "expected.json").read_text())


@pytest.fixture(scope="module")
def ana(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first-release")
    SAVED.root.extractall(folder)
    server = Server(folder, workers=0)
    try:
        with Client(server.url, server.new_user("ana")) as client:
            yield client
    finally:
        server.stop()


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
