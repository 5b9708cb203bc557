import shutil
import subprocess
import sys

import pytest

APART = ["unshare", "--mount"]


def test_jobs_and_tokens_can_be_deleted_on_a_full_disk(tmp_path, pytestconfig):
    mount = [*APART, "mount", "-t", "tmpfs", "tmpfs", tmp_path]
    if not shutil.which("unshare") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("may not mount a small disk here")
    command = [*APART, sys.executable, "-m", "tests.service.catalogue.full_disk", tmp_path]
    ran = subprocess.run(command, cwd=pytestconfig.rootpath, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr[-4000:]
