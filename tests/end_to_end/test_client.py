from concurrent.futures import ThreadPoolExecutor

import anndata
import numpy as np
import pandas as pd
import pytest

from seqplan import AuthenticationError, Client, InputError, NotFoundError
from support.servers import ENDLESS, TINY
from tests.end_to_end.labs import pilot_frames, write_pilot


@pytest.fixture(scope="module")
def client(server):
    with Client(server.url, server.new_user("notebook")) as client:
        yield client


@pytest.fixture(scope="module")
def job(client):
    return client.submit(TINY).wait()


def test_frames_and_arrays_tell_the_same_story(job):
    summary, replicates, arrays = job.summary(), job.replicates(), job.to_xarray()
    means = replicates.groupby(["scenario", "pipeline"])["value"].mean()
    np.testing.assert_allclose(summary["mean"], means, rtol=1e-9)
    stored = arrays["value"].sel(metric="error").mean("replicate")
    np.testing.assert_allclose(summary["mean"], stored.values.ravel(), rtol=1e-9)
    assert job.summary(classifier="knn", samples=30)["pipeline"].tolist() == [1]


def test_counts_come_as_anndata(job):
    counts = job.counts(scenario=1, replicate=3)
    assert counts.shape == (30, 300)
    np.testing.assert_array_equal(job.counts(1, 3, genes=[2, 9]).X, counts.X[:, [2, 9]])


@pytest.mark.parametrize("keep_counts", [0, 1])
def test_a_datasets_counts_name_their_classes(client, tmp_path, keep_counts):
    counts, sheet = pilot_frames(classes=("=ill", "well"))
    dataset = client.upload(counts, sheet, "condition", positive="=ill")
    data = {"model": "resample", "dataset": dataset.id}
    analysis = {"selection": "t-test", "classifier": "lda"}
    spec = {"data": data, "analysis": analysis, "replicates": 1, "keep_counts": keep_counts}
    job = client.submit(spec).wait()
    samples = job.counts().obs
    assert samples["class"].to_dict() == dict(sheet[["sample", "condition"]].to_numpy())
    assert samples["label"].tolist() == (samples["class"] == "=ill").tolist()
    rows = pd.read_csv(job._download(tmp_path / "counts.csv", "counts", 0, "0.csv"))
    assert rows.groupby("label")["class"].agg(set).tolist() == [{"well"}, {"'=ill"}]


def test_paths_frames_and_anndata_upload_as_the_same_dataset(client, tmp_path):
    counts, sheet = pilot_frames()
    annotated = anndata.AnnData(counts.T, obs=sheet.set_index("sample"))
    for files in [write_pilot(tmp_path), (counts, sheet), (counts.T, sheet), (annotated, None)]:
        understood = client.upload(*files, label="condition").description
        assert understood["classes"] == {"control": 12, "treated": 12}
        assert (understood["genes"], understood["total"]) == (520, counts.to_numpy().sum())


def test_labels_can_be_chosen_after_the_upload(client):
    dataset = client.upload(*pilot_frames()).relabel("condition", positive="control")
    assert dataset.description["positive"] == "control"
    dataset.rename(" Liver pilot ")
    assert dataset.name == client.dataset(dataset.id).name == "Liver pilot"
    with pytest.raises(InputError, match="must not be empty"):
        dataset.rename(" ")
    dataset.delete()
    with pytest.raises(NotFoundError):
        client.dataset(dataset.id)


def test_evident_donors_stay_together_unless_told_otherwise(client):
    counts, sheet = pilot_frames()
    dataset = client.upload(counts, sheet.assign(donor=sheet.index // 2), "condition")
    assert dataset.spec("evaluate")["data"][0]["group"] == "donor"
    assert dataset.spec("plan")["data"]["group"] == "donor"
    assert dataset.spec("plan", group="none")["data"]["group"] == "none"


def test_refusals_are_typed_and_name_the_field(client, server):
    with pytest.raises(InputError) as refusal:
        client.submit(TINY, {"data.noise": float("nan")})
    assert list(refusal.value.fields) == ["data.noise"]
    with pytest.raises(AuthenticationError):
        Client(server.url, "wrong").jobs()


def test_waiting_can_time_out_and_a_job_can_be_stopped(client):
    job = client.submit(ENDLESS)
    with pytest.raises(TimeoutError):
        job.wait(timeout=0.1, progress=False)
    assert job.cancel().wait().state == "cancelled"
    job.delete()
    assert job.id not in [other.id for other in client.jobs()]


def test_waiting_rides_out_a_server_restart(start_server, job):
    first = start_server(workers=0)
    with Client(first.url, first.token) as client, ThreadPoolExecutor() as pool:
        waiting = pool.submit(client.submit(TINY).wait)
        first.kill()
        start_server(port=first.port, token=first.token)
        assert waiting.result().rows("summary") == job.rows("summary")
