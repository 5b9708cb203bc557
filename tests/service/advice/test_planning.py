"""From a pilot to advice, with the default grid."""

from dataclasses import replace

import numpy as np
import pytest

from seqplan_service.advice.default_grid import plan_spec
from seqplan_service.jobs.asking import check_advice_section
from seqplan_workers.errors import SpecError
from support.held import advice_on, computed, made_up, study_of
from support.truths import Family, as_dataset, simulated


def pilot(family=None, **columns):
    dataset = simulated(family or Family(20, 1.6), 1, samples=30, genes=520)
    return as_dataset(dataset.counts, dataset.facts.labels, **columns)


def plan(dataset, request=None, **settings):
    document = plan_spec("d", dataset.facts, **settings) | {"replicates": 20}
    document["data"] |= {"samples": [20, 60], "reads": "1M"}
    results = computed(document, {"d": dataset})
    return advice_on(results, **request or {"target_error": 0.25})


def test_a_paired_study_counts_and_prices_donors():
    request = {"target_error": 0.25, "cost_per_donor": 500, "cost_per_million_reads": 0}
    advice = plan(pilot(donor=np.arange(30) // 2), request, group="donor")
    assert (advice.design.samples, advice.design.donors) == (20, 10)
    assert advice.design.cost == 10 * (500 + 2 * 100)
    assert "10 donors (20 samples)" in advice.reason


def test_no_signal_gives_no_design_whatever_the_target():
    advice = plan(pilot(Family(0, 0)), {"target_error": 0.9})
    assert (advice.verdict, advice.design, advice.frontier) == ("no_signal", None, [])
    assert advice.larger_pilot.narrowing >= 0.25
    assert advice.larger_pilot.cost > 100 * advice.larger_pilot.added_samples > 0


def test_three_against_three_is_called_too_small_rather_than_without_a_difference():
    advice = plan(simulated(Family(20, 6), 1, samples=6, genes=520))
    assert advice.verdict == "no_signal"
    assert "too small" in advice.reason


def test_a_design_from_a_tiny_pilot_is_called_rough(any_seed):
    advice = plan(simulated(Family(20, 6), any_seed, samples=10, genes=520))
    assert advice.verdict == "recommended"
    assert any("With 10, it rests more" in note for note in advice.notes)


LABELS = np.arange(30) % 2


def named(dataset, classes=("healthy", "tumour")):
    return replace(dataset, facts=dataset.facts.model_copy(update={"classes": classes}))


def questions(dataset, **request):
    spec = plan_spec("d", dataset.facts) | {"advice": request}
    try:
        check_advice_section(study_of(spec, {"d": dataset}))
    except SpecError as error:
        return [(problem.option, problem.value) for problem in error.problems]
    return []


@pytest.mark.parametrize("name", ["study", "hospital", "colour"])
@pytest.mark.parametrize(
    "values",
    [
        np.array(["north", "south"])[LABELS],
        LABELS + 1,
        2 * (np.arange(30) // 10) + LABELS,
        np.where(np.arange(30) == 0, 1, LABELS),
    ],
)
def test_a_column_that_fixes_the_class_is_asked_about_whatever_its_name(name, values):
    dataset = named(pilot(**{name: values}))
    assert questions(dataset) == [("biology", name)]
    assert questions(dataset, biology=name.upper()) == []


@pytest.mark.parametrize(
    "column",
    [
        {"kind": np.array(["Healthy tissue", "TUMOR"])[LABELS]},
        {"kind": np.array(["H", "T"])[LABELS]},
        {"is_tumor": np.array(["no", "yes"])[LABELS]},
        {"stage": np.where(LABELS, np.arange(30) % 3, "NA")},
        {"tube": np.arange(30)},
        {"batch": np.arange(30) // 10},
    ],
)
def test_a_column_that_restates_the_label_or_fixes_nothing_is_not_asked_about(column):
    assert questions(named(pilot(**column))) == []


@pytest.mark.parametrize(
    ("classes", "name", "values", "is_asked"),
    [
        (("A", "B"), "hospital", ["Hospital A", "Hospital B"], True),
        (("type A", "type B"), "site", ["A", "B"], True),
        (("stage 1", "stage 2"), "run", ["1", "2"], True),
        (("0", "1"), "flowcell", ["cell_0", "cell_1"], True),
        (("day0", "day7"), "Day", ["0", "7"], False),
        (("A", "B"), "copy", ["a", "b"], False),
    ],
)
def test_a_shared_letter_or_number_does_not_restate_the_label(classes, name, values, is_asked):
    dataset = named(pilot(**{name: np.array(values)[LABELS]}), classes)
    assert questions(dataset) == [("biology", name)] * is_asked


def test_a_later_request_gets_the_question_as_its_verdict_and_a_batch_is_refused():
    dataset = named(pilot(day=LABELS + 1))
    asked = plan(dataset)
    assert (asked.verdict, asked.objection.option) == ("confounded", "biology")
    assert plan(dataset, {"target_error": 0.25, "biology": "day"}).design
    assert plan(dataset, batch="day").objection.code == "batch_is_class"


def test_a_short_table_is_asked_about_and_its_depth_has_no_price_until_it_is_known():
    dataset = simulated(Family(5, 2.5), 1, samples=30, genes=10)
    depth = np.mean(dataset.facts.library_sizes)
    assert questions(dataset) == []
    results = computed(plan_spec("d", dataset.facts) | {"replicates": 10}, {"d": dataset})
    unanswered = advice_on(results)
    assert (unanswered.design, unanswered.objection.option) == (None, "genes_chosen")
    assert advice_on(results, genes_chosen="on-labels").verdict == "chosen_genes"
    unpriced = advice_on(results, genes_chosen="beforehand").design
    assert (unpriced.sequenced_reads, unpriced.cost) == (None, 100 * unpriced.samples)
    assert 0.3 < unpriced.times_pilot_depth <= 1
    priced = advice_on(results, genes_chosen="beforehand", pilot_reads=100 * depth).design
    assert priced.sequenced_reads == pytest.approx(100 * depth * priced.times_pilot_depth)
    with pytest.raises(SpecError, match="must be at least"):
        advice_on(results, pilot_reads=25)


def test_a_resampling_job_is_sent_to_plan():
    study = study_of({"data": {"model": "resample", "dataset": "d"}}, {"d": pilot()})
    with pytest.raises(SpecError, match="Plan from the dataset"):
        advice_on(made_up(study, 5))


@pytest.mark.parametrize(
    ("samples", "genes", "reads"),
    [(6, 5, 300), (12, 60_000, 4e7), (1000, 47, 8e5), (4000, 60_000, 2e6)],
)
def test_the_default_grid_brackets_any_pilot(samples, genes, reads):
    dataset = as_dataset(np.full((samples, 1), reads), np.arange(samples) % 2)
    facts = dataset.facts.model_copy(update={"genes": genes})
    dataset = type(dataset)(facts, [], dataset.counts)
    study = study_of(plan_spec("d", facts), {"d": dataset})
    shapes = [scenario.shape for scenario in study.scenarios]
    assert max(sum(shape.training) for shape in shapes) >= min(2 * samples, 3000)
    assert min(shape.reads for shape in shapes) < reads < max(shape.reads for shape in shapes)
    assert len(shapes) <= 50
    sizes = np.unique([sum(shape.training) for shape in shapes])
    assert (sizes[1:] / sizes[:-1]).max() < 2.2
    assert study.active.any(axis=1).all()
