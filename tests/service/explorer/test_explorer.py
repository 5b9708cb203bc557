"""What the page is sent, against means worked out here."""

from importlib.resources import files

import numpy as np
import pytest
import yaml

from seqplan_service.render.explorer.exploring import explored
from support.held import advised, computed, made_up, study_of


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
    spec = {"seed": 1, "replicates": 5, "data": data, "analysis": {"classifier": "lda"}}
    results = advised(computed(spec | {"evaluation": {"test_samples": 100}}), metric="error")
    page = explored(results, {})
    design = page.findings.advice.design
    assert design.confirmed
    assert abs(design.expected - np.mean(results.values("error")[:, design.scenario])) > 0.001
    figure = f"{design.expected:.1%}"
    assert f"expected error is {figure}" in page.findings.answer.headline
    assert page.evidence.table.rows[0][1].startswith(figure)
    readings = [mark.reading for mark in page.evidence.plots[0].lines[0].marks]
    assert f"LDA; {design.samples} samples: {figure}" in readings
    (note,) = page.evidence.notes
    assert f"{design.replicates} fresh replicates" in note
