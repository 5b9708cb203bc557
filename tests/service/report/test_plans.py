from dataclasses import replace

import numpy as np
import pytest

from seqplan_service.render import figures, report
from seqplan_service.render.findings import worded_findings
from seqplan_workers.models.base import Inputs
from support.held import advised, answer_of, computed
from support.specs import awkward_dataset, pages
from tests.service.figures.layout import chart, collisions


@pytest.fixture(scope="module")
def forecast():
    document = {
        "seed": 1,
        "replicates": 20,
        "data": {
            "model": "pilot",
            "dataset": "d",
            "samples": [12, 30, 60],
            "reads": ["10K", "100K"],
        },
        "analysis": {"classifier": ["lda", "knn"]},
        "metrics": ["balanced_error", "auc"],
    }
    dataset = awkward_dataset(genes=520)
    unbatched = replace(dataset, facts=dataset.facts.model_copy(update={"columns": {}}))
    return computed(document, {"d": unbatched})


def test_a_forecast_shows_its_range_the_pilot_and_the_fit(forecast):
    assert "is forecast to have" in answer_of(forecast).headline
    assert "eight in ten such studies" in answer_of(forecast).headline
    (panel,) = chart(forecast, "forecast").panels
    assert [rule.value for rule in panel.rules if rule.on == "x"] == [28]
    assert sum(series.band is not None for series in panel.series) == 1
    assert len(chart(forecast, "fit").panels) == 6
    for name in figures.available(forecast):
        assert collisions(chart(forecast, name)) == [], name


def test_a_recommendation_leads_the_report_and_is_marked_in_its_figure_and_table(forecast):
    results = advised(forecast, target_error=0.25, budget=9000)
    design, content = results.advice["design"], report.content(results)
    assert content["headline"] == worded_findings(results).advice.reason
    frontier = chart(results, "frontier")
    marked = frontier.panels[0].series[-1]
    assert (*marked.x, *marked.y) == (design["cost"], design["assured"])
    assert collisions(frontier) == []
    (table,) = (each for each in content["body"] if "at each cost" in each.get("caption", ""))
    (bold,) = ([cell for cell, _ in row] for row in table["rows"] if row[0][1])
    assert bold[:2] == [design["pipeline_title"], str(design["samples"])]


def test_a_reviewer_finds_both_studies_on_page_one_and_the_reasons_in_the_methods(forecast):
    results = advised(forecast, target=0.25, prevalence=0.2, currency="€")
    advice = worded_findings(results).advice
    design, validation, (first, *rest) = advice.design, advice.validation, pages(results)
    half = design.samples // 2
    assert f"for training: {half} “" in first
    assert f"Training {half} {half} {design.samples} " in first
    assert f"Validation {validation.cases} {validation.controls} {validation.samples} " in first
    assert f"€{int(validation.total_cost):,}" in first
    text = " ".join(rest)
    assert "was to reach balanced error of 25.0% or less on new samples" in text
    assert all(source in text for source in ("Dobbin KK", "Riley RD", "public cohorts left out"))
    assert advice.justification[:60] in text
    assert advice.justification.endswith("(at placeholder prices).")
    assert 110 < len(advice.justification.split()) <= 160
    assert f"{validation.people_to_screen_with_dropout:,} at 20% prevalence" in advice.justification

    (panel,) = chart(results, "design").panels
    curve, marked = panel.series[-2:]
    assert (*marked.x, *marked.y) == (design.samples, design.assured)
    assert curve.x.max() > design.samples
    for name in ("design", "forecast"):
        assert ("y", 0.25, "target") in chart(results, name).panels[0].rules
        assert collisions(chart(results, name)) == []


def test_a_plans_report_says_when_it_has_no_advice(forecast):
    first, *others = report.content(forecast)["cautions"]
    assert "no recommended design" in first
    assert report.content(advised(forecast, target_error=0.25))["cautions"] == others


def test_default_prices_are_called_so(forecast):
    for prices, said in (({}, True), ({"cost_per_sample": 80}, False)):
        findings = answer_of(advised(forecast, budget=10, **prices)).findings
        assert any("default prices of 100 per sample" in each for each in findings) == said


def test_all_of_page_one_speaks_of_the_advices_metric(forecast):
    findings = worded_findings(advised(forecast, metric="AUC", target_error=0.8))
    assert findings.metric == "auc"
    trends = [each for each in findings.answer.findings if "going from" in each]
    assert len(trends) == 2
    assert all("the AUC" in each for each in trends)


def test_trends_say_when_they_are_only_near_the_design(forecast):
    findings = worded_findings(advised(forecast, budget=4500))
    assert not findings.advice.design.on_grid
    trends = [each for each in findings.answer.findings if "going from" in each]
    assert [each.partition(",")[0] for each in trends] == ["Near that design"] * 2


def test_a_design_on_the_grid_reads_the_same_everywhere(forecast):
    findings = worded_findings(results := advised(forecast, target_error=0.45))
    assert "fresh replicates count only for balanced error" in str(report.content(results)["body"])
    design, leader = findings.advice.design, findings.leaderboard[0]
    assert (design.on_grid, findings.focus.scenario) == (True, design.scenario)
    assert (leader.mean, leader.low, leader.high) == (design.expected, design.low, design.high)
    assert findings.trends[0].first.mean == design.expected
    chance = dict(findings.advice.key_facts)["Chance of meeting the target"]
    assert f"target is {chance}," in findings.answer.headline
    assert "100%" not in str([table.rows for table in findings.advice.tables])


def test_a_borderline_signal_is_marked_in_the_headline(forecast):
    fits = {n: {**fit, "signal_p": np.array(0.04)} for n, fit in forecast.inputs.prepared.items()}
    results = advised(replace(forecast, inputs=Inputs(forecast.inputs.datasets, fits)), budget=1e4)
    assert answer_of(results).headline.startswith("The pilot’s signal is borderline")


def test_a_refusal_recommends_nothing(forecast):
    results = advised(forecast, target_error=0.25, budget=10)
    assert results.advice["design"] is None
    text = " ".join(pages(results))
    assert "buys no design" in text
    assert "recommended" not in text.lower()


def test_a_pilot_without_a_signal_gets_no_figure_to_quote(forecast):
    prepared = {
        n: {**fit, "signal_p": np.array(0.4)} for n, fit in forecast.inputs.prepared.items()
    }
    results = replace(forecast, inputs=Inputs(forecast.inputs.datasets, prepared))
    answer = answer_of(results)
    assert "shows no signal" in answer.headline
    assert answer.findings == []
    first, *rest = pages(results)
    assert "fitted model against the pilot" in first
    assert figures.REFUSED in " ".join([first, *rest])
    assert "no grounds for a forecast" in figures.svg(results, "forecast")
