import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
LASTING = ["api", "scheduler", "worker"]


@pytest.fixture(scope="module")
def compose(tmp_path_factory):
    """The compose file as Docker reads it, where no variable is set and no .env exists."""
    path = os.pathsep.join([str(ROOT / ".tools" / "bin"), os.environ["PATH"]])
    program = shutil.which("docker-compose", path=path) or pytest.skip("needs docker-compose")
    file = shutil.copy(ROOT / "deploy" / "compose.yaml", tmp_path_factory.mktemp("deploy"))
    command = [program, "-f", file, "config", "--format", "json"]
    return json.loads(subprocess.run(command, env={}, capture_output=True, check=True).stdout)


def test_only_the_api_is_reachable_and_only_it_holds_the_data(compose):
    services = compose["services"]
    assert [name for name in services if services[name].get("ports")] == ["api"]
    assert services["api"]["ports"][0]["host_ip"] == "127.0.0.1"
    assert compose["networks"]["cluster"]["internal"]
    for name in ("scheduler", "worker"):
        assert list(services[name]["networks"]) == ["cluster"]
        assert [volume["source"] for volume in services[name]["volumes"]] == ["keys"]
    assert set(compose["volumes"]) == {"data", "keys"}


def test_services_share_one_image_restart_and_hold_no_secret(compose):
    services = compose["services"]
    assert len({service["image"] for service in services.values()}) == 1
    assert {services[name]["restart"] for name in LASTING} == {"unless-stopped"}
    assert "container_name" not in services["worker"]  # which would forbid --scale
    assert not re.search("token|secret|password", json.dumps(services), re.IGNORECASE)


def test_the_image_is_not_root_and_copies_files_that_exist():
    lines = [line.split() for line in (ROOT / "deploy" / "Dockerfile").read_text().splitlines()]
    assert [words[1] for words in lines if words[:1] == ["USER"]] == ["seqplan"]
    copied = [name for words in lines if words[:1] == ["COPY"] for name in words[1:-1]]
    assert {"api", "service", "workers", "pyproject.toml"} <= set(copied)
    assert all((ROOT / name).exists() for name in copied)


def test_the_compose_commands_run_a_job(compose, rehearse, api, tiny_job):
    summary = rehearse("run_compose", json.dumps(compose["services"]))
    assert json.loads(summary) == api.get(f"{tiny_job}/summary").json()


def test_the_slurm_example_runs_a_job(rehearse, api, tiny_job):
    summary = rehearse("run_slurm", ROOT / "deploy" / "slurm_workers.py")
    assert json.loads(summary) == api.get(f"{tiny_job}/summary").json()
