"""The test against chance: its level, its power, and what it respects."""

import numpy as np
import pandas as pd
import pytest

from seqplan_workers.models import chance
from seqplan_workers.models.chance import Signal
from seqplan_workers.models.pilot.model import Pilot
from seqplan_workers.models.resample.cohort import cohort_of
from seqplan_workers.models.resample.model import Resample
from support.tasks import TASKS
from support.truths import Family, as_dataset, placed, simulated, subset


def signal(dataset, **settings):
    return Signal.of(dataset.counts, cohort_of(dataset.facts, **settings))


def sequenced(log_expression, labels, random, **columns):
    return as_dataset(random.poisson(np.exp(log_expression)), labels, **columns)


@pytest.mark.parametrize(("per_donor", "classes"), [(1, 2), (2, 2), (1, 6), (2, 3)])
def test_arbitrary_labels_pass_no_more_often_than_they_should(
    per_donor, classes, any_seed, monkeypatch
):
    monkeypatch.setattr(chance, "SHUFFLES", 199)  # the level holds with any number
    random = np.random.default_rng(any_seed)
    donors = np.arange(24) // per_donor
    shared = random.standard_t(3, (24, 2)) @ random.normal(0, 0.2, (2, 60))
    latent = (random.normal(5, 0.4, (24, 60)) + shared)[donors] + random.normal(0, 0.1, (24, 60))
    dataset = sequenced(latent, donors % classes, random, donor=donors)
    cohort = cohort_of(dataset.facts, group="donor")
    p = np.array([Signal.of(dataset.counts, cohort.shuffled(random)).p for _ in range(150)])
    assert np.mean(p <= 0.05) <= 0.12
    assert p.mean() == pytest.approx(0.5, abs=0.12)


@pytest.mark.parametrize("family", [Family(1, 3), Family(300, 0.6, hidden_share=0.3)])
def test_one_strong_gene_is_found_and_so_are_many_weak_ones(family, any_seed):
    assert signal(simulated(family, any_seed, samples=30, genes=1000)).p <= 0.05


@pytest.mark.parametrize("odd_one", [0, 5])
def test_one_class_that_differs_is_found_among_six_of_four(odd_one, any_seeds):
    cohorts = (placed(10 * np.eye(6)[:, [odd_one]], 4, seed) for seed in any_seeds(5))
    assert np.median([signal(each).p for each in cohorts]) <= 0.05


def test_renaming_three_classes_changes_nothing():
    dataset = placed(1.5 * np.eye(3), 3, 3)
    renamed = subset(dataset, slice(None), labels=(np.array(dataset.facts.labels) + 1) % 3)
    assert signal(renamed) == signal(dataset)
    assert signal(dataset).least_p > 1 / 281  # 9! / 3!⁴ = 280 ways


def with_a_batch_effect(seed):
    random = np.random.default_rng(seed)
    batches = np.arange(40) // 20
    labels = np.where(np.arange(40) % 5 == 0, 1 - batches, batches)
    latent = random.normal(5, 0.4, (40, 300)) + np.outer(batches, random.normal(0, 0.5, 300))
    return sequenced(latent, labels, random, batch=batches, same=labels)


def test_a_batch_effect_is_no_signal_once_the_batch_is_named(any_seeds):
    # One cohort in twenty passes by chance, so there are five.
    cohorts = [with_a_batch_effect(seed) for seed in any_seeds(5)]
    assert max(signal(each).p for each in cohorts) <= 0.01
    assert np.median([signal(each, batch="batch").p for each in cohorts]) > 0.05
    assert signal(cohorts[0], batch="same") == Signal(1, 1)


def with_repeats(seed):
    random = np.random.default_rng(seed)
    donors = np.arange(48) // 4
    latent = random.normal(5, 0.4, (12, 300))[donors] + random.normal(0, 0.2, (48, 300))
    return sequenced(latent, donors % 2, random, donor=donors)


def test_repeats_of_a_donor_are_no_signal_once_the_donor_is_named(any_seeds):
    cohorts = [with_repeats(seed) for seed in any_seeds(5)]
    assert max(signal(each).p for each in cohorts) <= 0.01
    assert np.median([signal(each, group="donor").p for each in cohorts]) > 0.05


@pytest.mark.parametrize(("samples", "labellings"), [(6, 10), (8, 35), (10, 126)])
def test_a_clear_signal_in_a_tiny_cohort_beats_every_other_labelling(samples, labellings, any_seed):
    found = signal(simulated(Family(20, 6), any_seed, samples=samples, genes=520))
    assert found.p == found.least_p == pytest.approx(1 / labellings, rel=0.05)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("counts", [np.eye(8), np.ones((8, 1)), np.ones((8, 5))])
def test_counts_that_say_nothing_show_no_signal(counts):
    assert signal(as_dataset(counts, np.arange(8) % 2)).p == 1


def test_evaluation_and_forecast_agree_whatever_their_seeds():
    dataset = simulated(Family(10, 0.7), 7, samples=20, genes=100)
    evaluated, planned = (
        Resample(dataset="d").prepare(dataset, 1),
        Pilot(dataset="d").prepare(dataset, 2),
    )
    assert evaluated == {name: planned[name] for name in ("signal_p", "least_p")}


def test_small_real_experiments_pass(shared_data):
    yeast = next(task for task in TASKS if task.cohort == "yeast").dataset(shared_data)
    assert signal(subset(yeast, np.r_[:12, 48:60])).p <= 0.02
    folder = shared_data / "mouse_influenza"
    days = pd.read_csv(folder / "GSE96870_coldata_cerebellum.csv", index_col=0).time
    days = days[days != "Day0"]
    counts = pd.read_csv(folder / "GSE96870_counts_cerebellum.csv.gz", index_col=0)[days.index]
    assert signal(as_dataset(counts.to_numpy().T, days == "Day8")).p <= 0.02
