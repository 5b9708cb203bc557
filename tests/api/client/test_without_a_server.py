import io
import json
import os
import pickle
import subprocess
import sys

import httpx2
import numpy as np
import pandas as pd
import pytest

import seqplan
from seqplan import Client, InputError, JobFailedError, UnreachableError
from seqplan.cli.flags import by_flags, with_flag
from seqplan.client.folder import replacing_results
from seqplan.client.specs import load_spec
from seqplan.client.uploads import named_files

JOB = {"id": "j", "name": "n", "state": "queued", "progress": {"done": 0, "total": 1}}


def client_of(handler, **options):
    return Client("http://127.0.0.1:1", "t", transport=httpx2.MockTransport(handler), **options)


@pytest.mark.parametrize("line", ["from seqplan import Client", "import seqplan.cli"])
def test_importing_loads_nothing_heavy(line):
    heavy = {"numba", "dask", "distributed", "numpy", "pandas", "fastapi", "pydantic", "tqdm"}
    code = f"import sys; {line}; print(*sys.modules)"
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


@pytest.mark.parametrize(
    ("option", "keyword", "flag"),
    [
        ({"option": "ignore", "value": "N 7"}, "ignore='N 7'", "--ignore 'N 7'"),
        ({"option": "classes", "value": ["a", "b c"]}, "classes=['a', 'b c']", "--classes a 'b c'"),
        ({"option": "sample_column"}, "sample_column=...", "--sample-column COLUMN"),
    ],
)
def test_an_option_that_mends_an_error_is_named_as_the_user_would_write_it(option, keyword, flag):
    error = InputError("x: Say so.", {"errors": [{"field": "x", "message": "Say so.", **option}]})
    assert str(error) == str(pickle.loads(pickle.dumps(error))) == f"x: Say so ({keyword})."
    assert error.worded(with_flag) == f"x: Say so ({flag})."


def test_each_fault_gets_its_own_flag_although_their_messages_are_alike():
    faults = [
        {"field": "data.batch", "message": "Say so.", "option": "sheet", "block": 0},
        {"field": "data.group", "message": "Say so.", "option": "label", "block": 1},
        {"field": "", "message": "Say so."},
    ]
    error = by_flags(InputError("Say so.", {"errors": faults}), {"batch": "--batch"})
    assert error.worded(with_flag).splitlines() == [
        "--batch: Say so (--sheet FILE).",
        "data.group (block 2): Say so (--label COLUMN).",
        "Say so.",
    ]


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


@pytest.mark.parametrize(("is_a_log", "line_end"), [(False, "\r"), (True, "\n")])
def test_a_notebook_gets_a_bar_that_is_redrawn_and_a_log_gets_lines(
    monkeypatch, is_a_log, line_end
):
    stream = io.StringIO()
    monkeypatch.setattr(sys, "stderr", stream)
    if is_a_log:
        monkeypatch.setattr(sys, "__stderr__", stream)
    waiting = JOB | {"waiting": "{no} workers", "finished": None}
    done = JOB | {"state": "succeeded", "finished": "today", "progress": {"done": 4, "total": 4}}
    states = iter([waiting, waiting, done])
    client_of(lambda _: httpx2.Response(200, json=next(states))).job("j").wait()
    *_, rest = stream.getvalue().partition("0 of 1 replicates; {no} workers")
    assert rest.startswith(line_end)
    assert "4 of 4 replicates, succeeded" in rest
    assert ("100%" in rest) != is_a_log


@pytest.mark.parametrize("is_a_log", [False, True])
def test_a_long_wait_shows_compiling_and_one_provisional_design(monkeypatch, is_a_log):
    stream = io.StringIO()
    monkeypatch.setattr(sys, "stderr", stream)
    if is_a_log:
        monkeypatch.setattr(sys, "__stderr__", stream)
    plan = JOB | {"advice_due": True, "seconds_left": 60, "waiting": None, "finished": None}
    counts = iter([0, 0, 1, 5, 10, 15, 20, 50, 90, 100])
    done, looks = [], []

    def handler(request):
        if request.url.path.endswith("findings"):
            looks.append(done[-1])
            words = "So far, 40 samples." if done[-1] >= 15 else None
            return httpx2.Response(200, json={"answer": {"provisional": words}})
        done.append(next(counts))
        now = {"progress": {"done": done[-1], "total": 100}, "compiling": done[-1] == 1}
        state = "succeeded" if done[-1] == 100 else "running"
        return httpx2.Response(200, json=plan | now | {"state": state})

    client_of(handler).job("j").wait()
    assert looks == [10, 20]
    assert stream.getvalue().count("So far, 40 samples.\n") == 1
    assert "1 of 100 replicates, compiling" in stream.getvalue()


def test_a_job_with_every_replicate_done_is_not_said_to_be_starting():
    last_moment = {"state": "running", "waiting": None, "seconds_left": None}
    status = JOB | last_moment | {"progress": {"done": 1, "total": 1}}
    assert "finishing" in repr(client_of(lambda _: httpx2.Response(200, json=status)).job("j"))


