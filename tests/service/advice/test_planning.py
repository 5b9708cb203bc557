"""From a pilot to advice, with the default grid."""

import numpy as np
import pytest

from seqplan_service.advice import AdviceRequest, advise, plan_spec
from seqplan_workers.errors import SpecError
from support.held import computed, made_up, study_of
from support.truths import Family, as_dataset, simulated


def pilot(family=None, **columns):
    dataset = simulated(family or Family(20, 1.6), 1, samples=30, genes=150)
    return as_dataset(dataset.counts, dataset.facts.labels, **columns)


def plan(dataset, request=None, **settings):
    document = plan_spec("d", dataset.facts, **settings) | {"replicates": 20}
    document["data"] |= {"samples": [20, 60], "reads": "1M"}
    results = computed(document, {"d": dataset})
    return advise(results, request or AdviceRequest(target_error=0.25), results.confirm)


def test_a_paired_study_counts_and_prices_donors():
    request = AdviceRequest(target_error=0.25, cost_per_donor=500, cost_per_million_reads=0)
    advice = plan(pilot(donor=np.arange(30) // 2), request, group="donor")
    assert (advice.design.samples, advice.design.donors) == (20, 10)
    assert advice.design.cost == 10 * (500 + 2 * 100)
    assert "10 donors (20 samples)" in advice.reason


def test_no_signal_gives_no_design_whatever_the_target():
    advice = plan(pilot(Family(0, 0)), AdviceRequest(target_error=0.9))
    assert (advice.verdict, advice.design, advice.frontier) == ("no_signal", None, [])


def test_three_against_three_is_called_too_small_rather_than_without_a_difference():
    advice = plan(simulated(Family(20, 6), 1, samples=6, genes=150))
    assert advice.verdict == "no_signal"
    assert "too small" in advice.reason


def test_a_design_from_a_tiny_pilot_is_called_rough():
    advice = plan(simulated(Family(20, 6), 1, samples=10, genes=150))
    assert advice.verdict == "recommended"
    assert any("With 10, it rests more" in note for note in advice.notes)


@pytest.mark.parametrize(
    ("column", "named", "verdict"),
    [("day", "day", "confounded"), ("Batch", None, "confounded"), ("code", None, "recommended")],
)
def test_a_column_that_fixes_the_class_matters_if_it_is_a_batch(column, named, verdict):
    assert plan(pilot(**{column: np.arange(30) % 2}), batch=named).verdict == verdict


def test_a_resampling_job_is_sent_to_plan():
    study = study_of({"data": {"model": "resample", "dataset": "d"}}, {"d": pilot()})
    with pytest.raises(SpecError, match="seqplan plan"):
        advise(made_up(study, 5), AdviceRequest(), None)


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
    assert study.active.any(axis=1).all()
