"""Ridge on all genes and on panels: its parts, its calibration, and what scenarios share."""

import numpy as np
import pytest
from sklearn import linear_model

from seqplan_workers.classifiers.ridge import Ridge
from seqplan_workers.engine import transforming
from seqplan_workers.engine.bundle import Bundle, run_bundle
from seqplan_workers.engine.fitting import UNCALIBRATED, fit_all, numbered
from seqplan_workers.engine.predicting import predict_all
from seqplan_workers.models.base import Inputs
from seqplan_workers.models.default_pipelines import ALL_GENES_AND_PANELS, within
from seqplan_workers.samples import HeldSamples
from seqplan_workers.spec.expand import expand
from seqplan_workers.spec.pipelines import distinct_pipelines
from support.studies import run_study
from tests.workers.classifiers.cases import draw_counts, problem
from tests.workers.models.resample.made_up import dataset_of, study_of

TRANSCRIPTOME = {"model": "transcriptome", "genes": 400, "reads": "100K", "marker_cpm": 500}


def fitted(counts, labels, groups=None, calibrate=True, **changes):
    pipelines = numbered(distinct_pipelines([ALL_GENES_AND_PANELS | changes]))
    return fit_all(pipelines, HeldSamples(counts, labels, groups), None, 1, calibrate)


def answers(sizes, signal, seeds, **changes):
    """Return pipelines × new samples probabilities over several studies, and the true classes."""
    found, truths = [], []
    for seed in seeds:
        random = np.random.default_rng(seed)
        fits = fitted(*draw_counts(random, sizes, 600, signal), **changes)
        new, truth = draw_counts(random, (40, 40), 600, signal)
        predictions = predict_all(fits, HeldSamples(new, truth), True)
        found.append([predictions[fit].scores for fit in fits])
        truths.append(truth == 1)
    return np.concatenate(found, axis=1), np.concatenate(truths)


def within_variance(values, labels):
    squares = sum(values[labels == k].var(axis=0) * np.sum(labels == k) for k in (False, True))
    return squares / (len(labels) - 2)


@pytest.mark.parametrize(("sizes", "genes"), [((40, 13), 9), ((12, 9), 2501)])
def test_ridge_is_scikit_learns_on_the_weighted_genes(sizes, genes):
    training, new, _ = problem(sizes, genes)
    values, labels = training.values, training.labels
    means = np.array([values[labels == k].mean(axis=0) for k in (False, True)])
    variance = within_variance(values, labels)
    variance += np.median(variance)
    squared_t = (means[1] - means[0]) ** 2 / variance / (1 / sizes[0] + 1 / sizes[1])
    scales = np.sqrt((1 + squared_t) / variance)
    weights = len(labels) / 2 / np.where(labels, sizes[1], sizes[0])
    total = weights @ (((values - means.mean(axis=0)) * scales) ** 2).sum(axis=1) / len(labels)
    theirs = linear_model.Ridge(0.6 * total).fit(values * scales, 2.0 * labels - 1, weights)
    found = Ridge().fit(training).log_odds(new)[:, 0]
    np.testing.assert_allclose(found, theirs.predict(new * scales), atol=1e-10)