def test_a_sign_in_link_serves_as_address_and_token():
    def handler(request):
        return httpx2.Response(200, json={str(request.url): request.headers["Authorization"]})

    client = Client("http://127.0.0.1:1/#token=secret", transport=httpx2.MockTransport(handler))
    assert client.me() == {"http://127.0.0.1:1/v1/me": "Bearer secret"}
    assert "secret" not in repr(client)


def test_numpy_values_are_sent_as_plain_ones():
    requests = []

    def handler(request):
        requests.append(request)
        return httpx2.Response(200, json=JOB)

    job = client_of(handler).job("j")
    job.rows("summary", samples=np.array([20, 40]), reads=None)
    job.advice(budget=np.int64(500))
    assert requests[1].url.query == b"samples=20&samples=40"
    assert json.loads(requests[2].content) == {"budget": 500}


def test_mistakes_are_named_before_anything_is_sent(tmp_path):
    client = client_of(lambda _: httpx2.Response(200, json=JOB))
    job = client.job("j")
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "file").touch()
    mistakes = {
        "not an id": lambda: client.job("."),
        "got ndarray": lambda: client.upload(np.ones((3, 3))),
        "sheet: give a path": lambda: client.upload(tmp_path / "file", {"sample": []}),
        "is a pipe": lambda: client.upload(tmp_path / "pipe"),
        "must end in .png": lambda: job.save_figure("samples", tmp_path / "figure"),
        "is a folder": lambda: job.save_report(tmp_path),
    }
    for message, mistake in mistakes.items():
        with pytest.raises(InputError, match=message):
            mistake()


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


@pytest.mark.parametrize(
    ("counts", "others"),
    [
        ("{}/quant.sf", ["{}/cmd_info.json", "{}/logs/salmon_quant.log", "a/quant.genes.sf"]),
        ("{}/quant.genes.sf", ["{}/quant.sf", "{}/aux_info/meta_info.json"]),
        ("{}_ReadsPerGene.out.tab.gz", ["{}_SJ.out.tab", "{}_Aligned.out.bam", "{}_Log.out"]),
        ("{}.txt", [".DS_Store", ".hidden/{}.txt"]),
    ],
)
def test_a_folder_stands_for_the_counts_in_it(tmp_path, counts, others):
    folder = tmp_path / "run"
    for name in [counts, *others, "samples.csv"]:
        for sample in "ab":
            (folder / name.format(sample)).parent.mkdir(parents=True, exist_ok=True)
            (folder / name.format(sample)).touch()
    files, _ = named_files(folder, folder / "samples.csv", tmp_path)
    assert [name for name, _ in files] == [f"run/{counts.format(sample)}" for sample in "ab"]


def test_a_sample_whose_folder_is_a_link_is_not_passed_over(tmp_path):
    for folder in ("run/a", "work"):
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "quant.sf").touch()
    (tmp_path / "run/b").symlink_to(tmp_path / "work")
    files, _ = named_files(tmp_path / "run", None, tmp_path)
    assert [name for name, _ in files] == ["run/a/quant.sf", "run/b/quant.sf"]


@pytest.mark.parametrize(
    ("columns", "index", "first_row"),
    [
        ({"s": [5, 6]}, None, "5"),
        ({"s": [5, 6]}, ["A", "B"], "A,5"),
        ({"s": [5, 6]}, [7157, 672], "7157,5"),
        ({"s": [5, 6]}, pd.RangeIndex(2, name="sample"), "0,5"),
        ({"class": ["x", "x"]}, pd.RangeIndex(1, 3), "1,x"),
        ({"gene": ["A", "B"], "s": [5, 6]}, [9, 2], "A,5"),
    ],
)
def test_a_frames_index_is_sent_if_it_holds_the_names(tmp_path, columns, index, first_row):
    ((_, file),), _ = named_files(pd.DataFrame(columns, index), None, tmp_path)
    assert file.read_text().splitlines()[1] == first_row


def test_new_results_replace_old_ones_and_spare_the_users_files(tmp_path):
    def write(*names):
        with replacing_results(tmp_path) as staging:
            (staging / "figures").mkdir()
            for name in names:
                (staging / name).write_text("seqplan's")

    (tmp_path / "spec.yaml").write_text("mine")
    write("spec.yaml", "advice.json", "figures/old.png", "summary.csv")
    (tmp_path / "summary.csv").write_text("edited")
    (tmp_path / "figures/own.png").write_text("mine")
    write("spec.yaml", "figures/new.png", "summary.csv")
    files = (
        file for file in tmp_path.rglob("*") if file.is_file() and ".seqplan" not in file.parts
    )
    assert {str(file.relative_to(tmp_path)): file.read_text() for file in files} == {
        "spec.yaml": "seqplan's",
        "spec.yaml.1": "mine",
        "summary.csv": "seqplan's",
        "summary.csv.1": "edited",
        "figures/new.png": "seqplan's",
        "figures/own.png": "mine",
    }
