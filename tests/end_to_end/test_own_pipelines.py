"""A lab's own estimator and its own list of genes, through the service."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier

from seqplan import Client, InputError
from tests.end_to_end.labs import pilot_frames, write_pilot


@pytest.fixture(scope="module")
def client(server):
    with Client(server.url, server.new_user("own-pipelines")) as client:
        yield client


def test_an_estimator_equals_the_same_one_fitted_by_hand(client):
    settings = {"max_depth": 3, "max_iter": 20, "min_samples_leaf": 4}
    estimator = {"name": "sklearn", "estimator": "HistGradientBoostingClassifier"}
    spec = {
        "seed": 3,
        "replicates": 2,
        "data": {"model": "negative-binomial", "samples": 40, "genes": 30, "signal": 0.4},
        "analysis": {"transform": "none", "selection": "none", "classifier": estimator},
        "evaluation": {"test_samples": 60},
        "metrics": ["error", "brier"],
    }
    changes = {f"Analysis.classifier.settings.{name}": value for name, value in settings.items()}
    job = client.submit(spec, changes).wait()

    training, test = (job.counts(replicate=1, part=part) for part in ("training", "test"))
    known, truth = (part.obs["label"].to_numpy(dtype=int) for part in (training, test))
    by_hand = HistGradientBoostingClassifier(**settings).fit(training.X, known)
    expected = [
        np.mean(by_hand.predict(test.X) != truth),
        np.mean((by_hand.predict_proba(test.X)[:, 1] - truth) ** 2),
    ]
    assert job.to_xarray()["value"].values[1, 0, 0] == pytest.approx(expected, abs=1e-12)


def test_a_plan_can_use_a_fixed_list_and_names_the_genes_that_are_missing(client):
    dataset = client.upload(*pilot_frames(), label="condition")
    with pytest.raises(InputError, match=r"selection\.genes: .* listed genes: TP53, XIST\."):
        client.estimate(dataset.spec("plan", genes=["G1", "TP53", "XIST"]))
    spec = dataset.spec("plan", genes=["G1", "g2", "g300"])
    job = client.submit(spec, {"replicates": 2, "data.samples": 20, "data.reads": "100K"}).wait()
    assert set(job.table("genes")["gene"]) == {"g1", "g2", "g300"}


def test_the_command_evaluates_a_file_of_genes(server, tmp_path):
    write_pilot(tmp_path)
    (tmp_path / "panel.txt").write_text("Gene\nG1\nG2\nG300\n")
    words = "evaluate counts.tsv --sheet samples.csv --label condition --genes panel.txt --out out"
    words += f" --set replicates=2 --server {server.url}/#token={server.token}"
    done = subprocess.run(
        [sys.executable, "-m", "seqplan", *words.split()],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    summary, genes = (pd.read_csv(tmp_path / "out" / name) for name in ("summary.csv", "genes.csv"))
    assert set(genes["gene"]) == {"g1", "g2", "g300"}
    assert summary["pipeline"].nunique() == 3
