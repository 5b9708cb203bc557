"""Starting, being found, and stopping."""

import json
import re
import shutil
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager

import psutil
import pytest

from seqplan import Client, local_server
from seqplan.local_server import ServerStartError
from support.servers import (
    TINY,
    connect,
    eventually,
    run_job,
    still_running,
    submit,
    wait_for,
)
from tests.end_to_end.http.common import problem_of, upload


@pytest.fixture(autouse=True)
def own_account(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.delenv("SEQPLAN_TOKEN", raising=False)


@contextmanager
def serving(data_dir):
    """Run `seqplan serve` without workers; give its process and its first line."""
    command = [sys.executable, "-m", "seqplan", "serve", "--port", "0", "--workers", "0"]
    with (
        data_dir.with_suffix(".log").open("a") as log,
        subprocess.Popen(
            [*command, "--data-dir", data_dir], stdout=subprocess.PIPE, stderr=log, text=True
        ) as process,
    ):
        try:
            yield process, process.stdout.readline()
        finally:
            process.kill()


def test_serve_makes_a_private_token_that_commands_find_only_while_it_runs(tmp_path):
    data = tmp_path / "data"
    with serving(data) as (process, greeting):
        url, token = re.search(r"(http://\S+)/#token=(\S+)", greeting).groups()
        assert local_server.find() == local_server.Address(url, token)
        with Client(url.replace("127.0.0.1", "localhost") + "/") as client:
            assert (client.url, client.jobs()) == (url, [])
        assert local_server.at("http://127.0.0.1:1") is None
        for file in [data / "admin-token", *(tmp_path / "state").rglob("*.json")]:
            assert token in file.read_text()
            assert file.stat().st_mode & 0o777 == 0o600

        with connect(url, token) as api:
            problem_of(api.get("/readyz"), 503)
            with api.stream("GET", f"/v1/jobs/{submit(api, TINY)['id']}/events") as stream:
                lines = stream.iter_lines()
                assert "worker" in json.loads(next(lines)[5:])["waiting"]
                children = psutil.Process(process.pid).children(recursive=True)
                process.terminate()
                list(lines)  # raises if the stream is cut off, not ended
        assert process.wait(60) == 0
        assert not still_running(children)
        assert local_server.find() is None

    with serving(data) as (process, greeting):
        assert token not in greeting  # output that is no terminal may be a log
        address = local_server.find()
        assert address.token == token
        process.kill()
        process.wait()
        with socket.create_server(("127.0.0.1", int(address.url.rpartition(":")[2]))):
            assert local_server.at(address.url) is None
    log = data.with_suffix(".log").read_text()
    assert token not in log
    assert "stopped" in [json.loads(line)["message"] for line in log.splitlines()]


def test_a_private_server_is_not_announced_and_dies_with_its_parent(tmp_path):
    script = (
        "import sys; from seqplan.private_server import private_server\n"
        "with private_server(sys.argv[1], 1) as s: print(s.url, s.token, flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script, tmp_path / "data"], **pipes) as parent:
        with connect(*parent.stdout.readline().split()) as api:
            api.get(f"/v1/jobs/{submit(api, TINY)['id']}/tables").raise_for_status()
        family = psutil.Process(parent.pid).children(recursive=True)
        listening = [s for p in family for s in p.net_connections() if s.status == "LISTEN"]
        assert local_server.find() is None
        parent.kill()
    assert len(family) >= 4  # the API, the scheduler, a worker and a helper
    assert {each.laddr.ip for each in listening} == {"127.0.0.1"}
    eventually(lambda: not still_running(family))


def test_a_busy_folder_or_port_is_named(server, start_server):
    with pytest.raises(ServerStartError, match=re.escape(str(server.data_dir))):
        start_server(server.data_dir)
    with pytest.raises(ServerStartError, match=f"port {server.port}: Address already in use"):
        start_server(port=server.port)


def test_a_backup_of_a_running_server_restores_everything(start_server, tmp_path):
    """The steps of docs/operating.md: the catalogue first, then the store."""
    first, backup = start_server(bundle_seconds=0.05), tmp_path / "backup"
    token = first.new_user("ana")
    with first.client(token) as api:
        dataset = upload(api, label="condition")
        job = run_job(api, TINY)
        paths = [f"/v1/jobs/{job['id']}/{name}" for name in ("replicates.csv", "counts/0/0.csv")]
        paths.append(f"/v1/datasets/{dataset['id']}/specs/evaluate")
        before = [api.get(path).raise_for_status().content for path in paths]
        unfinished = submit(api, {**TINY, "replicates": 200})["id"]
        eventually(lambda: api.get(f"/v1/jobs/{unfinished}").json()["progress"]["done"])

        backup.mkdir()
        with closing(sqlite3.connect(first.data_dir / "catalogue.sqlite")) as catalogue:
            catalogue.execute("VACUUM INTO ?", [str(backup / "catalogue.sqlite")])
        wait_for(api, unfinished)
        shutil.copytree(first.data_dir / "store", backup / "store")
        paths.append(f"/v1/jobs/{unfinished}/replicates.csv")
        before.append(api.get(paths[-1]).raise_for_status().content)
    first.stop()
    shutil.rmtree(first.data_dir)

    with start_server(backup).client(token) as api:
        assert wait_for(api, unfinished)["state"] == "succeeded"
        assert [api.get(path).content for path in paths] == before
