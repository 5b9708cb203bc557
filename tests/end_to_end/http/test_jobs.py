import json

from support.servers import ENDLESS, TINY, eventually, run_job, submit, wait_for
from tests.end_to_end.http.common import changed, fields_of, problem_of, table


def events(api, job_id):
    with api.stream("GET", f"/v1/jobs/{job_id}/events") as stream:
        assert stream.headers["content-type"].startswith("text/event-stream")
        yield from (json.loads(line[5:]) for line in stream.iter_lines() if line[:5] == "data:")


def test_a_job_is_accepted_and_streams_its_progress_to_the_end(api):
    response = api.post("/v1/jobs", json=TINY)
    job = response.json()
    assert response.status_code == 202
    assert api.get(response.headers["location"]).json()["id"] == job["id"]
    *_, last = events(api, job["id"])
    assert (last["state"], last["progress"]) == ("succeeded", {"done": 8, "total": 8})
    assert api.get(f"/v1/jobs/{job['id']}/log").json()["events"]


def test_a_running_job_gives_partial_results_and_keeps_them_when_cancelled(api):
    job = submit(api, ENDLESS)
    path = f"/v1/jobs/{job['id']}"
    try:
        eventually(lambda: api.get(f"{path}/summary").raise_for_status().json())
        assert api.get(path, params={"wait": 0.05}).json()["state"] == "running"
        assert api.get(f"{path}/answer").json()["complete"] is False
        stream = events(api, job["id"])
        assert next(stream)["state"] == "running"
    finally:
        cancelled = api.post(f"{path}/cancel").json()
    assert cancelled["state"] == list(stream)[-1]["state"] == "cancelled"
    summary = table(api, f"{path}/summary.csv", pipeline=0)
    assert summary["replicates"].sum() == api.get(path).json()["progress"]["done"] > 0
    api.delete(path)


def test_a_stream_ends_when_its_job_is_deleted(api):
    job = submit(api, ENDLESS)
    stream = events(api, job["id"])
    next(stream)
    assert api.delete(f"/v1/jobs/{job['id']}").status_code == 204
    assert all(event["state"] != "succeeded" for event in stream)
    problem_of(api.get(f"/v1/jobs/{job['id']}/events"), 404)


def test_an_extended_job_is_as_if_asked_for_at_first(api):
    job = run_job(api, TINY)
    path = f"/v1/jobs/{job['id']}"
    assert len(table(api, f"{path}/replicates.csv")) == 16
    api.post(f"{path}/extend", content='{"replicates": 7}').raise_for_status()
    wait_for(api, job["id"])
    whole = f"/v1/jobs/{run_job(api, changed(replicates=7))['id']}"
    assert api.get(f"{path}/replicates.csv").text == api.get(f"{whole}/replicates.csv").text
    assert fields_of(api.post(f"{path}/extend", json={"replicate": 9})) == ["replicate"]


def test_a_rerun_and_the_resolved_spec_give_the_same_results(api):
    first = f"/v1/jobs/{run_job(api, changed(seed=None))['id']}"
    again = [
        api.post(f"{first}/rerun"),
        api.post("/v1/jobs", content=api.get(f"{first}/spec.yaml").text),
    ]
    for response in again:
        wait_for(api, response.json()["id"])
        summary = api.get(f"{response.headers['location']}/summary.csv")
        assert summary.text == api.get(f"{first}/summary.csv").text


def test_an_idempotency_key_gives_the_same_job(api):
    key = {"Idempotency-Key": "once"}
    first, second = (api.post("/v1/jobs", json=TINY, headers=key).json() for _ in range(2))
    assert first["id"] == second["id"]
    problem_of(api.post("/v1/jobs", json=changed(seed=2), headers=key), 409)
    wait_for(api, first["id"])


def test_jobs_are_listed_in_pages_newest_first(server):
    with server.client(server.new_user("pager")) as api:
        ids = [run_job(api, TINY)["id"] for _ in range(3)]
        page = api.get("/v1/jobs", params={"limit": 2, "offset": 1}).json()
        assert [job["id"] for job in page["items"] if job["owner"] == "pager"] == ids[1::-1]
        assert api.get("/v1/jobs", params={"state": "queued"}).json() == {"items": [], "total": 0}
        assert fields_of(api.get("/v1/jobs", params={"limit": 0})) == ["limit"]


def test_deleting_a_job_removes_its_downloads(api):
    path = f"/v1/jobs/{run_job(api, changed(name='a name to forget'))['id']}"
    api.get(f"{path}/results.zarr.zip").raise_for_status()
    api.delete(path).raise_for_status()
    problem_of(api.get(f"{path}/results.zarr.zip"), 404)


def test_a_job_says_when_its_worker_is_compiling(start_server, tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "empty"))
    with start_server().client() as api:
        path = f"/v1/jobs/{submit(api, ENDLESS)['id']}"
        eventually(lambda: api.get(path).json()["compiling"])
        assert not api.post(f"{path}/cancel").json()["compiling"]
