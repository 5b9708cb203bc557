import json

import pytest
import yaml

from support.servers import TINY, run_job
from tests.end_to_end.http.common import changed, fields_of, problem_of, table

BAD = {
    "misspelt field": (changed(data={"sampels": 60}), "data.sampels", "'samples'"),
    "correlation out of range": (changed(data={"correlation": 1.5}), "data.correlation", "below 1"),
    "more markers than genes": (changed(data={"global_markers": 500}), "data.genes", "raise genes"),
    "NaN": (changed(data={"noise": float("nan")}), "data.noise", "finite"),
    "empty axis": (changed(data={"samples": []}), "data.samples", "value"),
    "too few samples": (
        changed(data={"samples": 4}, analysis={"classifier": {"name": "knn", "k": 9}}),
        "data.samples",
        "knn",
    ),
    "grid past the limit": (
        changed(data={"samples": list(range(20, 120)), "genes": list(range(300, 400))}),
        "data",
        "5,000",
    ),
}
ODD = {
    "odd samples": changed(data={"samples": 37}),
    "unequal classes": changed(data={"class_share": 0.3}),
    "partial last block": changed(data={"global_markers": 7}),
    "no subclass markers": changed(data={"subclass_markers": 0}),
    "constant genes": changed(data={"reads": 20}, analysis={"classifier": ["lda", "knn", "svm"]}),
}


@pytest.mark.parametrize("path", ["/v1/jobs", "/v1/specs", "/v1/estimates"])
@pytest.mark.parametrize("case", BAD)
def test_a_bad_spec_is_refused_with_its_field_and_fix(api, path, case):
    spec, field, fix = BAD[case]
    before = api.get("/v1/jobs").json()["total"]
    error = problem_of(api.post(path, content=json.dumps(spec)), 422)["errors"][0]
    assert error["field"] == field
    assert fix in error["message"]
    assert api.get("/v1/jobs").json()["total"] == before


@pytest.mark.parametrize("case", ODD)
def test_an_odd_spec_runs(api, case):
    summary = table(api, f"/v1/jobs/{run_job(api, ODD[case])['id']}/summary.csv")
    assert (summary["replicates"] == 4).all()
    assert summary["mean"].between(0, 0.75).all()


@pytest.mark.parametrize(
    "content_type", ["application/x-www-form-urlencoded", "application/json", "text/yaml", None]
)
@pytest.mark.parametrize("write", [json.dumps, yaml.safe_dump])
def test_a_spec_is_read_whatever_its_content_type(api, content_type, write):
    headers = {"Content-Type": content_type} if content_type else {}
    checked = api.post("/v1/specs", content=write(TINY), headers=headers).raise_for_status().json()
    assert checked["spec"] == yaml.safe_load(checked["yaml"]) == TINY
    assert checked["resolved"]["metrics"] == ["error"]
    assert (checked["scenarios"], checked["pipelines"]) == (2, 2)


@pytest.mark.parametrize("body", [b"", b"[1]", b"a: [", b"\xff\xfe", b'{"name": "\\ud800"}'])
def test_a_body_that_is_no_spec_is_refused(api, body):
    assert fields_of(api.post("/v1/jobs", content=body)) == ["spec"]


def test_every_preset_is_a_valid_spec(api):
    presets = api.get("/v1/presets").json()["presets"]
    assert presets[0]["name"] == "quickstart"
    for preset in presets:
        text = api.get(f"/v1/presets/{preset['name']}.yaml").text
        assert api.post("/v1/specs", content=text).json()["spec"] == preset["spec"]
    assert "quickstart" in problem_of(api.get("/v1/presets/quikstart"), 404)["detail"]


def test_an_estimate_lists_the_scenarios_and_measures_the_time(api):
    estimate = api.post("/v1/estimates", json=TINY).raise_for_status().json()
    assert [scenario["samples"] for scenario in estimate["scenarios"]] == [20, 30]
    assert estimate["seconds"] > 0