@pytest.mark.parametrize("depth", [1, 0.01])
def test_genes_are_chosen_by_their_reads_and_their_moderated_t(depth):
    random = np.random.default_rng(0)
    labels = np.arange(20) < 8
    counts = random.poisson(
        depth * np.exp(random.normal(2, 2, 401) + random.normal(0, 1, (20, 401)))
    )
    every, fifty, _ = (fit.features.genes.tolist() for fit in fitted(counts, labels))

    reads = counts.mean(axis=0)
    deepest = np.argsort(-reads, kind="stable")[: max(np.sum(reads >= 10), 100)]
    assert every == sorted(deepest)
    values = np.log2(1e6 * (counts + 0.5) / (counts.sum(axis=1, keepdims=True) + 1))
    variance = within_variance(values, labels)
    variance += 0.2 * np.sort(variance[deepest])[len(deepest) // 2]
    gaps = values[labels].mean(axis=0) - values[~labels].mean(axis=0)
    assert fifty == sorted(np.argsort(-(gaps**2) / variance * reads / (reads + 3))[:50])


def test_a_rare_class_is_found_as_often_as_the_common_one():
    probabilities, truth = answers((32, 8), 1.0, range(60))
    right = (probabilities > 0.5) == truth
    assert np.abs(right[:, truth].mean(axis=1) - right[:, ~truth].mean(axis=1)).max() < 0.1
    unweighted, truth = answers((32, 8), 1.0, range(25), class_weight="none")
    right = (unweighted > 0.5) == truth
    assert (right[:, ~truth].mean(axis=1) - right[:, truth].mean(axis=1)).min() > 0.2


@pytest.mark.parametrize("name", ["lda", "svm", "nblda"])
def test_recalibrating_does_the_same_for_any_classifier(name, any_seeds):
    both = [{"name": name, "recalibrate": recalibrate} for recalibrate in (False, True)]
    panel = {"selection": "t-test", "features": 10, "classifier": both}
    probabilities, truth = answers((32, 8), 1.0, any_seeds(60), **panel)
    right = (probabilities > 0.5) == truth
    plain, recalibrated = right[:, ~truth].mean(axis=1) - right[:, truth].mean(axis=1)
    assert abs(recalibrated) < 0.1 < plain


@pytest.mark.parametrize("signal", [0, 0.8])
def test_probabilities_are_about_as_sure_as_they_are_right(signal, any_seeds):
    probabilities, truth = answers((20, 20), signal, any_seeds(75))
    claimed = np.maximum(probabilities, 1 - probabilities).mean(axis=1)
    assert claimed == pytest.approx(((probabilities > 0.5) == truth).mean(axis=1), abs=0.08)


@pytest.mark.parametrize("share", [0.5, 0.3])
def test_classes_and_ranks_do_not_depend_on_the_metrics_asked_for(share):
    spec = {"seed": 1, "data": TRANSCRIPTOME | {"samples": 20, "class_share": share}}
    ranks, calibrated = (
        run_study(expand(spec | {"metrics": ["error", "auc", *more]}), 3).values[..., :2]
        for more in ([], ["brier"])
    )
    np.testing.assert_array_equal(ranks, calibrated)


def test_one_donor_in_a_class_cannot_be_calibrated_and_says_so():
    counts, labels = draw_counts(np.random.default_rng(0), (8, 3), 60)
    fits = fitted(counts, labels, groups=np.where(labels, 0, 1 + np.arange(11)))
    assert {fit.predictor.fallbacks for fit in fits} == {(UNCALIBRATED,)}


def test_sharing_a_pool_changes_no_result(monkeypatch):
    simulated = TRANSCRIPTOME | {"samples": [12, 30, 20], "class_share": [0.5, 0.3]}
    dataset = dataset_of([0, 1] * 15, depths=[1e-9, *[1] * 29])
    inputs = Inputs({"d": dataset})
    studies = [
        expand({"seed": 1, "data": simulated, "metrics": ["brier"]}),
        study_of(dataset, {"samples": [12, 20]}, analysis={"classifier": "ridge"}),
    ]
    together = [run_study(study, 2, inputs).values for study in studies]
    monkeypatch.setattr(transforming, "_MOST_SHARED_CELLS", 0)
    for study, values in zip(studies, together, strict=True):
        for scenario in range(len(study.scenarios)):
            alone = run_bundle(Bundle.of(study, [scenario], range(2)), inputs)
            np.testing.assert_array_equal(alone.values[:, 0], values[:, scenario])


@pytest.mark.parametrize(
    ("analysis", "expected"),
    [
        (None, [("expressed", None), ("moderated-t", 50), ("moderated-t", 10)]),
        ({"classifier": "svm"}, [("expressed", None), ("moderated-t", 50), ("moderated-t", 10)]),
        ({"features": 7}, [("moderated-t", 7)]),
        ({"selection": "t-test"}, [("t-test", 50), ("t-test", 10)]),
        ({"selection": "none"}, [("none", None)]),
        (within(ALL_GENES_AND_PANELS, 8), [("expressed", None), ("moderated-t", 8)]),
    ],
)
def test_a_spec_that_gives_part_of_the_pipelines_inherits_the_rest(analysis, expected):
    pipelines = expand({"data": TRANSCRIPTOME, "analysis": analysis}).pipelines
    assert [(p.fields["selection"], p.fields["features"]) for p in pipelines] == expected
    assert [p.settings.get("features") for p in pipelines] == [size for _, size in expected]
