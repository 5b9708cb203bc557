import json
from dataclasses import replace

import numpy as np
import pytest

from seqplan_workers.engine.bundle import Bundle, run_bundle
from seqplan_workers.engine.counts import draw_counts
from seqplan_workers.errors import SpecError
from seqplan_workers.models import build_model
from seqplan_workers.models.base import Inputs
from tests.workers.models.resample.made_up import dataset_of, run, study_of

LABELS = [0] * 20 + [1] * 20
UNEVEN = dataset_of(LABELS, depths=[0.01, *[1] * 39])
LDA = {"analysis": {"classifier": "lda", "features": 10}, "metrics": ["balanced_error"]}


def test_a_library_is_thinned_to_the_lesser_of_its_depth_and_the_target():
    study = study_of(UNEVEN, {"reads": "10K"}, **LDA)
    drawn = draw_counts(study, 0, 0, Inputs({"d": UNEVEN}))
    order = np.argsort([int(name[1:]) for name in drawn.sample_names])
    counts = drawn.matrix[order]
    assert np.array_equal(counts[0], UNEVEN.counts[0])
    assert np.all(counts <= UNEVEN.counts)
    assert counts[1:].sum(axis=1) == pytest.approx(10_000, abs=400)
    assert study.scenarios[0].shape.reads == pytest.approx(counts.sum() / 40, rel=0.01)


def test_shallow_libraries_are_dropped_by_name():
    study = study_of(UNEVEN, {"min_reads": "5K"}, **LDA)
    assert "s0" not in draw_counts(study, 0, 0, Inputs({"d": UNEVEN})).sample_names
    assert json.loads(run(study, UNEVEN, 1).notes[0, 0, 0])["dropped"].endswith(": s0")


def test_a_scenario_does_not_depend_on_the_others():
    study = study_of(UNEVEN, {"reads": ["2K", "9K"], "labels": ["real", "shuffled"]}, **LDA)
    alone = run_bundle(Bundle.of(study, [3], range(2, 5)), Inputs({"d": UNEVEN}))
    assert np.array_equal(alone.values[:, 0], run(study, UNEVEN, 5).values[2:, 3])


def test_chosen_genes_are_numbered_as_in_the_dataset():
    dataset = dataset_of(LABELS, fold=30)
    dataset.counts[:, :7] = 0
    chosen = run(study_of(dataset, **LDA), dataset, 3).chosen
    assert set(chosen.ravel()) <= set(range(7, 20))


def test_more_features_than_expressed_genes_takes_them_all():
    dataset = dataset_of(LABELS, genes=30)
    dataset = replace(dataset, counts=dataset.counts * (np.arange(30) > 24))
    study = study_of(dataset, analysis={"features": 20, "classifier": ["ridge", "svm", "nblda"]})
    assert np.isfinite(run(study, dataset, 1).values[..., 0]).all()


def test_donors_left_apart_leak_and_kept_together_do_not(any_seed):
    donors = np.repeat(range(40), 5)
    dataset = dataset_of(donors % 2, follows=donors, donor=donors, seed=any_seed)
    spec = {"analysis": {"classifier": "knn", "features": 100}, "metrics": ["balanced_error"]}
    spec["seed"] = any_seed
    apart = run(study_of(dataset, **spec), dataset, 30)
    together = run(study_of(dataset, {"group": "donor", "labels": "shuffled"}, **spec), dataset, 60)
    assert apart.values.mean() < 0.1
    assert together.values.mean() == pytest.approx(0.5, abs=0.06)


def test_matching_removes_what_batch_gives_and_keeps_a_real_signal(any_seed, any_seeds):
    batches = np.repeat([0, 1], 60)
    labels = np.r_[[0] * 48, [1] * 12, [0] * 12, [1] * 48]
    data = {"batch": "run", "matching": ["none", "batch"]}
    errors = []
    for seed in any_seeds(8):
        dataset = dataset_of(labels, follows=batches, run=batches, seed=seed)
        study = study_of(dataset, data, seed=seed, **LDA)
        errors.append(run(study, dataset, 15).values.mean(axis=(0, 2, 3)))
    assert np.mean(errors, axis=0) == pytest.approx([0.22, 0.5], abs=0.07)
    real = dataset_of(labels, run=batches, seed=any_seed)
    assert run(study_of(real, data, seed=any_seed, **LDA), real, 15).values[:, 1].mean() < 0.1


@pytest.mark.parametrize("errors", [[0.0, 0.0], [0.0, 0.25], [1.0, 1.0]])
def test_the_interval_does_not_vanish_as_splits_are_added(errors):
    scenario = study_of(UNEVEN, **LDA).scenarios[0]
    model = build_model(scenario.settings)
    few, many = (
        model.uncertainty(np.tile(errors, times), "balanced_error", scenario.shape)
        for times in (50, 50_000)
    )
    assert many == pytest.approx(few, abs=0.01)
    assert 0 <= many[0] <= np.mean(errors) <= many[1] <= 1
    assert many[1] - many[0] > 0.08


