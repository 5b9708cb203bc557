"""A model and a metric need a file each. Nothing else knows them by name."""

import os
from pathlib import Path

import pytest
from playwright.sync_api import expect

from support.servers import run_job

TOYS = Path(__file__).parents[1] / "toys"


def test_a_toy_model_and_metric_get_findings_a_report_and_a_page(visit, start_server, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(TOYS), prepend=os.pathsep)
    server = start_server()
    data = {"model": "dice", "samples": [10, 30, 90], "loading": [0.1, 0.2]}
    with server.client() as api:
        job = run_job(api, {"seed": 1, "data": data})
        findings = api.get(f"/v1/jobs/{job['id']}/findings").json()
        rows = api.get(f"/v1/jobs/{job['id']}/summary?samples=90&loading=0.1").json()
    best = max(row["mean"] for row in rows)
    assert (findings["kind"], findings["metric"]) == ("forecast", "youden")
    assert findings["focus"]["setting"] == ["90 samples", "loading 0.1"]
    assert findings["leaderboard"][0]["mean"] == pytest.approx(best, abs=1e-12)
    assert findings["trends"][0]["is_beyond_noise"]
    assert all(findings[part] for part in ("lead", "ranking", "conditions"))

    reader = visit(server, server.token)
    reader.go(f"/jobs/{job['id']}")
    reader.wait_for_results()
    reader.sees(f"has a mean Youden’s index of {best:.1%}")
    expect(reader.column("Mean").first).to_contain_text(f"{best:.1%}")
    for axis in ("samples", "loading", "the number of genes"):
        expect(reader.plot(f"Youden’s index against {axis}")).to_be_visible()
    expect(reader.filter("Loading")).to_have_value("0.1")

    reader.field("Target (%)").fill("50")
    reader.press("Get the advice")
    reader.sees("Youden’s index of 50.0% or more")
    expect(reader.plot("What money buys")).to_be_visible()
    report = reader.report_text()
    for text in (reader.headline(), "fifty throws of a die", "Genes are not dice."):
        assert text in report
