import io
import re
import zipfile

import pandas as pd
import pytest
import xarray
from pypdf import PdfReader

from support.servers import run_job
from tests.end_to_end.http.common import cohort_files, operations, problem_of, resampling, upload

PUBLIC = {"/healthz", "/readyz", "/metrics"}


@pytest.fixture(scope="module")
def anas_work(server):
    """A client for Ana, and the values that make any route's path point at her work."""
    with server.client(server.new_user("ana")) as ana:
        dataset = upload(ana, label="condition")
        job = run_job(ana, resampling(dataset))
        yield ana, {"job_id": job["id"], "dataset_id": dataset["id"], "token_id": "any"}
        ana.delete(f"/v1/jobs/{job['id']}")


@pytest.fixture(scope="module")
def ben(server):
    with server.client(server.new_user("ben")) as client:
        yield client


def call(client, method, path, about, ids):
    """Make a call with the values that /docs gives as its examples."""
    values = {
        parameter["name"]: parameter["schema"].get("examples", [None])[0]
        for parameter in about.get("parameters", [])
    }
    bodies, url = about.get("requestBody", {}).get("content", {}), path.format(**values | ids)
    if form := bodies.get("multipart/form-data"):
        fields = form["schema"]["properties"]
        files = {name: file for name, file in cohort_files().items() if name in fields}
        return client.request(method, url, files=files)
    return client.request(method, url, json=bodies.get("application/json", {}).get("example"))


@pytest.mark.parametrize("token", ["", "seqplan_wrong"])
def test_every_route_needs_a_token(server, api, anas_work, token):
    guarded = [operation for operation in operations(api) if operation[1] not in PUBLIC]
    assert len(guarded) > 35
    with server.client(token) as stranger:
        for operation in guarded:
            response = call(stranger, *operation, anas_work[1])
            problem_of(response, 401)
            assert response.headers["www-authenticate"] == "Bearer"


def test_no_route_shows_or_changes_the_work_of_another(api, anas_work, ben):
    ana, ids = anas_work
    ana.get("/v1/jobs/{job_id}/summary".format(**ids)).raise_for_status()  # now in the cache
    for method, path, about in operations(api):
        if path.startswith("/v1/tokens"):
            problem_of(call(ben, method, path, about, ids), 403)
        elif re.search("{job_id}|{dataset_id}", path):
            problem_of(call(ben, method, path, about, ids), 404)
    for listed in ("/v1/jobs", "/v1/datasets"):
        assert "ana" not in [item["owner"] for item in ben.get(listed).json()["items"]]
    for path in ("/v1/jobs", "/v1/specs", "/v1/estimates"):
        problem_of(ben.post(path, json=resampling({"id": ids["dataset_id"]})), 422)


def test_a_shared_job_shows_its_results_but_not_its_samples(anas_work, ben):
    ana, ids = anas_work
    path = f"/v1/jobs/{ids['job_id']}"
    assert ana.put(f"{path}/sharing", json={"shared": True}).json()["shared"]
    try:
        own_archive = ana.get(f"{path}/results.zarr.zip").content
        ana.get(f"{path}/counts/0/0.csv").raise_for_status()
        assert ben.get(f"{path}/summary.csv").text == ana.get(f"{path}/summary.csv").text
        assert b"counts/" in own_archive
        assert b"counts/" not in ben.get(f"{path}/results.zarr.zip").raise_for_status().content
        problem_of(ben.get(f"{path}/counts/0/0.csv"), 403)
        problem_of(ben.post(f"{path}/cancel"), 403)
        problem_of(ben.post(f"{path}/extend", json={"replicates": 9}), 403)
        problem_of(ben.put(f"{path}/sharing", json={"shared": False}), 403)
        problem_of(ben.delete(path), 403)
    finally:
        ana.put(f"{path}/sharing", json={"shared": False})
    problem_of(ben.get(f"{path}/summary.csv"), 404)


def test_a_shared_job_names_no_sample(anas_work, ben, tmp_path):
    ana, _ = anas_work
    files = cohort_files()
    counts = pd.read_csv(io.BytesIO(files["counts"][1]), index_col=0)
    counts["Shallow-Smith"], counts["Blank-Smith"] = 1, counts["s0"] + 1
    files["counts"] = ("counts.csv", counts.to_csv().encode())
    files["sheet"] = ("samples.csv", files["sheet"][1] + b"Shallow-Smith,ill\nBlank-Smith,\n")
    spec = resampling(upload(ana, files, label="condition"))
    spec["data"]["min_reads"] = 1000
    path = f"/v1/jobs/{run_job(ana, spec)['id']}"
    ana.put(f"{path}/sharing", json={"shared": True})
    for user, reader in (("ana", ana), ("ben", ben)):
        report, notes, archive, summary = (
            reader.get(f"{path}/{name}").raise_for_status().content
            for name in ("report.pdf", "notes.csv", "results.zarr.zip", "summary.csv")
        )
        zipfile.ZipFile(io.BytesIO(archive)).extractall(tmp_path / user)
        texts = [
            "".join(page.extract_text() for page in PdfReader(io.BytesIO(report)).pages),
            notes.decode(),
            str(xarray.open_zarr(tmp_path / user)["notes"].values),
        ]
        assert ["Smith" in text for text in texts] == [user == "ana"] * 3
        assert summary == ana.get(f"{path}/summary.csv").content
    ana.delete(path)


def test_a_token_works_until_revoked_and_is_written_nowhere(server, api):
    made = api.post("/v1/tokens", json={"user": "Chloé"}).json()
    token = made.pop("token")
    assert made in api.get("/v1/tokens").json()["tokens"]
    with server.client(token) as chloe:
        me = chloe.get("/v1/me").json()
        assert (me["name"], me["admin"]) == ("Chloé", False)
        chloe.get(f"/v1/jobs/{token}?token={token}")
        assert api.delete(f"/v1/tokens/{made['id']}").status_code == 204
        problem_of(chloe.get("/v1/me"), 401)
    problem_of(api.delete(f"/v1/tokens/{made['id']}"), 404)
    for file in [server.log, *server.data_dir.glob("catalogue*")]:
        assert token.encode() not in file.read_bytes()
        assert server.token.encode() not in file.read_bytes()


def test_metrics_count_calls_and_name_nobody(server, anas_work):
    with server.client("") as anyone:
        text = anyone.get("/metrics").text
    assert re.search(r'seqplan_requests_total\{call="POST /v1/jobs",status="202"\} [1-9]', text)
    assert "seqplan_workers 2.0" in text
    assert not re.search("|".join([r"\bana\b", *anas_work[1].values()]), text)
