"""The default study runs, agrees with scikit-learn, and finds nothing in shuffled labels."""

import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import SelectKBest, f_classif
from sklearn.metrics import balanced_accuracy_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from seqplan_service.datasets.evaluate import evaluate_spec
from seqplan_workers.classifiers import CLASSIFIERS
from seqplan_workers.engine.counts import draw_counts
from seqplan_workers.models.base import Inputs
from seqplan_workers.outcomes import Status
from seqplan_workers.spec.expand import expand
from support.studies import run_study
from tests.service.datasets.public import PUBLIC, public
from tests.workers.models.resample.made_up import dataset_of, run, study_of

LABELS = np.tile([False, True], 24)
TEN_GENES = {"selection": "t-test", "features": 10}
MADE_UP = dataset_of(
    LABELS, fold=1.6, donor=np.arange(48) // 2, run=np.arange(48) // 16, twin=LABELS
)


@pytest.fixture(params=["made up", "cervical"])
def dataset(request):
    if request.param == "made up":
        return MADE_UP
    return public(request.getfixturevalue("shared_data"), request.param).dataset()


def default_study(dataset, **fields):
    return expand(
        evaluate_spec("d", dataset.facts, **fields) | {"seed": 1}, lambda _: dataset.facts
    )


def assert_runs(dataset, **fields):
    study = default_study(dataset, **fields)
    assert study.metrics[0] == "balanced_error"
    assert np.all(run(study, dataset, 1).status[..., 0] == Status.OK)


@pytest.mark.parametrize("name", [name for name, (_, _, label) in PUBLIC.items() if label])
def test_every_labelled_cohort_runs(shared_data, name):
    assert_runs(public(shared_data, name).dataset())


@pytest.mark.parametrize(
    ("each", "genes", "fewest"), [(100, 6000, 50), (100, 60, 100), (30, 20_000, 100)]
)
def test_only_a_large_datasets_curves_and_shuffles_get_fewer_splits(each, genes, fewest):
    dataset = dataset_of(np.tile([0, 1], each), genes=genes, age=np.arange(2 * each))
    study = default_study(dataset, covariates=["age"])
    decides = [
        (fields["samples"], fields["reads"], fields["labels"]) == (None, None, "real")
        for fields in (scenario.fields for scenario in study.scenarios)
    ]
    assert sum(decides) == 3
    assert study.replicates_by_scenario.tolist() == [100 if own else fewest for own in decides]


def test_without_the_whole_dataset_no_scenario_is_supporting():
    data = {"model": "resample", "dataset": "d", "samples": [12, 24]}
    study = expand({"data": data, "supporting_share": 0.1}, lambda _: MADE_UP.facts)
    assert study.replicates_by_scenario.tolist() == [100, 100]


@pytest.mark.parametrize("sizes", [(3, 3), (3, 40), (7, 5)])
def test_the_smallest_and_most_uneven_datasets_run(sizes):
    assert_runs(dataset_of(np.repeat([0, 1], sizes), genes=8))


@pytest.mark.parametrize("sizes", [(5, 5), (5, 5, 5, 5), (7, 7, 7), (40, 20, 10, 3)])
def test_no_two_points_of_the_learning_curve_train_on_equally_many(sizes):
    study = default_study(dataset_of(np.repeat(range(len(sizes)), sizes), genes=8))
    whole, *others = study.scenarios
    trained = [sum(each.shape.training) for each in others if each.fields["samples"]]
    assert np.all(np.diff([*trained, sum(whole.shape.training)]) > 0)


def test_the_study_has_both_curves_and_both_controls():
    fields = {"group": "donor", "batch": "run", "min_reads": "1K"}
    assert_runs(MADE_UP, **fields)
    varied = [
        [scenario.settings.get(name) for name in ("samples", "reads", "labels", "matching")]
        for scenario in default_study(MADE_UP, **fields).scenarios
    ]
    assert varied == [
        [None, None, "real", "none"],
        *([size, None, "real", "none"] for size in (12, 24, 36)),
        *([None, reads, "real", "none"] for reads in (500, 2_000, 5_000, 20_000)),
        [None, None, "shuffled", "none"],
        [None, None, "real", "batch"],
    ]


def test_no_batches_are_matched_where_class_and_batch_coincide():
    scenarios = default_study(MADE_UP, batch="twin").scenarios
    assert {scenario.fields["matching"] for scenario in scenarios} == {"none"}


def log_cpm(counts):
    return np.log2((counts + 0.5) / (counts.sum(axis=1, keepdims=True) + 1) * 1e6)


def test_errors_agree_with_scikit_learn_on_the_same_splits(dataset):
    study = study_of(
        dataset, analysis=TEN_GENES | {"classifier": ["lda", "knn"]}, metrics=["balanced_error"]
    )
    labels, names = np.array(dataset.facts.labels), np.array(dataset.facts.samples)
    expected = []
    for replicate in range(20):
        drawn = draw_counts(study, 0, replicate, Inputs({"d": dataset}), part="test")
        test = np.isin(names, drawn.sample_names)
        for peer in (LinearDiscriminantAnalysis(), KNeighborsClassifier(3)):
            steps = FunctionTransformer(log_cpm), SelectKBest(f_classif, k=10), StandardScaler()
            fitted = make_pipeline(*steps, peer).fit(dataset.counts[~test], labels[~test])
            called = fitted.predict(dataset.counts[test])
            expected.append(1 - balanced_accuracy_score(labels[test], called))
    assert run(study, dataset, 20).values.ravel() == pytest.approx(expected, abs=1e-12)


def test_shuffled_labels_give_chance_for_each_kind_of_pipeline(dataset, any_seeds):
    kinds = [
        {"classifier": sorted(CLASSIFIERS.keys() - {"sklearn"})},
        {"classifier": "ridge", "selection": ["expressed", "moderated-t"]},
        {"classifier": "lda", "transform": ["none", "tmm", "vst", "rlog"]},
        {"classifier": "knn", "selection": ["none", "variance"]},
        {"classifier": ["knn", "svm"], "tuning": "cv", "folds": 3},
    ]
    kinds = [TEN_GENES | kind for kind in kinds]
    study = study_of(dataset, {"labels": "shuffled"}, analysis=kinds, metrics=["balanced_error"])
    errors = run(study, dataset, any_seeds(160)).values[:, 0, :, 0]
    # Three standard errors of 100 shuffles are 3.8 of these, as so many pipelines need.
    assert np.all(np.abs(errors.mean(axis=0) - 0.5) <= 3 * errors.std(axis=0, ddof=1) / 10)


def test_shuffles_within_donors_and_matched_batches_give_chance(any_seeds):
    data = {"labels": "shuffled", "group": "donor", "batch": "run", "matching": ["none", "batch"]}
    study = study_of(
        MADE_UP, data, analysis=TEN_GENES | {"classifier": "svm", "tuning": "cv", "folds": 3}
    )
    errors = run(study, MADE_UP, any_seeds(100)).values[:, :, 0, 0]
    assert np.all(np.abs(errors.mean(axis=0) - 0.5) <= 3 * errors.std(axis=0, ddof=1) / 10)


def test_the_same_data_give_the_same_results_under_any_id():
    def errors(name):
        study = expand(evaluate_spec(name, MADE_UP.facts), lambda _: MADE_UP.facts)
        return run_study(study, 1, Inputs({name: MADE_UP}), [0, 4]).values

    assert np.array_equal(errors("one"), errors("another"), equal_nan=True)
