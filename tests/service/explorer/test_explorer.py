"""What the page is sent, against means worked out here."""

from importlib.resources import files

import numpy as np
import pytest
import yaml

from seqplan_service.render.explorer.exploring import explored
from seqplan_workers.outcomes import Status
from support.held import advised, computed, made_up, study_of

TWO_RULES = {"classifier": ["lda", "knn"]}


def preset(name):
    text = (files("seqplan_service.presets") / f"{name}.yaml").read_text()
    return made_up(study_of(yaml.safe_load(text)), replicates=6)


def chosen(results, **asked):
    return {each.name: each.chosen for each in explored(results, asked).evidence.filters}


@pytest.mark.parametrize("name", ["ghaffari-2013", "pramana-2022", "no-pilot"])
def test_every_option_can_be_chosen_and_drawn(name):
    results = preset(name)
    for offered in explored(results, {}).evidence.filters:
        for value, _ in offered.options:
            evidence = explored(results, {offered.name: value}).evidence
            assert {each.name: each.chosen for each in evidence.filters}[offered.name] == value
            assert len(evidence.plots) >= 3
            assert "null" not in "".join(plot.x.model_dump_json() for plot in evidence.plots)
            assert evidence.notes == []


def test_a_benchmark_opens_on_its_average_and_a_chosen_condition_is_held():
    results = preset("pramana-2022")
    assert chosen(results)["dispersion"] == ""
    evidence = explored(results, {"metric": "auc", "dispersion": "1", "samples": "40"}).evidence
    fields = [scenario.fields for scenario in results.study.scenarios]
    there = [each["dispersion"] == 1 and each["samples"] == 40 for each in fields]
    means = results.values("auc")[:, there].mean(axis=(0, 1))
    rows = {row[0]: float(row[1].split()[0]) for row in evidence.table.rows}
    points = {line.key.label: line.marks[1].y for line in evidence.plots[0].lines}
    for pipeline, mean in zip(results.study.pipelines, means, strict=True):
        assert rows[pipeline.title] == pytest.approx(mean, abs=5e-4)
        assert points[pipeline.title] == pytest.approx(mean)
    assert list(rows.values()) == sorted(rows.values(), reverse=True)


def test_the_later_choice_wins_where_the_grid_lacks_the_pair():
    block = {"model": "negative-binomial", "genes": [50, 100]}
    data = [block | {"samples": [20, 40]}, block | {"samples": 40, "genes": 500}]
    results = made_up(study_of({"data": data, "replicates": 3}))
    assert chosen(results, samples="20", genes="500")["samples"] == "40"
    assert chosen(results, genes="500", samples="20")["genes"] != "500"
    assert chosen(results, samples="999", metric="none") == chosen(results)


def test_a_setting_without_effect_here_still_holds_along_the_curves():
    assert chosen(preset("ghaffari-2013"), noise="0.1", reads="latent")["noise"] == "0.1"


def test_a_confirmed_design_has_one_figure_in_the_answer_the_table_and_the_curve():
    data = {"model": "negative-binomial", "genes": 20, "signal": 0.3, "samples": [10, 12]}
    spec = {"seed": 1, "replicates": 5, "data": data, "analysis": TWO_RULES}
    results = advised(computed(spec | {"evaluation": {"test_samples": 100}}), metric="error")
    page = explored(results, {})
    design = page.findings.advice.design
    assert design.confirmed
    on_grid = results.values("error")[:, design.scenario].mean(axis=0)
    assert abs(design.expected - on_grid[design.pipeline]) > 0.001
    figure = f"{design.expected:.1%}"
    assert f"expected error is {figure}" in page.findings.answer.headline
    assert page.evidence.table.rows[0][1].startswith(figure)
    readings = [mark.reading for line in page.evidence.plots[0].lines for mark in line.marks]
    assert f"{design.pipeline_title}; {design.samples} samples: {figure}" in readings
    assert f"{design.replicates} fresh replicates" in page.evidence.table.caption
    leader, rival = page.findings.leaderboard
    paired = on_grid[rival.pipeline] - on_grid[leader.pipeline]
    assert [rival.mean - leader.mean, rival.difference] == pytest.approx([paired, paired])


def test_a_first_metric_without_any_value_hides_no_other():
    data = {"model": "negative-binomial", "samples": [20, 40]}
    results = made_up(study_of({"data": data, "replicates": 3, "metrics": ["ppv", "auc"]}))
    results.outcomes.values[..., 0], results.outcomes.status[..., 0] = np.nan, Status.UNDEFINED
    page = explored(results, {})
    assert "mean AUC" in page.findings.answer.headline
    assert [(each.code, each.values["metric"]) for each in page.findings.cautions] == [
        ("undefined_metric", "ppv")
    ]
    assert page.evidence.plots
    assert explored(results, {"metric": "ppv"}).evidence.notes[0].startswith("There is no")
