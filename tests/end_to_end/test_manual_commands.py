"""The README's and the tutorial's own commands and code, run as a reader would."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.manual import ROOT, code_blocks


@pytest.fixture
def reader(tmp_path):
    """The options of a process in a folder like the checkout, on an account of its own."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    variables = {name: text for name, text in os.environ.items() if not name.startswith("SEQPLAN_")}
    variables |= {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "XDG_STATE_HOME": str(tmp_path / "state"),
        "XDG_DATA_HOME": str(tmp_path / "data"),
    }
    return {"cwd": tmp_path, "env": variables, "text": True, "stdout": subprocess.PIPE}


def run(language, code, reader):
    program = {"sh": ["bash", "-ec"], "python": [sys.executable, "-c"]}[language]
    return subprocess.run([*program, code], check=True, **reader).stdout


def test_the_tutorial(reader, tmp_path):
    inspected, evaluated, planned, asked = (
        run(*b, reader) for b in code_blocks("docs/tutorial.md")
    )
    assert "normal (15), tumour (15)" in inspected
    assert "unlikely to be chance" in evaluated
    assert "The cheapest design that meets the target" in planned
    assert json.loads((tmp_path / "plan/advice.json").read_text())["verdict"] == "recommended"
    assert "budget" in asked


def test_the_readme(reader, tmp_path):
    (_, make), (_, serve), (_, curl), python = code_blocks("README.md")
    assert make.startswith("make demo")
    demo = re.search(r"^demo:.*\n\t\$\(BIN\)/(.*)", (ROOT / "Makefile").read_text(), re.MULTILINE)
    assert "The cheapest design that meets the target" in run("sh", demo[1], reader)
    assert (tmp_path / "demo/report.pdf").read_bytes().startswith(b"%PDF")

    reader["env"]["SEQPLAN_PORT"] = "0"
    with subprocess.Popen(shlex.split(serve, comments=True), **reader) as server:
        try:
            links = (re.search(r"(http://\S+)/#token=(\S+)", line) for line in server.stdout)
            url, token = next(filter(None, links)).groups()
            posting = f"SEQPLAN_TOKEN={token}\n" + curl.replace("http://127.0.0.1:8000", url)
            assert json.loads(run("sh", posting, reader))["scenarios"] == 4
            assert "svm" in run(*python, reader)
            assert (tmp_path / "report.pdf").read_bytes().startswith(b"%PDF")
        finally:
            server.terminate()
