import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats
from scipy.special import softmax
from sklearn import metrics as sklearn
from sklearn.calibration import calibration_curve

from seqplan_workers.metrics import METRICS, metrics_for
from seqplan_workers.metrics.decisions import by_class
from seqplan_workers.metrics.predictions import Predictions
from seqplan_workers.outcomes import all_probabilities

RANK_BASED = ["auc", "ks", "h_measure", "sensitivity_at_90", "sensitivity_at_95"]


def measure(truth, scores):
    truth, scores = np.asarray(truth, dtype=bool), np.asarray(scores, dtype=float)
    predictions = Predictions.of(truth, all_probabilities(scores, 2))
    return {name: metric.compute(predictions) for name, metric in METRICS.items()}


def undefined(values):
    return {name for name, value in values.items() if math.isnan(value)}


def h_by_integration(truth, scores):
    thresholds = np.append(np.unique(scores), -1)[:, None]
    false_positives = ((scores > thresholds) & ~truth).mean(axis=1)
    false_negatives = ((scores <= thresholds) & truth).mean(axis=1)
    share, cost = truth.mean(), np.linspace(0, 1, 20_001)
    weight = stats.beta.pdf(cost, 2, 1 + (1 - share) / share)
    least = (np.outer(cost, false_positives) + np.outer(1 - cost, false_negatives)).min(axis=1)
    trivial = np.minimum(cost * (1 - share), (1 - cost) * share)
    return 1 - integrate.trapezoid(least * weight) / integrate.trapezoid(trivial * weight)


def clinical(truth, called, scores):
    """For one class against the rest."""
    false_alarms, found, _ = sklearn.roc_curve(truth, scores, drop_intermediate=False)
    observed, expected = calibration_curve(truth, scores, n_bins=10)
    _, sizes = np.unique(np.digitize(scores, np.linspace(0, 1, 11)[1:-1], True), return_counts=True)
    return {
        "npv": sklearn.precision_score(~truth, ~called),
        "sensitivity_at_90": found[false_alarms <= 0.1].max(),
        "sensitivity_at_95": found[false_alarms <= 0.05].max(),
        "calibration_error": np.average(abs(observed - expected), weights=sizes),
    }


def test_every_case_from_r(r_values):
    cases = json.loads((r_values / "metrics.json").read_text())["cases"]
    assert cases
    for case in cases.values() if isinstance(cases, dict) else cases:
        values = measure(case["y"], case["score"])
        expected = {name: case[name] for name in ["brier", "auc", "ks", "partial_gini"]}
        expected |= {"accuracy": case["pcc"], "error": 1 - case["pcc"]}
        for name, value in expected.items():
            value = math.nan if value is None else value
            assert values[name] == pytest.approx(value, abs=1e-9, nan_ok=True)
        if case["hmeasure"]["flipped"]:
            values = measure(case["y"], 1 - np.array(case["score"]))
        assert values["h_measure"] == pytest.approx(case["hmeasure"]["H"], abs=1e-9)


@pytest.mark.parametrize(("size", "share", "shift"), [(37, 0.5, 1), (300, 0.1, 1), (200, 0.8, -1)])
@pytest.mark.parametrize("decimals", [1, 12])
def test_agrees_with_scikit_learn_and_scipy(size, share, shift, decimals):
    random = np.random.default_rng(size)
    truth = random.random(size) < share
    scores = stats.norm.cdf(random.normal(shift * (truth - 0.5))).round(decimals)
    classes, low = scores > 0.5, scores <= 0.4
    values = measure(truth, scores)
    assert values.pop("h_measure") == pytest.approx(h_by_integration(truth, scores), abs=1e-6)
    assert values == pytest.approx(
        {
            "error": sklearn.zero_one_loss(truth, classes),
            "balanced_error": 1 - sklearn.balanced_accuracy_score(truth, classes),
            "accuracy": sklearn.accuracy_score(truth, classes),
            "sensitivity": sklearn.recall_score(truth, classes),
            "specificity": sklearn.recall_score(~truth, ~classes),
            "ppv": sklearn.precision_score(truth, classes),
            "ks": stats.ks_2samp(scores[truth], scores[~truth]).statistic,
            "auc": sklearn.roc_auc_score(truth, scores),
            "partial_gini": 2 * sklearn.roc_auc_score(truth[low], scores[low]) - 1,
            "worst_sensitivity": sklearn.recall_score(truth, classes, average=None).min(),
            "brier": sklearn.brier_score_loss(truth, scores),
            **clinical(truth, classes, scores),
        },
        abs=1e-12,
    )


def test_a_classifier_that_is_always_wrong_is_not_flipped():
    values = measure([0, 0, 1, 1], [0.9, 0.8, 0.2, 0.1])
    assert (values["auc"], values["h_measure"], values["error"]) == (0, 0, 1)


