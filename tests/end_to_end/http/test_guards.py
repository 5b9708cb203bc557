"""Bad requests, against a server of their own whose memory is capped."""

import json
import re
import socket
import subprocess

import psutil
import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from support.servers import TINY, Server, run_job
from tests.end_to_end.http.common import (
    changed,
    cohort_files,
    operations,
    problem_of,
    resampling,
    upload,
)

HEADROOM = 400 * 2**20
BODY_ROUTES = ["/v1/jobs", "/v1/specs", "/v1/estimates", "/v1/tokens"]
LAUGHS = "a0: &a0 [x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 10)}]\n" for n in range(1, 11)
)
MERGES = "a0: &a0 {x: 1}\n" + "".join(
    f"a{n}: &a{n} {{<<: [*a{n - 1}, *a{n - 1}]}}\n" for n in range(1, 60)
)
BOMBS = {
    "nested JSON": ("[" * 40_000 + "]" * 40_000, "nested"),
    "nested YAML": ("a: " + "{b: " * 20_000, "nested"),
    "aliases": (LAUGHS, "aliases"),
    "merges": (MERGES, ""),
    "a loop": ("data: &d [*d]", "nested"),
    "a long string, often": (f"a: &a {'x' * 50_000}\nname: [{'*a,' * 15_000}]", "aliases"),
}


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("guarded"), workers=1, max_upload="2MB")
    with server.client() as api:
        ids = {
            "job_id": run_job(api, TINY)["id"],
            "dataset_id": upload(api, label="condition")["id"],
        }
        yield server, api, ids
    server.stop()


@pytest.fixture
def capped(guarded):
    server, api, _ = guarded
    if not hasattr(psutil, "RLIMIT_DATA"):
        pytest.skip("needs Linux to cap the server's memory")
    process = psutil.Process(server.process.pid)
    before = process.rlimit(psutil.RLIMIT_DATA)
    process.rlimit(psutil.RLIMIT_DATA, (process.memory_info().data + HEADROOM, before[1]))
    yield api
    process.rlimit(psutil.RLIMIT_DATA, before)


@pytest.mark.parametrize("path", BODY_ROUTES)
@pytest.mark.parametrize("bomb", BOMBS)
def test_a_body_that_would_swell_is_refused(capped, path, bomb):
    body, cause = BOMBS[bomb]
    response = capped.post(path, content=body)
    assert cause in problem_of(response, 422)["detail"]
    assert len(response.content) < 10_000


@pytest.mark.parametrize("path", [*BODY_ROUTES, "/v1/datasets"])
def test_an_oversized_body_of_unstated_length_is_refused(capped, path):
    start = b'--b\r\nContent-Disposition: form-data; name="counts"; filename="c"\r\n\r\n'
    body = iter([start, *[b"1" * 2**20] * 8])
    headers = {"Content-Type": "multipart/form-data; boundary=b"}
    detail = problem_of(capped.post(path, content=body, headers=headers), 413)["detail"]
    assert ("2.0 MB" if path == "/v1/datasets" else "1.0 MB") in detail


@pytest.mark.parametrize(("signed_in", "status"), [(False, b"401"), (True, b"413")])
def test_an_upload_is_refused_before_its_first_byte(guarded, signed_in, status):
    server, *_ = guarded
    head = [
        "POST /v1/datasets HTTP/1.1",
        "Host: localhost",
        f"Authorization: Bearer {server.token if signed_in else 'wrong'}",
        "Content-Type: multipart/form-data; boundary=b",
        f"Content-Length: {10**12}",
    ]
    with socket.create_connection(("127.0.0.1", server.port), timeout=60) as connection:
        connection.sendall("\r\n".join([*head, "", ""]).encode())
        assert connection.recv(100).split()[1] == status


def test_unknown_paths_and_methods_are_problems_too(guarded):
    _, api, _ = guarded
    for path in ("/v1/nothing", "/nothing.js", "/%2e%2e/local_server.py", "/%00"):
        problem_of(api.get(path), 404)
    problem_of(api.put("/v1/me"), 405)
    assert api.get("/static-offline-docs/favicon.png", headers={"Range": "junk"}).status_code == 200


