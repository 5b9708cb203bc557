"""The short form of `benchmarks.unkind`, and what else ends a request that is under way."""

import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx2
import pytest

from support.servers import ENDLESS, TINY, Server, eventually, run_job, submit
from support.unkind import Unkind, bystander_seconds, seconds_until_idle

LARGE = TINY | {"evaluation": {"test_samples": 50_000}, "replicates": 1}
LARGE_MATRIX = "counts/0/0.h5ad?part=test"  # of 120 MB


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    limits = {"worker_memory": "1GB", "max_disk": "1.5GB"}
    server = Server(tmp_path_factory.mktemp("server"), workers=1, **limits)
    yield server
    server.stop()


def test_unkind_requests_hold_up_no_one_and_end_when_their_caller_goes(server, tmp_path):
    unkind = Unkind(server, tmp_path)
    job = unkind.finished(LARGE)
    for last in range(295, 300):
        unkind.ask("GET", f"{job}/{LARGE_MATRIX}&genes=0-{last}", reads=False)
    unkind.forest_estimated()
    with server.client() as api:
        bystander_seconds(api, tmp_path)
        unkind.stop()
        seconds_until_idle(server)
        assert "seqplan_tasks_in_flight 0" in api.get("/metrics").text


@pytest.mark.parametrize("ending", ["deletion", "revocation"])
def test_a_download_breaks_off_with_its_job_or_token(server, ending):
    with server.client() as administrator:
        token = administrator.post("/v1/tokens", json={"user": "ana"}).json()
        with server.client(token["token"]) as api:
            job = f"/v1/jobs/{run_job(api, LARGE)['id']}"
            with api.stream("GET", f"{job}/{LARGE_MATRIX}") as answer:
                ended = job if ending == "deletion" else f"/v1/tokens/{token['id']}"
                administrator.delete(ended).raise_for_status()
                with pytest.raises(httpx2.TransportError):
                    answer.read()


def test_uploads_that_are_under_way_together_must_fit_their_users_disk(server):
    def status_of_upload(token, connections):
        head = [
            "POST /v1/datasets HTTP/1.1",
            "Host: localhost",
            f"Authorization: Bearer {token}",
            "Content-Type: multipart/form-data; boundary=b",
            f"Content-Length: {10**9}",
            "Expect: 100-continue",
        ]
        line = connections.enter_context(socket.create_connection(("127.0.0.1", server.port), 60))
        line.sendall("\r\n".join([*head, "", ""]).encode())
        return int(line.recv(100).split()[1])

    dan, eve = map(server.new_user, ("dan", "eve"))
    with ExitStack() as connections:
        statuses = [status_of_upload(token, connections) for token in (dan, dan, eve)]
        assert statuses == [100, 429, 100]
    with ExitStack() as connections:
        eventually(lambda: status_of_upload(dan, connections) == 100)


def test_advice_on_a_job_that_is_deleted_is_not_found(server):
    with server.client() as api, ThreadPoolExecutor(1) as thread:
        analysis = {"classifier": {"name": "forest", "trees": 3000}}
        data = TINY["data"] | {"samples": [20, 40, 80]}
        spec = TINY | {"data": data, "analysis": analysis, "replicates": 10}
        job = f"/v1/jobs/{run_job(api, spec)['id']}"
        api.put(f"{job}/sharing", json={"shared": True}).raise_for_status()
        with server.client(server.new_user("ben")) as ben:
            request = {"metric": "error", "target_error": 0.4}
            asking = thread.submit(ben.post, f"{job}/advice", json=request)
            eventually(lambda: asking.done() or "in_flight 0" not in api.get("/metrics").text)
            api.delete(job).raise_for_status()
            assert asking.result().status_code == 404


def test_a_wait_ends_with_its_token_and_no_plain_token_is_named_admin(server):
    with server.client() as api, ThreadPoolExecutor(1) as thread:
        assert api.post("/v1/tokens", json={"user": "admin"}).status_code == 422
        token = api.post("/v1/tokens", json={"user": "cy"}).json()
        with server.client(token["token"]) as cy:
            job = f"/v1/jobs/{submit(cy, ENDLESS)['id']}"
            waiting = thread.submit(cy.get, job, params={"wait": 60})
            time.sleep(0.5)
            api.delete(f"/v1/tokens/{token['id']}").raise_for_status()
            assert waiting.result().status_code == 401
        api.delete(job).raise_for_status()