def test_undefined_values_are_nan():
    assert undefined(measure([0, 1], [0.1, 0.5])) == {"ppv", "partial_gini"}
    needs_both_classes = {"balanced_error", "worst_sensitivity", "partial_gini", *RANK_BASED}
    assert undefined(measure([0, 0], [0.1, 0.9])) == {"sensitivity", *needs_both_classes}
    assert undefined(measure([1, 1], [0.1, 0.9])) == {"specificity", *needs_both_classes}
    assert undefined(measure([], [])) == set(METRICS)
    of_scores = {name for name, metric in METRICS.items() if metric.needs_probabilities}
    assert undefined(measure([0, 1, 1, 0], [0.1, 0.2, 0.9, math.nan])) == of_scores


@pytest.mark.parametrize("metric", METRICS.values(), ids=METRICS)
def test_a_metric_declares_its_needs_and_its_direction(metric):
    truth = np.array([False, False, True, True])
    good, bad = np.array([0.1, 0.2, 0.3, 0.9]), np.array([0.2, 0.6, 0.1, 0.3])
    better, worse = (
        metric.compute(
            Predictions(
                truth, s > 0.5, all_probabilities(s, 2) if metric.needs_probabilities else None
            )
        )
        for s in (good, bad)
    )
    assert better > worse if metric.higher_is_better else better < worse


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 10)), min_size=1), st.randoms())
def test_properties_of_every_metric(samples, random):
    def measured(rows, reshape=lambda tenths: tenths / 10):
        return measure([row[0] for row in rows], [reshape(row[1]) for row in rows])

    values = measured(samples)
    for name, metric in METRICS.items():
        assert math.isnan(values[name]) or metric.bounds[0] <= values[name] <= metric.bounds[1]
    shuffled_twice_over = random.sample(samples * 2, 2 * len(samples))
    assert measured(shuffled_twice_over) == pytest.approx(values, abs=1e-12, nan_ok=True)
    bent = measured(samples, lambda tenths: (tenths / 10) ** 3)
    for name in RANK_BASED:
        assert bent[name] == pytest.approx(values[name], nan_ok=True)


@pytest.mark.parametrize("sizes", [(40, 9, 25), (12, 30, 7, 21, 16)], ids=len)
def test_more_classes_agree_with_scikit_learn(sizes):
    truth, classes = np.repeat(range(len(sizes)), sizes), len(sizes)
    scores = np.random.default_rng(0).normal(np.eye(classes)[truth]).round()  # so that some tie
    probabilities = softmax(scores, axis=1)
    predictions, called = Predictions.of(truth, probabilities), scores.argmax(axis=1)
    ppv, sensitivity, _, _ = sklearn.precision_recall_fscore_support(truth, called)
    specificity = [sklearn.recall_score(truth != k, called != k) for k in range(classes)]
    each = {"sensitivity": sensitivity, "specificity": specificity, "ppv": ppv}
    assert np.array_equal(predictions.confusion, sklearn.confusion_matrix(truth, called))
    for name, values in by_class(predictions.confusion).items():
        np.testing.assert_allclose(values, each[name])
    expected = {name: np.mean(values) for name, values in each.items()} | {
        "error": sklearn.zero_one_loss(truth, called),
        "balanced_error": 1 - sklearn.balanced_accuracy_score(truth, called),
        "accuracy": sklearn.accuracy_score(truth, called),
        "worst_sensitivity": sensitivity.min(),
        "auc": sklearn.roc_auc_score(truth, probabilities, multi_class="ovr"),
        "brier": sklearn.brier_score_loss(truth, probabilities),
    }
    by_rest = [clinical(truth == k, called == k, probabilities[:, k]) for k in range(classes)]
    expected |= {name: np.mean([each[name] for each in by_rest]) for name in by_rest[0]}
    found = {name: metrics_for(classes)[name].compute(predictions) for name in expected}
    assert found == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("metric", metrics_for(4).values(), ids=metrics_for(4))
def test_guessing_among_four_classes_scores_what_a_metric_declares(metric, any_seed):
    training, test = (5, 9, 3, 3), (9000, 3000, 5000, 7000)
    truth = np.repeat(range(4), test)
    constant = Predictions.of(truth, np.tile(np.divide(training, 20), (len(truth), 1)))
    assert metric.baseline(training, test) == pytest.approx(metric.compute(constant), nan_ok=True)
    guesses = Predictions.of(truth, np.random.default_rng(any_seed).dirichlet([1] * 4, len(truth)))
    assert metric.chance is None or abs(metric.compute(guesses) - metric.chance) < 0.02
