from dataclasses import replace

import numpy as np
import pytest

from seqplan_service.advice import AdviceRequest, advise
from seqplan_service.render import figures, report
from seqplan_service.render.answer import full_answer
from seqplan_workers.models.base import Inputs
from support.held import computed
from support.specs import awkward_dataset, pages
from tests.service.figures.layout import chart, collisions


@pytest.fixture(scope="module")
def forecast():
    document = {
        "seed": 1,
        "replicates": 20,
        "data": {"model": "pilot", "dataset": "d", "samples": [12, 30, 60], "reads": ["1K", "10K"]},
        "analysis": {"classifier": ["lda", "knn"]},
        "metrics": ["balanced_error"],
    }
    dataset = awkward_dataset()
    unbatched = replace(dataset, facts=dataset.facts.model_copy(update={"columns": {}}))
    return computed(document, {"d": unbatched})


def advised(results, **request):
    advice = advise(results, AdviceRequest(**request), results.confirm)
    return replace(results, advice=advice.model_dump(mode="json"))


def test_a_forecast_shows_its_range_the_pilot_and_the_fit(forecast):
    assert "is forecast to have" in full_answer(forecast).headline
    assert "eight in ten such studies" in full_answer(forecast).headline
    (panel,) = chart(forecast, "forecast").panels
    assert [rule.value for rule in panel.rules if rule.on == "x"] == [28]
    assert sum(series.band is not None for series in panel.series) == 1
    assert len(chart(forecast, "fit").panels) == 6
    for name in figures.available(forecast):
        assert collisions(chart(forecast, name)) == [], name


def test_a_recommendation_leads_the_report_and_is_marked_in_its_figure_and_table(forecast):
    results = advised(forecast, target_error=0.25, budget=9000)
    design, content = results.advice["design"], report.content(results)
    assert content["headline"] == results.advice["reason"]
    frontier = chart(results, "frontier")
    marked = frontier.panels[0].series[-1]
    assert (*marked.x, *marked.y) == (design["cost"], design["assured"])
    assert collisions(frontier) == []
    (bold,) = ([cell for cell, _ in row] for row in content["body"][1]["rows"] if row[0][1])
    assert bold[:2] == [design["pipeline_title"], str(design["samples"])]
    assert "What money buys" in pages(results)[0]


def test_a_plans_report_says_when_it_has_no_advice(forecast):
    first, *others = report.content(forecast)["cautions"]
    assert "no recommended design" in first
    assert report.content(advised(forecast, target_error=0.25))["cautions"] == others


def test_default_prices_are_called_so(forecast):
    for prices, said in (({}, True), ({"cost_per_sample": 80}, False)):
        findings = full_answer(advised(forecast, budget=10, **prices)).findings
        assert any("default prices of 100 per sample" in each for each in findings) == said


def test_cheaper_designs_that_were_never_tried_are_owned_up_to(forecast):
    results = advised(forecast, target_error=0.25)
    untried = results.advice["design"] | {"samples": 6, "cost": 600, "confirmed": False}
    results.advice["frontier"].insert(0, untried)
    assert "from 6 samples at a cost of 600" in full_answer(results).cautions[-1]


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
    answer = full_answer(results)
    assert "shows no signal" in answer.headline
    assert answer.findings == []
    first, *rest = pages(results)
    assert "fitted model against the pilot" in first
    assert "Do not plan a study on the figures below" in " ".join([first, *rest])
