import json

import numpy as np
import pytest
from sklearn.feature_selection import SelectKBest, f_classif
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from seqplan_workers.classifiers import CLASSIFIERS
from seqplan_workers.classifiers.folds import stratified_folds
from seqplan_workers.engine import predicting
from seqplan_workers.engine.counts import draw_counts
from seqplan_workers.engine.fitting import fit_all, numbered
from seqplan_workers.engine.pipeline import PipelineSettings
from seqplan_workers.engine.scaling import Scaling
from seqplan_workers.numerics.keys import derive_key
from seqplan_workers.outcomes import Status
from seqplan_workers.samples import HeldSamples
from seqplan_workers.spec.expand import expand
from seqplan_workers.transforms import TRANSFORMS
from support.studies import run_study

COUNTS = {"model": "negative-binomial", "samples": 24, "genes": 60, "dispersion": 0.5}
EVERY_PART = {
    "transform": list(TRANSFORMS),
    "selection": ["t-test", "none"],
    "features": 8,
    "classifier": [
        {"name": n, "estimator": "GaussianNB"} if n == "sklearn" else n for n in CLASSIFIERS
    ],
}


def study_of(data, analysis, metrics=("error", "auc"), test_samples=40):
    evaluation = {"test_samples": test_samples}
    spec = {"seed": 7, "data": data, "analysis": analysis, "evaluation": evaluation}
    return expand(spec | {"metrics": list(metrics)})


def test_a_result_depends_on_no_other_replicate_pipeline_or_metric():
    study = study_of(COUNTS, EVERY_PART)
    together = run_study(study, range(3))
    assert (together.status == Status.OK).all()
    for pipeline in range(len(study.pipelines)):
        alone = run_study(study, range(2, 3), pipelines=[pipeline])
        assert alone.values[0, 0, 0].tolist() == together.values[2, 0, pipeline].tolist()
    errors_only = run_study(study_of(COUNTS, EVERY_PART, ["error"]), range(3))
    np.testing.assert_array_equal(errors_only.values[..., 0], together.values[..., 0])


def test_drawing_test_samples_in_pieces_changes_nothing(monkeypatch):
    study = study_of(COUNTS, EVERY_PART, ["error", "brier"])
    whole = run_study(study, range(1))
    monkeypatch.setattr(predicting, "PIECE_VALUES", 7 * 60)
    np.testing.assert_allclose(run_study(study, range(1)).values, whole.values, rtol=1e-10)


def test_changing_test_samples_changes_nothing_that_was_fitted():
    study = study_of(COUNTS, EVERY_PART | {"selection": "t-test", "tuning": "cv", "folds": 3})
    training, test = (draw_counts(study, 0, 0, part=part) for part in ("training", "test"))
    pipelines = numbered([PipelineSettings.model_validate(p.settings) for p in study.pipelines])
    others = test.matrix.copy()
    others[1:] = others[1:, ::-1] * 50

    def first_sample(matrix):
        fits = fit_all(pipelines, HeldSamples(training.matrix, training.labels), None, key=1)
        answers = predicting.predict_all(fits, HeldSamples(matrix, test.labels), True)
        fitted = [(fit.features.genes.tolist(), fit.tuned) for fit in fits]
        return fitted, [answers[fit].scores[0] for fit in fits]

    assert first_sample(others) == first_sample(test.matrix)


def test_without_signal_every_pipeline_averages_an_auc_of_a_half(any_seeds):
    classifiers = [{"name": n, "trees": 20} if n == "forest" else n for n in CLASSIFIERS]
    analysis = {"transform": "log-cpm", "selection": "t-test", "features": 5}
    analysis |= {"classifier": classifiers, "tuning": ["none", "cv"], "folds": 3}
    study = study_of(COUNTS | {"signal": 0}, analysis, ["auc"])
    auc = run_study(study, any_seeds(120)).values[:, 0, :, 0]
    error = auc.std(axis=0, ddof=1) / np.sqrt(len(auc))
    assert (np.abs(auc.mean(axis=0) - 0.5) <= 3.5 * error).all()


@pytest.mark.parametrize("seed", range(5))
def test_tuning_picks_what_scikit_learn_picks_with_selection_inside_the_folds(seed):
    random = np.random.default_rng(seed)
    labels = np.arange(40) % 2 == 1
    values = random.normal(size=(40, 50)) + 0.7 * labels[:, None] * (np.arange(50) < 4)
    written = {"classifier": "knn", "features": 4, "tuning": "cv", "folds": 5}
    analysis = PipelineSettings.model_validate(written)
    (fit,) = fit_all(numbered([analysis]), HeldSamples(values, labels), None, key=seed)

    split = PredefinedSplit(stratified_folds(labels, 5, derive_key(seed, "folds")))

    def right_answers(k):
        steps = SelectKBest(f_classif, k=4), StandardScaler(), KNeighborsClassifier(k)
        return (cross_val_predict(make_pipeline(*steps), values, labels, cv=split) == labels).sum()

    grid = [each.k for each in analysis.classifier.candidates(fit.features.training(True, seed))]
    assert fit.tuned == f"k={max(grid, key=right_answers)}"


