import subprocess
import sys

import pytest

# The libraries load first, since they too would take this for Windows.
AS_ON_WINDOWS = """
import os, sys
import httpx2, pydantic_settings, psutil, tqdm, typer, uuid
from seqplan.cli import main
sys.platform = "win32"
sys.modules.update(resource=None, fcntl=None, pwd=None)
for name in ("getuid", "killpg", "mkfifo", "setsid"):
    delattr(os, name)
main()
"""


@pytest.mark.parametrize("command", [["serve"], ["run", "quickstart", "--out", "out"]])
def test_a_local_server_says_at_once_to_use_wsl2(tmp_path, command):
    command = [sys.executable, "-c", AS_ON_WINDOWS, *command]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "WSL2" in ran.stderr
    assert "Traceback" not in ran.stderr
