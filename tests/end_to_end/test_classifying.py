"""Fitting a model and predicting with it, through the client, HTTP and the commands."""

import io
import json
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader
from sklearn.metrics import roc_auc_score

import seqplan
from seqplan import Client
from tests.end_to_end.labs import pilot_frames

CLASSES = ("control", "=treated #1 *x*")
QUICK = {"replicates": 12}
RIDGE = {"analysis": {"classifier": "ridge", "selection": "moderated-t", "features": 20}}
FOREST = {"name": "forest", "trees": 20}


def lab(classes=CLASSES):
    """Samples to train on, and more of the same kind."""
    counts, sheet = pilot_frames(samples=90, classes=classes)
    counts.columns = sheet["sample"] = [f"@patient{number}" for number in range(90)]
    return (counts.iloc[:, :30], sheet[:30]), (counts.iloc[:, 30:], sheet[30:])


TRAINING, NEW = lab()


@pytest.fixture(scope="module")
def ana(server):
    with Client(server.url, server.new_user("fitting")) as client:
        yield client


def evaluated(client, training, changes=None):
    spec = client.upload(*training, "condition").spec("fit")
    return client.submit(spec, QUICK | (changes or {})).wait(progress=False)


@pytest.fixture(scope="module")
def job(ana):
    return evaluated(ana, TRAINING)


@pytest.fixture(scope="module")
def model(job):
    return job.model()


def text_of(pdf):
    return " ".join(" ".join(page.extract_text() for page in PdfReader(pdf).pages).split())


def test_the_model_has_its_jobs_estimate_and_nothing_of_a_sample(job, model):
    findings = job.findings()
    leader = job.model(pipeline=findings.leaderboard[0].pipeline).summary.model.estimate
    assert (leader.value, leader.high) == (findings.headline.mean, findings.headline.high)
    other = job.model(pipeline=findings.leaderboard[-1].pipeline)
    assert f"report names “{findings.leaderboard[0].title}” as the best" in "".join(other.answer())
    assert model.summary.has_weights
    assert set(model.summary.leading_genes[:5]) <= {f"g{number}" for number in range(10)}
    assert b"patient" not in model.file
    assert b"lane" not in model.file


def test_a_validation_and_its_files(ana, model, tmp_path):
    counts, sheet = NEW[0].copy(), NEW[1].copy()
    counts["@patient89"] //= 1000
    sheet.loc[30, "condition"] = "unsure"
    found = ana.predict(model, counts, sheet)
    table, metrics = found.table(), found.findings.validation.metrics
    assert table["sample"].tolist() == sheet["sample"].tolist()
    assert table["flag"].tolist() == [""] * 59 + ["shallow and unlike"]
    truth, known = sheet["condition"][1:] == CLASSES[1], table[1:]
    auc = roc_auc_score(truth, known[f"probability_{CLASSES[1]}"])
    assert metrics["auc"].low < metrics["auc"].value == pytest.approx(auc)
    assert metrics["sensitivity"].value == np.mean(known["class"][truth.values] == CLASSES[1])
    assert auc > 0.95
    assert found.findings.cautions[0].message.startswith("Samples labelled “unsure” (1) are not")

    found.save(model.save(tmp_path).parent)
    assert (tmp_path / "model.json").read_bytes() == model.file
    assert model.answer()[0] in (tmp_path / "model.txt").read_text(encoding="utf-8")
    assert (tmp_path / "predictions.csv").read_text().splitlines()[2].startswith("'@patient31,'=tr")
    assert json.loads((tmp_path / "validation.json").read_text())["left_out"] == 1
    report = text_of(tmp_path / "validation.pdf")
    assert all(words in report for words in (CLASSES[1], f"{auc:.3f}", "@patient89"))

    alone = ana.predict(tmp_path, counts[["@patient33"]][::-1])
    assert alone.findings.samples[0].probabilities == found.findings.samples[3].probabilities
    assert alone.findings.validation is None
    assert len(ana.datasets()) == 1


def test_a_stranger_is_flagged_and_the_training_samples_validate_nothing(ana, model):
    counts = NEW[0].assign(liver=pilot_frames(seed=5)[0]["s0"])
    last = ana.predict(model, counts).findings.samples[-1]
    assert (last.sample, last.flags) == ("liver", ["unlike"])
    assert "validate nothing" in ana.predict(model, *TRAINING).answer()[0]
    unnamed = ana.predict(model, NEW[0], NEW[1].drop(columns="condition")).findings
    assert [caution.code for caution in unnamed.cautions] == ["not_validated"]


def test_the_threshold_moves_the_classes_and_not_the_probabilities(ana):
    job = evaluated(ana, (TRAINING[0][9:], TRAINING[1]), RIDGE)  # one marker is left
    models = job.model(sensitivity=0.99), job.model(), job.model(specificity=0.99)
    tables = [ana.predict(each, NEW[0]).table() for each in models]
    thresholds = [each.summary.model.threshold.value for each in models]
    assert thresholds[0] < thresholds[1] == 0.5 < thresholds[2]
    for table, threshold in zip(tables, thresholds, strict=True):
        assert table.iloc[:, 3].equals(tables[1].iloc[:, 3])
        assert (table["class"] == CLASSES[1]).equals(table.iloc[:, 3] > threshold)
    assert [caution.code for caution in models[0].summary.cautions] == ["few_for_threshold"]


