import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
# Its own network with nothing but loopback, its own mounts, and no process left when it ends.
UNSHARE = ["unshare", "--map-root-user", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
SET_UP = """
    set -e
    ip link set lo up
    mount --bind "$0/srv" /srv
    mount --bind "$0/hosts" /etc/hosts
    exec "$@"
"""


@pytest.fixture
def rehearse(tmp_path):
    """Run a module of this folder in a stand-in for a machine, where every name is loopback."""
    (tmp_path / "srv").mkdir()
    (tmp_path / "hosts").write_text(f"127.0.0.1 localhost api scheduler {os.uname().nodename}\n")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"], "/usr/sbin"])
    variables = {"PATH": path, "PYTHONPATH": str(ROOT), "XDG_STATE_HOME": "/srv/state"}

    def run(*command):
        return subprocess.run(
            ["env", *UNSHARE, "sh", "-c", SET_UP, tmp_path, *command],
            env={k: v for k, v in os.environ.items() if not k.startswith("SEQPLAN_")} | variables,
            cwd=tmp_path,
            capture_output=True,
            text=True,
            timeout=300,
        )

    if run("true").returncode:
        pytest.skip("needs Linux namespaces and the `ip` command")

    def rehearse(module, *arguments):
        done = run(sys.executable, "-m", f"tests.end_to_end.deploy.{module}", *arguments)
        assert done.returncode == 0, done.stderr[-6000:]
        return done.stdout.splitlines()[-1]

    return rehearse
