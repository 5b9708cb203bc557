from support.chaos import ADVISED, ROLES, Chaos, results_of
from support.servers import run_job


def test_kills_and_freezes_change_no_result_and_leave_no_orphans(start_server, monkeypatch):
    monkeypatch.setenv("DASK_DISTRIBUTED__SCHEDULER__WORKER_TTL", "5s")
    spec = ADVISED | {"replicates": 300, "keep_counts": 3}
    chaos = Chaos(lambda: start_server(bundle_seconds=0.05))
    job = chaos.run(spec, [*ROLES, "frozen worker"], ["helper"], longest_gap=0.1)
    assert job["state"] == "succeeded", job
    with chaos.server.client() as api:
        undisturbed = run_job(api, spec | {"replicates": job["replicates"]})
        results = results_of(api, job)
        assert len(results[0]) == 1 + 6 * job["replicates"]
        assert results == results_of(api, undisturbed)