def test_a_modest_target_is_exceeded_where_the_classes_lie_far_apart(job):
    threshold = job.model(sensitivity=0.5).summary.model.threshold
    assert threshold.sensitivity.value > 0.9
    assert threshold.specificity.value == 1


def test_a_forest_predicts_from_its_job_for_its_owner_alone(server, model):
    cleo, ben = (Client(server.url, server.new_user(name)) for name in ("forester", "onlooker"))
    with cleo, ben:
        job = evaluated(cleo, TRAINING, {"analysis": {"classifier": FOREST}})
        forest = job.model()
        assert json.loads(forest.file)["weights"] is None
        by_file, by_job = (cleo.predict(each, *NEW) for each in (forest, job))
        assert by_file.table().equals(by_job.table())
        assert by_file.findings.validation.metrics["auc"].value > 0.9

        with pytest.raises(seqplan.NotFoundError, match="predicts from its job"):
            ben.predict(forest, NEW[0])
        shared = ben.job(job.share().id)
        for attempt in (
            shared.model,
            *(lambda m=m: ben.predict(m, NEW[0]) for m in (forest, shared)),
        ):
            with pytest.raises(seqplan.ForbiddenError):
                attempt()
        assert len(ben.predict(model, NEW[0]).table()) == 60  # weights that he was handed

        cleo.datasets()[0].delete()
        with pytest.raises(seqplan.ConflictError, match="has been deleted"):
            cleo.predict(forest, NEW[0])
        job.delete()


def test_three_classes(server, tmp_path):
    training, new = lab(("a", "b", "c"))
    for counts, sheet in (training, new):
        counts.iloc[10:20, np.flatnonzero(sheet["condition"] == "c")] *= 3
    with Client(server.url, server.new_user("three")) as client:
        job = evaluated(client, training, RIDGE)
        found = client.predict(job.model(), *new)
        with pytest.raises(seqplan.InputError, match="sensitivity: needs two classes"):
            job.model(sensitivity=0.9)
        for share, words in [(0.9, "needs two classes"), (90, "must be above 0 and below 1")]:
            with pytest.raises(seqplan.InputError, match=f"specificity: {words}"):
                client.fit(*training, "condition", specificity=share)
        assert len(client.jobs()) == 1
    probabilities = found.table().filter(like="probability_")
    assert ("probability_" + found.table()["class"]).equals(probabilities.idxmax(axis=1))
    assert np.trace(found.findings.validation.confusion) >= 54
    assert "Each class against all the others" in text_of(found.save(tmp_path) / "validation.pdf")


def test_refusals_over_http(server, api, tiny_job, job, model):
    counts = ("new.csv", NEW[0].to_csv())
    sheet = ("sheet.csv", NEW[1].to_csv(index=False))
    good = {"model": ("m", model.file), "counts": counts}
    assert len(pd.read_csv(io.BytesIO(api.post("/v1/predictions.csv", files=good).content))) == 60
    for suffix, files, form, words in [
        ("", {"model": ("m", model.file[:-99])}, {}, "model: the file is damaged"),
        ("", {"model": counts}, {}, "not a seqplan model"),
        ("", {"counts": ("c.csv", NEW[0][10:].to_csv())}, {}, "genes that matter are missing"),
        ("", {"sheet": sheet}, {"label": "lane"}, "none of the model's classes"),
        ("", {}, {"job": job.id}, "one model file, or else"),
        ("", {}, {"sensitivity": "0.9"}, "goes with a job"),
        ("", {}, {"positive": "control"}, "is not a field here"),
        (".pdf", {}, {}, "needs the samples' true classes"),
    ]:
        answer = api.post(f"/v1/predictions{suffix}", files=good | files, data=form)
        assert (answer.status_code, words in answer.text) == (422, True), answer.text
    for query in ("sensitivity=90", "sensitivty=0.9", "pipeline=99"):
        assert api.get(f"/v1/jobs/{job.id}/model?{query}").status_code == 422
    assert api.get(f"{tiny_job}/model.json").status_code == 409
    assert list((server.data_dir / "seqplan-scratch").iterdir()) == []


def test_the_commands(server, tmp_path):
    def run(words, exit_code=0):
        command = [sys.executable, "-m", "seqplan", *words.split(), "--server", server.url]
        variables = os.environ | {"SEQPLAN_TOKEN": server.token}
        done = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True)
        assert done.returncode == exit_code, done.stderr
        return done.stdout + done.stderr * bool(exit_code)

    for name, (counts, sheet) in {"old": TRAINING, "new": NEW}.items():
        counts.to_csv(tmp_path / f"{name}.csv")
        sheet.to_csv(tmp_path / f"{name}-sheet.csv", index=False)
    fit = "fit old.csv --sheet old-sheet.csv --label condition --set replicates=6 --out m"
    assert "error: --sensitivity: must be above 0" in run(f"{fit} --sensitivity 90", 2)
    assert "placed for a sensitivity of 90%" in run(f"{fit} --sensitivity 0.9")
    said = run("predict m/model.json new.csv --sheet new-sheet.csv --out p")
    assert said.strip().startswith("On 60 samples")
    assert (tmp_path / "p/validation.pdf").read_bytes().startswith(b"%PDF")
    with (tmp_path / "huge.json").open("wb") as huge:
        huge.truncate(10**10)
    assert "the size limit is 100 MB" in run("predict huge.json new.csv --out p", 2)
