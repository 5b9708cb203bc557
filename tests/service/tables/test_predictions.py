from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn.calibration import calibration_curve
from sklearn.metrics import balanced_accuracy_score, roc_auc_score, roc_curve

from seqplan_service.jobs.needs import usage_of
from seqplan_service.tables.prediction_curves import calibration, roc_points
from seqplan_service.tables.predictions import HeldOut, prediction_table
from seqplan_workers.engine.counts import draw_counts
from seqplan_workers.outcomes import all_probabilities
from seqplan_workers.spec import expand
from support.held import computed, study_of
from support.specs import awkward_dataset
from support.studies import run_study
from support.truths import as_dataset

WHOLE = {"model": "resample", "dataset": "d"}
SPEC = {
    "seed": 1,
    "replicates": 30,
    "data": [WHOLE, WHOLE | {"labels": "shuffled"}, WHOLE | {"min_reads": 1000}],
    "analysis": {"selection": "t-test", "features": 5, "classifier": ["logistic", "knn"]},
    "metrics": ["balanced_error", "auc"],
}


@pytest.fixture(scope="module")
def datasets():
    """The first sample is too shallow for `min_reads`, and the fourth has the wrong label."""
    dataset = awkward_dataset()
    facts = dataset.facts.model_copy(deep=True)
    facts.labels[3], facts.library_sizes[0] = True, 10
    return {"d": replace(dataset, facts=facts)}


@pytest.fixture(scope="module")
def results(datasets):
    return computed(SPEC, datasets)


@pytest.mark.parametrize("scenario", [0, 2])
def test_predictions_are_of_the_held_out_samples_and_give_their_scores(results, scenario):
    facts = results.study.datasets["d"]
    for replicate in range(5):
        held = draw_counts(results.study, scenario, replicate, results.inputs, "test").sample_names
        for pipeline, answers in enumerate(results.predictions(scenario)[replicate]):
            rows = np.flatnonzero(~np.isnan(answers))
            assert [facts.samples[row] for row in rows] == held
            truth, scores = np.array(facts.labels)[rows], answers[rows]
            assert results.outcomes.values[replicate, scenario, pipeline] == pytest.approx(
                [1 - balanced_accuracy_score(truth, scores > 0.5), roc_auc_score(truth, scores)]
            )


def test_the_table_shows_up_a_wrong_label(results):
    table = prediction_table(results)
    assert set(table.scenario) == {0, 2}
    assert "s0" not in set(table.query("scenario == 2")["sample"])
    rows = table.query("scenario == 0 and pipeline == 0").set_index("sample")
    assert rows.times_tested.sum() == 30 * sum(results.study.scenarios[0].shape.test)
    assert rows.query("share_wrong > 0.5").index.tolist() == ["s3"]
    wrong = rows.loc["s3"]
    assert wrong.label == results.study.datasets["d"].classes[1]
    assert wrong.times_wrong == wrong.times_tested
    assert wrong.probability == pytest.approx(np.nanmean(results.predictions(0)[:, 0, 3]))


def test_without_a_metric_of_probabilities_only_the_classes_are_kept(results, datasets):
    table = prediction_table(computed(SPEC | {"metrics": "error"}, datasets))
    assert table.probability.isna().all()
    assert table.times_wrong.tolist() == prediction_table(results).times_wrong.tolist()


def test_only_the_first_replicates_keep_predictions(results, datasets, monkeypatch):
    monkeypatch.setattr(expand, "MOST_PREDICTIONS", 7 * 3 * 2 * 28)
    study = study_of(SPEC, datasets)
    kept = run_study(study, range(5, 10), results.inputs).predictions
    np.testing.assert_array_equal(kept, results.outcomes.predictions[5:7])
    without = study.model_copy(update={"predicted_replicates": 0})
    assert usage_of(study).disk_bytes - usage_of(without).disk_bytes == 4 * 7 * 3 * 2 * 28
    assert prediction_table(replace(results, study=without)).empty


@pytest.fixture
def calibrated(any_seed):
    """Two splits of 20,000 samples, a quarter in class 1, with their true probabilities."""
    random = np.random.default_rng(any_seed)
    answers = random.beta(0.5, 1.5, 20_000).astype(np.float32)
    facts = as_dataset(np.ones((20_000, 1)), random.random(20_000) < answers).facts
    return HeldOut(facts, all_probabilities(np.tile(answers, (2, 1, 1)), 2), True)


def test_the_roc_curve_is_scikit_learns_with_fewer_points(calibrated):
    x, y = roc_points(calibrated, 0, 1)
    truth, scores = calibrated.labels, calibrated.answers[0, 0, :, 1]
    expected = np.transpose(roc_curve(truth, scores, drop_intermediate=False)[:2])
    assert set(map(tuple, np.c_[x, y].round(9))) <= set(map(tuple, expected.round(9)))
    assert len(x) < 810
    assert np.trapezoid(y, x) == pytest.approx(roc_auc_score(truth, scores), abs=1e-4)


def test_calibration_is_scikit_learns_and_counts_each_sample_once(calibrated):
    found = calibration(calibrated, 0, balanced=False)
    truth, scores = calibrated.labels, calibrated.answers[0, 0, :, 1]
    observed, predicted = calibration_curve(truth, scores, n_bins=5)
    np.testing.assert_allclose([found.observed, found.predicted], [observed, predicted], 1e-6)
    last = truth[scores >= 0.8]
    ends = stats.binomtest(last.sum(), len(last)).proportion_ci(method="wilson")
    assert (found.low[-1], found.high[-1]) == pytest.approx(tuple(ends))


def test_a_balanced_pipeline_is_judged_as_if_the_classes_were_equally_common(calibrated):
    weighed = calibrated.answers * [1, 3]
    held = replace(calibrated, answers=weighed / weighed.sum(axis=-1, keepdims=True))
    found, unweighted = (calibration(held, 0, balanced) for balanced in (True, False))
    np.testing.assert_allclose(found.observed, found.predicted, atol=0.05)
    assert (unweighted.predicted - unweighted.observed).max() > 0.2
