import json
import subprocess
import sys

import httpx2
import numpy as np
import pytest

import seqplan
from seqplan import Client, InputError, JobFailedError, UnreachableError
from seqplan.client.folder import replacing_results
from seqplan.client.specs import load_spec
from seqplan.client.uploads import count_files

JOB = {"id": "j", "name": "n", "state": "queued", "progress": {"done": 0, "total": 1}}


def client_of(handler, **options):
    return Client("http://127.0.0.1:1", "t", transport=httpx2.MockTransport(handler), **options)


@pytest.mark.parametrize("module", ["seqplan", "seqplan.cli"])
def test_importing_loads_nothing_heavy(module):
    heavy = {"numba", "dask", "distributed", "numpy", "pandas", "fastapi", "pydantic"}
    code = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert "httpx2" in loaded.stdout.split()
    assert heavy.isdisjoint(loaded.stdout.split())


@pytest.mark.parametrize(
    ("status", "kind"),
    [
        (401, seqplan.AuthenticationError),
        (403, seqplan.ForbiddenError),
        (404, seqplan.NotFoundError),
        (409, seqplan.ConflictError),
        (422, seqplan.InputError),
        (429, seqplan.OverLimitError),
        (500, seqplan.ServerError),
    ],
)
def test_errors_are_typed_and_carry_the_servers_message(status, kind):
    problem = {"detail": "seed: no", "errors": [{"field": "seed", "message": "no"}]}
    headers = {"content-type": "application/problem+json"}
    client = client_of(lambda _: httpx2.Response(status, json=problem, headers=headers))
    with pytest.raises(kind, match="seed: no") as raised:
        client.job("j")
    assert (raised.value.status, raised.value.fields) == (status, {"seed": "no"})


def test_a_submit_whose_answer_was_lost_is_repeated_under_the_same_key():
    keys = []

    def handler(request):
        keys.append(request.headers["Idempotency-Key"])
        if len(keys) < 3:
            raise httpx2.ReadError("lost")
        return httpx2.Response(202, json=JOB)

    assert client_of(handler).submit("quickstart").id == "j"
    assert len(keys) == 3
    assert len(set(keys)) == 1


def test_a_call_that_would_act_twice_is_not_repeated():
    calls = []

    def handler(request):
        calls.append(request)
        raise httpx2.ReadError("lost")

    with pytest.raises(UnreachableError):
        client_of(handler).create_token("ana")
    assert len(calls) == 1


def test_waiting_for_a_failed_job_raises_its_reason():
    failed = JOB | {"state": "failed", "error": "out of memory"}
    with pytest.raises(JobFailedError, match="out of memory"):
        client_of(lambda _: httpx2.Response(200, json=failed)).job("j").wait(progress=False)


def test_a_notebook_gets_a_bar_that_updates_in_place(monkeypatch):
    shown = []

    class Display:
        def display(self, *_, **__):
            return self

        def update(self, bundle, raw):
            shown.append(bundle["text/html"])

    monkeypatch.setitem(sys.modules, "ipykernel", object())
    monkeypatch.setitem(sys.modules, "IPython.display", Display())
    waiting = JOB | {"waiting": "<b>no workers"}
    states = iter([waiting, waiting, JOB | {"state": "succeeded"}])
    client_of(lambda _: httpx2.Response(200, json=next(states))).job("j").wait()
    assert len(shown) == 2
    assert "<progress value='0' max='1'>" in shown[0]
    assert "&lt;b&gt;no workers" in shown[0]


def test_changes_reach_every_block_and_a_parts_own_settings():
    spec = {
        "data": [{"samples": 10}, {"reads": "1M"}],
        "analysis": {"classifier": "svm"},
        "evaluation": {"test_samples": 50},
        "seed": 1,
    }
    changes = {"data.samples": np.array([20, 30]), "analysis.classifier.cost": 10}
    changed = load_spec(spec, changes | {"evaluation.holdout": 0.3, "seed": None})
    assert json.loads(json.dumps(changed)) == {
        "data": [{"samples": [20, 30]}, {"reads": "1M", "samples": [20, 30]}],
        "analysis": {"classifier": {"name": "svm", "cost": 10}},
        "evaluation": {"holdout": 0.3},
    }
    assert spec["seed"] == 1


def test_an_unknown_preset_lists_the_known_ones():
    with pytest.raises(InputError, match="quickstart"):
        load_spec("quikstart")


def test_files_of_one_name_keep_the_folders_that_tell_them_apart(tmp_path):
    for name in ["salmon/a/quant.sf", "salmon/b/quant.sf", "salmon/.DS_Store"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    names = [name for name, _ in count_files(tmp_path / "salmon", tmp_path)]
    assert names == ["salmon/a/quant.sf", "salmon/b/quant.sf"]


def test_new_results_replace_old_ones_and_spare_the_users_files(tmp_path):
    def write(*names):
        with replacing_results(tmp_path) as staging:
            (staging / "figures").mkdir()
            for name in names:
                (staging / name).write_text("seqplan's")

    (tmp_path / "spec.yaml").write_text("mine")
    write("spec.yaml", "advice.json", "figures/old.png")
    (tmp_path / "figures/own.png").write_text("mine")
    write("spec.yaml", "figures/new.png")
    files = (
        file for file in tmp_path.rglob("*") if file.is_file() and ".seqplan" not in file.parts
    )
    assert {str(file.relative_to(tmp_path)): file.read_text() for file in files} == {
        "spec.yaml": "seqplan's",
        "spec.yaml.1": "mine",
        "figures/new.png": "seqplan's",
        "figures/own.png": "mine",
    }
