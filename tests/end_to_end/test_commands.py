import json
import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pandas as pd
import psutil
import pytest
import xarray

from support.servers import ENDLESS, TINY, eventually, still_running
from tests.end_to_end.labs import write_pilot

COMMAND = [sys.executable, "-m", "seqplan"]


@pytest.fixture
def seqplan(server, tmp_path):
    """Run a command in an empty folder, as a user of the shared server."""
    variables = {"SEQPLAN_URL": server.url, "SEQPLAN_TOKEN": server.token}
    (tmp_path / "tiny.yaml").write_text(json.dumps(TINY))

    def run(words, exit_code=0, **more):
        done = subprocess.run(
            COMMAND + words.format(url=server.url).split(),
            cwd=tmp_path,
            env=os.environ | variables | more,
            capture_output=True,
            text=True,
        )
        assert done.returncode == exit_code, done.stderr
        assert "Traceback" not in done.stderr
        return json.loads(done.stdout) if "--json" in words else done.stdout + done.stderr

    return run


def test_a_killed_local_run_resumes_and_matches_a_servers(seqplan, tmp_path):
    words = "run tiny.yaml --set replicates=1500 --set keep_counts=1"
    local = f"{words} --workers 1 --out local"
    slow = os.environ | {"SEQPLAN_BUNDLE_SECONDS": "0.02"}
    first = subprocess.Popen(COMMAND + local.split(), cwd=tmp_path, env=slow)
    catalogue = tmp_path / "local/.seqplan/service/catalogue.sqlite"

    def started_job():
        if list(tmp_path.glob("local/.seqplan/job-*")):
            with closing(sqlite3.connect(catalogue)) as database:
                return database.execute("SELECT id FROM jobs WHERE state != 'queued'").fetchone()
        return None

    (job_id,) = eventually(started_job, 300)
    helpers = psutil.Process(first.pid).children(recursive=True)
    first.send_signal(signal.SIGKILL)
    first.wait()
    eventually(lambda: not still_running(helpers))

    printed = seqplan(local)
    assert job_id in printed
    assert "Mean error" in printed
    seqplan(f"{words} --server {{url}} --out remote")
    out = tmp_path / "local"
    for table in ["summary", "recovery", "densities", "ranks"]:
        assert (out / f"{table}.csv").read_text() == (tmp_path / f"remote/{table}.csv").read_text()
    assert (out / "report.pdf").read_bytes().startswith(b"%PDF")
    assert list(out.glob("figures/*.png"))
    assert "seed: 1" in (out / "spec.yaml").read_text()
    assert xarray.open_zarr(out / "results.zarr").sizes["replicate"] == 1500


def test_a_job_from_submit_to_delete(seqplan, tmp_path):
    job = seqplan("submit tiny.yaml --wait --json")["id"]
    assert job in seqplan("jobs")
    assert seqplan(f"extend {job} --replicates 6 --wait --json")["progress"]["done"] == 12
    assert seqplan(f"share {job} --json")["shared"]
    seqplan(f"download {job} --out got --replicates-csv")
    assert len(pd.read_csv(tmp_path / "got/replicates.csv")) == 24
    seqplan(f"delete {job}")
    seqplan(f"status {job}", exit_code=5)


def test_cancel_and_names_that_hold_terminal_codes(seqplan, tmp_path):
    (tmp_path / "long.json").write_text(json.dumps(ENDLESS | {"name": "[red]\x1b[2J α"}))
    job = seqplan("submit long.json").strip()
    printed = seqplan(f"cancel {job}")
    assert "[red]\N{REPLACEMENT CHARACTER}[2J α" in printed
    assert "cancelled" in printed
    assert "[2J ?" in seqplan(f"status {job}", PYTHONIOENCODING="ascii")