@pytest.mark.parametrize(("shift", "positives"), [(0.0, 20), (0.6, 20), (1.0, 10), (4.0, 20)])
def test_logistic_regression_is_tuned_by_log_loss(shift, positives):
    labels = np.arange(40) < positives
    values = np.random.default_rng(3).normal(size=(40, 6)) + shift * labels[:, None]
    written = {"classifier": "logistic", "selection": "none", "tuning": "cv", "folds": 5}
    analysis = PipelineSettings.model_validate(written)
    (fit,) = fit_all(numbered([analysis]), HeldSamples(values, labels), None, key=1)

    split = PredefinedSplit(stratified_folds(labels, 5, derive_key(1, "folds")))

    def loss(penalty):
        rule = LogisticRegression(C=1 / penalty, class_weight="balanced", tol=1e-8)
        steps = make_pipeline(StandardScaler(), rule)
        found = cross_val_predict(steps, values, labels, cv=split, method="predict_proba")
        return log_loss(labels, found, sample_weight=np.where(labels, 40 - positives, positives))

    assert fit.tuned == f"penalty={min([1000, 100, 10, 1, 0.1, 0.01], key=loss):.3g}"


@pytest.mark.parametrize("tuning", ["none", "cv"])
def test_a_classifier_of_counts_does_not_choose_genes_for_their_depth(tuning, any_seed):
    # Class 1 is sequenced three times as deeply, which hides the first four genes' fall.
    labels = np.arange(30) % 2 == 1
    means = np.where(labels[:, None] & (np.arange(100) >= 4), 150, 50)
    counts = np.random.default_rng(any_seed).poisson(means)
    analyses = [
        PipelineSettings.model_validate({"classifier": name, "features": 4, "tuning": tuning})
        for name in ("lda", "plda", "nblda")
    ]
    on_raw_counts, *fits = fit_all(numbered(analyses), HeldSamples(counts, labels), None, 1)
    assert on_raw_counts.features.genes.min() >= 4
    assert [fit.features.genes.tolist() for fit in fits] == [[0, 1, 2, 3]] * 2


def test_failures_skips_and_undefined_values_are_told_apart():
    data = [
        COUNTS | {"de_fraction": 0.02, "signal": 3, "dispersion": 0.01},
        {"model": "gaussian-poisson", "reads": "latent", "genes": 3000, "samples": 20},
    ]
    analysis = {"transform": "log-cpm", "selection": "markers", "features": 1, "classifier": "lda"}
    outcomes = run_study(study_of(data, analysis, ["error", "partial_gini"]), range(30))
    assert (outcomes.status[:, 1] == Status.SKIPPED).all()
    assert set(outcomes.status[:, 0, 0, 1]) == {Status.OK, Status.FAILED, Status.UNDEFINED}
    assert (np.isnan(outcomes.values) == (outcomes.status != Status.OK)).all()
    failed = outcomes.notes[:, 0, 0][outcomes.status[:, 0, 0, 0] == Status.FAILED]
    assert all("failure" in json.loads(note) for note in failed)


def test_scaling_matches_numpy_and_only_centres_a_constant_gene():
    training = np.random.default_rng(0).normal(5, 2, (9, 3))
    training[:, 1] = 0.1
    sd = np.where([True, False, True], training.std(axis=0, ddof=1), 1)
    new = training[:4] + 1
    np.testing.assert_allclose(Scaling(training).apply(new), (new - training.mean(axis=0)) / sd)


@pytest.mark.parametrize(("positives", "folds"), [(20, 10), (7, 7), (2, 2)])
def test_folds_spread_each_class_evenly(positives, folds):
    labels = np.arange(45) < positives
    fold_of = stratified_folds(labels, 10, key=3)
    for members in (labels, ~labels):
        sizes = np.bincount(fold_of[members], minlength=folds)
        assert len(sizes) == folds
        assert sizes.min() >= max(1, sizes.max() - 1)


def test_folds_keep_groups_whole_and_each_holds_both_classes():
    groups = np.repeat(np.arange(12), 2)
    labels = np.array([0, 0] * 5 + [0, 1] * 3 + [1, 1] * 4, dtype=bool)
    fold_of = stratified_folds(labels, 10, key=5, groups=groups)
    assert (fold_of[::2] == fold_of[1::2]).all()
    assert set(fold_of[labels]) == set(fold_of[~labels]) == set(range(7))