def test_head_is_answered_without_a_fault(guarded):
    server, api, _ = guarded
    assert api.head("/v1/presets/quickstart").status_code == 200
    api.get("/healthz").raise_for_status()  # by now the first is in the log
    assert "Traceback" not in server.log.read_text()


def test_extending_takes_a_whole_number_within_the_limits(guarded):
    _, api, ids = guarded
    path, huge = f"/v1/jobs/{ids['job_id']}/extend", ["9" * 400, "9" * 5000, "0x" + "f" * 5000]
    for total in (*huge, "1e400", ".nan", "[4]", "-1", "1000001", "null"):
        problem_of(api.post(path, content=f"replicates: {total}"), 422)


def test_pages_may_load_nothing_from_elsewhere(guarded):
    _, api, _ = guarded
    assert api.get("/").headers["content-security-policy"].startswith("default-src 'self';")
    assert "unsafe" not in api.get("/").headers["content-security-policy"]
    links = re.findall(r'(?:src|href)="([^"]+)"', api.get("/docs").text)
    assert len(links) >= 2
    for link in links:
        assert link.startswith("/")
        api.get(link).raise_for_status()


def test_schemathesis_finds_no_server_error(guarded):
    server, api, ids = guarded
    schema = schemathesis.openapi.from_dict(api.get("/openapi.json").json())
    for result in schema.get_all_operations():
        operation = result.ok()
        modes = [operation.as_strategy(mode) for mode in schemathesis.GenerationMode]

        @settings(max_examples=10, suppress_health_check=list(HealthCheck), phases=[Phase.generate])
        @given(st.one_of(modes), st.integers(0, 3))
        def check(case, real):
            if real and case.method != "DELETE":
                case.path_parameters |= {k: ids[k] for k in ids.keys() & case.path_parameters}
            response = case.call(server.url, headers=dict(api.headers))
            assert response.status_code < 500, case.as_curl_command()

        if not operation.path.endswith(("/extend", "/rerun")):  # they would queue real work
            check()


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner),
    max_leaves=4,
)
PLACES = [(None, name) for name in TINY] + [
    (section, name) for section in ("data", "analysis", "evaluation") for name in TINY[section]
]


@settings(max_examples=250)
@given(st.sampled_from(PLACES), VALUES)
def test_no_value_in_a_spec_is_a_server_error(guarded, place, value):
    section, name = place
    spec = changed(**{section: {name: value}}) if section else {**TINY, name: value}
    assert guarded[1].post("/v1/specs", content=json.dumps(spec)).status_code in (200, 422)


def test_every_example_in_the_docs_runs(guarded, tmp_path):
    server, api, _ = guarded
    for name, content in cohort_files().values():
        (tmp_path / name).write_bytes(content)
    variables = {
        "SEQPLAN_URL": server.url,
        "SEQPLAN_TOKEN": server.token,
        "JOB_ID": run_job(api, TINY)["id"],
        "DATASET_ID": upload(api, label="condition")["id"],
        "TOKEN_ID": api.post("/v1/tokens", json={"user": "gone"}).json()["id"],
    }
    evaluation = run_job(api, resampling({"id": variables["DATASET_ID"]}))["id"]
    (tmp_path / "model.json").write_bytes(api.get(f"/v1/jobs/{evaluation}/model.json").content)
    for _, path, about in sorted(operations(api), key=lambda operation: operation[0] == "DELETE"):
        command = about["description"].split("```")[-2].removeprefix("sh").strip()
        run = subprocess.run(
            f"{command} --fail-with-body -sS",
            shell=True,
            env=variables | {"JOB_ID": evaluation} if "/model" in path else variables,
            cwd=tmp_path,
            capture_output=True,
        )
        assert run.returncode == 0, (path, run.stdout, run.stderr)