def test_tokens_let_people_in_until_they_are_revoked(seqplan):
    made = seqplan("token create ana --json")
    assert seqplan("jobs --json", SEQPLAN_TOKEN=made["token"]) is not None
    assert made["token"] not in seqplan("token list")
    seqplan("token list", exit_code=4, SEQPLAN_TOKEN=made["token"])
    seqplan(f"token revoke {made['id']}")
    seqplan("jobs", exit_code=4, SEQPLAN_TOKEN=made["token"])


def test_inspect_says_the_same_here_and_on_a_server(seqplan, tmp_path):
    write_pilot(tmp_path)
    words = "inspect counts.tsv --sheet samples.csv --label condition"
    here, there = seqplan(f"{words} --json"), seqplan(f"{words} --server {{url}} --json")
    assert (here["genes"], here["classes"]) == (520, {"control": 12, "treated": 12})
    assert there == here | {"id": there["id"]}
    by_batch = seqplan(f"{words} --batch lane")
    assert "lane   control   treated" in by_batch
    assert "Batch (lane) alone gives a balanced error of" in by_batch


def test_evaluate_finds_the_signal(seqplan, tmp_path):
    _, sheet = write_pilot(tmp_path)
    pd.read_csv(sheet).assign(age=[31, 45, 52] * 8).to_csv(sheet, index=False)
    files = "counts.tsv --sheet samples.csv --label condition"
    files += " --batch lane --covariates age lane"
    seqplan(f"evaluate {files} --set replicates=8 --server {{url}} --out found")
    assert set(pd.read_csv(tmp_path / "found/subgroups.csv")["covariate"]) == {"age", "lane"}
    summary = pd.read_csv(tmp_path / "found/summary.csv")
    assert summary.query("scenario == 0 and metric == 'balanced_error'")["mean"].min() < 0.1


def test_a_new_target_reuses_the_plans_grid(seqplan, server, api, tmp_path):
    write_pilot(tmp_path)
    words = "plan counts.tsv --sheet samples.csv --label condition --set replicates=30"
    words += " --set data.samples=[24,60] --server {url} --out plan --json"
    first = seqplan(f"{words} --target-error 0.3")
    assert first["advice"]["design"]["samples"] == 24
    second = seqplan(f"{words} --target-error 0.3 --budget 1")
    assert second["id"] == first["id"]
    assert json.loads((tmp_path / "plan/advice.json").read_text())["design"] is None

    api.put(f"/v1/jobs/{first['id']}/sharing", json={"shared": True})
    words = f"plan --job {first['id']} --budget 1e6 --out again"
    printed = seqplan(words, SEQPLAN_TOKEN=server.new_user("planning-colleague"))
    api.put(f"/v1/jobs/{first['id']}/sharing", json={"shared": False})
    advice = json.loads((tmp_path / "again/advice.json").read_text())
    assert advice["design"]
    assert advice["reason"] in printed
    assert "The report keeps to what the job's owner asked" in printed


@pytest.mark.parametrize(
    ("words", "exit_code", "message"),
    [
        ("submit tiny.yaml --set data.sampels=9", 2, "did you mean 'samples'?"),
        ("run tiny.yaml --set replicates --out x", 2, "write FIELD=VALUE"),
        ("run tiny.yaml --set seed=[1 --out x", 2, "not valid YAML"),
        ("run missing.yaml --out x", 2, "neither a file nor a preset"),
        ("run tiny.yaml --server {url} --out tiny.yaml", 2, "tiny.yaml is a file"),
        ("inspect missing.tsv", 2, "no such file"),
        ("plan --out x", 2, "give one of"),
        ("plan --spec no-pilot --target-error 10 --out x", 2, "below 1"),
        ("plan --spec no-pilot --label a --out x", 2, "--label goes with"),
        ("jobs --server lab", 2, "http://"),
        ("serve --data-dir here --port 99999", 2, "port"),
    ],
)
def test_a_mistake_gets_a_message_and_an_exit_code(seqplan, words, exit_code, message):
    assert message in seqplan(words, exit_code)
