"""scikit-learn's classifiers in a spec."""

import json

import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from seqplan_workers.classifiers.folds import stratified_folds
from seqplan_workers.classifiers.scikit_learn import NO_PROBABILITIES, ScikitLearn
from seqplan_workers.engine.fitting import fit_all, numbered
from seqplan_workers.engine.pipeline import PipelineSettings
from seqplan_workers.errors import SpecError
from seqplan_workers.numerics.keys import derive_key
from seqplan_workers.outcomes import Status
from seqplan_workers.samples import HeldSamples
from seqplan_workers.spec.expand import expand
from support.studies import run_study
from tests.workers.classifiers.cases import problem


def study_of(*classifiers):
    data = {"model": "negative-binomial", "samples": 20, "genes": 30}
    analysis = {
        "transform": "log-cpm",
        "classifier": [{"name": "sklearn"} | c for c in classifiers],
    }
    return expand({"data": data, "analysis": analysis, "evaluation": {"test_samples": 20}})


@pytest.mark.parametrize("seed", [{}, {"random_state": None}])
def test_an_estimator_is_seeded_from_the_replicate_and_given_class_weights(seed):
    training, new, _ = problem((30, 10), seed=4)
    settings = {"n_estimators": 5, "max_depth": 2}
    weights = np.where(training.labels, 2, 2 / 3)
    by_hand = ExtraTreesClassifier(random_state=training.key, **settings)
    by_hand.fit(training.values, training.labels, sample_weight=weights)
    found = ScikitLearn(estimator="extratreesclassifier", settings=settings | seed).fit(training)
    assert found.probabilities(new) == pytest.approx(by_hand.predict_proba(new), abs=1e-15)


def test_without_weights_the_vote_is_balanced_afterwards():
    training, new, _ = problem((30, 10))
    votes = KNeighborsClassifier().fit(training.values, training.labels).predict_proba(new) * [1, 3]
    found = ScikitLearn(estimator="KNeighborsClassifier").fit(training).probabilities(new)[:, 1]
    np.testing.assert_allclose(found, votes[:, 1] / votes.sum(axis=1))


@pytest.mark.parametrize("seed", range(3))
def test_a_grid_picks_what_a_grid_search_picks(seed):
    training, new, _ = problem((20, 20), seed=seed, scale=False)
    grid = {"C": [0.01, 1, 100], "gamma": [0.01, 0.1]}
    written = {"name": "sklearn", "estimator": "SVC", "grid": grid, "scale": True}
    pipeline = PipelineSettings(selection="none", classifier=written, tuning="cv", folds=5)
    (fit,) = fit_all(numbered([pipeline]), HeldSamples(training.values, training.labels), None, 7)

    folds = PredefinedSplit(stratified_folds(training.labels, 5, derive_key(7, "folds")))
    steps = make_pipeline(StandardScaler(), SVC())
    search = GridSearchCV(steps, {f"svc__{name}": grid[name] for name in grid}, cv=folds)
    search.fit(training.values, training.labels)
    assert fit.tuned == "C={svc__C}, gamma={svc__gamma}".format(**search.best_params_)
    assert fit.predictor.classes(new).tolist() == search.predict(new).tolist()
    assert fit.predictor.fallbacks == (NO_PROBABILITIES,)


def test_settings_keep_their_case_and_their_lists():
    study = study_of(
        {"estimator": "MLPClassifier", "Settings": {"hidden_layer_sizes": [8, 4]}},
        {"estimator": ["SVC", "LinearSVC"], "grid": {"C": [1, 10]}},
        *({"estimator": "BaggingClassifier", "settings": {"max_features": n}} for n in (1, 1.0)),
    )
    assert [(p.fields["classifier"], p.fields["tuning"]) for p in study.pipelines[:3]] == [
        ("sklearn(estimator=MLPClassifier, hidden_layer_sizes=[8, 4])", "none"),
        ("sklearn(estimator=SVC, C=[1, 10])", "cv"),
        ("sklearn(estimator=LinearSVC, C=[1, 10])", "cv"),
    ]
    assert study.pipelines[1].title == "SVC, tuned"
    assert len({pipeline.title for pipeline in study.pipelines}) == 5
    assert expand(study.spec).pipelines == study.pipelines


def test_an_exception_fails_only_its_own_fit_or_candidate():
    study = study_of(
        {"estimator": "SVC", "settings": {"C": -1}},
        {"estimator": "KNeighborsClassifier", "settings": {"n_neighbors": 99}},  # when predicting
        {"estimator": "KNeighborsClassifier", "grid": {"n_neighbors": [99, 3]}},
    )
    outcomes = run_study(study, 1)
    assert outcomes.status[0, 0, :, 0].tolist() == [Status.FAILED, Status.FAILED, Status.OK]
    notes = [json.loads(outcomes.notes[0, 0, pipeline]) for pipeline in range(3)]
    assert notes[0]["failure"].startswith("SVC raised InvalidParameterError: The 'C' parameter")
    assert notes[2]["tuned"] == "n_neighbors=3"


@pytest.mark.parametrize(
    ("written", "field", "words"),
    [
        ({"estimator": "os.getcwd"}, ".estimator", "not one of the installed"),
        ({"estimator": "sklearn.svm.SVC"}, ".estimator", "not one of the installed"),
        ({"estimator": "LinearRegression"}, ".estimator", "did you mean 'LogisticRegression'"),
        ({"estimator": "SVC", "settings": {"c": 1}}, ".settings.c", "did you mean 'C'"),
        ({"settings": {"n_jobs": 8}}, ".settings.n_jobs", "cannot be set here"),
        ({"settings": {"verbose": 1}}, ".settings.verbose", "cannot be set here"),
        ({"grid": {"memory": ["cache"]}}, ".grid.memory", "cannot be set here"),
        ({"settings": {"train_dir": "out"}}, ".settings.train_dir", "cannot be set here"),
        (
            {"estimator": "BaggingClassifier", "settings": {"estimator": "SVC"}},
            ".settings.estimator",
            "cannot be set here",
        ),
        ({"settings": {"solver": "some/file"}}, ".settings", "single words"),
        ({"settings": {"class_weight": {"0": 1}}}, ".settings", "single words"),
        ({"settings": "C=1"}, ".settings", "must be a mapping"),
        ({"grid": {"C": 1}}, ".grid.C", "must be a list"),
        ({"grid": {"C": [1] * 15, "tol": [1] * 15}}, ".grid", "225 candidates"),
    ],
)
def test_a_spec_can_name_only_estimators_and_their_settings(written, field, words):
    with pytest.raises(SpecError, match=words) as refusal:
        study_of(written)
    assert refusal.value.problems[0].field == f"analysis.classifier{field}"