def test_one_flawless_split_vouches_for_its_test_samples_alone():
    scenario = study_of(UNEVEN, **LDA).scenarios[0]
    ends = build_model(scenario.settings).uncertainty(np.zeros(1), "error", scenario.shape)
    assert ends == pytest.approx((0, 0.3244), abs=1e-4)  # Wilson's for 0 of 8


def test_the_interval_covers_the_error_on_new_samples(any_seed):
    """Forty datasets from one population, whose mean error is thus known."""
    population = dataset_of([0, 1] * 800, fold=1.5, seed=any_seed)
    means, intervals = [], []
    for start in range(0, 1_600, 40):
        dataset = replace(dataset_of([0, 1] * 20), counts=population.counts[start : start + 40])
        study = study_of(dataset, seed=any_seed, **LDA)
        values = run(study, dataset, 30).values.ravel()
        model = build_model(study.scenarios[0].settings)
        means.append(values.mean())
        intervals.append(model.uncertainty(values, "balanced_error", study.scenarios[0].shape))
    low, high = np.transpose(intervals)
    assert np.mean((low <= np.mean(means)) & (np.mean(means) <= high)) >= 0.85
    assert np.mean(high - low) < 6 * np.std(means)


@pytest.mark.parametrize(
    ("data", "spec", "cause"),
    [
        ({"samples": 41}, {}, "data.samples: must be at most 40"),
        ({"matching": "batch"}, {}, "data.matching: needs data.batch"),
        ({"reads": "1K-2K"}, {}, "not a range"),
        ({}, {"evaluation": {"test_samples": 100}}, "no fresh samples"),
        ({}, {"evaluation": {"holdout": 0.97}}, "evaluation.holdout: leaves fewer than 2"),
    ],
)
def test_impossible_settings_are_refused(data, spec, cause):
    with pytest.raises(SpecError, match=cause):
        study_of(UNEVEN, data, **spec)


def test_the_interval_knows_that_one_class_has_few_donors():
    donors = np.r_[np.arange(60), 60 + np.arange(60) // 20]
    dataset = dataset_of(donors >= 60, donor=donors)
    scenario = study_of(dataset, {"group": "donor"}, **LDA).scenarios[0]
    model = build_model(scenario.settings)
    # Wilson's ends for no mistakes in 3 donors, and in 4 / (1/3 + 1/60).
    assert model.uncertainty(np.ones(99), "sensitivity", scenario.shape) == pytest.approx(
        (0.4385, 1), abs=1e-4
    )
    assert model.uncertainty(np.zeros(99), "balanced_error", scenario.shape) == pytest.approx(
        (0, 0.2516), abs=1e-4
    )


@pytest.mark.parametrize("genes", [None, [0, 8, 299], [3]])
def test_a_count_download_has_the_datasets_own_genes(genes):
    dataset = dataset_of(LABELS)
    dataset.counts[:, [*range(7), 100, 299]] = 0
    drawn = draw_counts(study_of(dataset, **LDA), 0, 0, Inputs({"d": dataset}), genes=genes)
    rows, columns = [int(name[1:]) for name in drawn.sample_names], genes or range(300)
    assert drawn.gene_names == [f"g{column}" for column in columns]
    assert np.array_equal(drawn.matrix, dataset.counts[np.ix_(rows, columns)])


@pytest.mark.parametrize("classes", [3, 5])
def test_shuffled_labels_err_as_guessing_does(classes, any_seed):
    labels = np.repeat(range(classes), [16] + [8] * (classes - 1))
    dataset = dataset_of(labels, genes=100, seed=any_seed)
    spec = {"analysis": {"classifier": "ridge", "features": 20}, "metrics": ["balanced_error"]}
    study = study_of(dataset, {"labels": ["real", "shuffled"]}, seed=any_seed, **spec)
    real, shuffled = run(study, dataset, 80).values[..., 0, 0].T
    assert real.mean() < 0.25
    assert shuffled.mean() == pytest.approx(1 - 1 / classes, abs=3 * shuffled.std() / 80**0.5)


def test_the_interval_of_several_classes_rests_on_the_smallest():
    scenario = study_of(dataset_of(np.repeat(range(3), [30, 30, 5])), **LDA).scenarios[0]
    model = build_model(scenario.settings)
    ends = model.uncertainty(np.zeros(99), "balanced_error", scenario.shape)
    assert ends == pytest.approx((0, 0.1022), abs=1e-4)  # Wilson's for 9 / (2/30 + 1/5) samples
    ends = model.uncertainty(np.ones(99), "worst_sensitivity", scenario.shape)
    assert ends == pytest.approx((0.5655, 1), abs=1e-4)  # and for 5
