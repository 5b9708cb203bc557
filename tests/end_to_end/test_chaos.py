from support.chaos import ROLES, Chaos, replicate_rows
from support.servers import TINY, run_job


def test_kills_of_every_part_change_no_result_and_leave_no_orphans(start_server):
    spec = {**TINY, "replicates": 400, "keep_counts": 3}
    chaos = Chaos(lambda: start_server(bundle_seconds=0.05))
    job = chaos.run(spec, [*ROLES, "worker"], longest_gap=0.1)
    assert job["state"] == "succeeded", job
    with chaos.server.client() as api:
        undisturbed = run_job(api, {**spec, "replicates": job["replicates"]})
        rows = replicate_rows(api, job)
        assert len(rows) == 1 + 4 * job["replicates"]
        assert rows == replicate_rows(api, undisturbed)
        first, second = (api.get(f"/v1/jobs/{j['id']}/counts/1/2.csv") for j in (job, undisturbed))
        assert first.raise_for_status().text == second.text
