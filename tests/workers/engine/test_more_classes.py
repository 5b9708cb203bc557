"""Studies of three or more classes, from the spec to the outcomes."""

from functools import partial

import numpy as np
import pytest
from scipy import stats

from seqplan_workers.classifiers import CLASSIFIERS
from seqplan_workers.engine.counts import draw_counts
from seqplan_workers.engine.fitting import fit_all, numbered
from seqplan_workers.engine.predicting import predict_all
from seqplan_workers.errors import SpecError
from seqplan_workers.evaluation import class_sizes
from seqplan_workers.metrics import METRICS
from seqplan_workers.metrics.decisions import by_class
from seqplan_workers.models.default_pipelines import ALL_GENES_AND_PANELS
from seqplan_workers.outcomes import Status
from seqplan_workers.samples import HeldSamples
from seqplan_workers.selections import SELECTIONS, scores
from seqplan_workers.spec.expand import expand
from seqplan_workers.spec.pipelines import distinct_pipelines
from seqplan_workers.spec.text import read_spec
from support.studies import run_study

EVERY_CLASSIFIER = [
    *(name for name in CLASSIFIERS if name not in ("forest", "sklearn")),
    {"name": "forest", "trees": 30},
    {"name": "sklearn", "estimator": "GaussianNB"},
]
PANEL = {"transform": "log-cpm", "selection": "t-test", "features": 15}


def study_of(data, **spec):
    data = {"model": "negative-binomial", "genes": 60} | data
    usual = {"analysis": PANEL | {"classifier": "ridge"}, "evaluation": {"test_samples": 120}}
    return expand({"seed": 3, "data": data} | usual | spec)


@pytest.mark.parametrize("shares", ["3:2:1", "1:1:1:1:1"])
def test_without_a_signal_every_classifier_is_at_chance(shares, any_seeds):
    analysis = PANEL | {"classifier": EVERY_CLASSIFIER}
    data = {"class_shares": shares, "samples": 30, "de_fraction": 0}
    study = study_of(data, analysis=analysis, metrics=["balanced_error", "auc"])
    values = run_study(study, any_seeds(30)).values[:, 0]
    offsets = values.mean(axis=0) - [1 - 1 / study.classes, 0.5]
    assert (np.abs(offsets) < 3.5 * stats.sem(values)).all()  # 3.5, since there are 48 of them


@pytest.mark.parametrize("tuning", ["none", "cv"])
def test_every_classifier_learns_four_unequal_classes(tuning, any_seeds):
    named = [{"name": each} if isinstance(each, str) else each for each in EVERY_CLASSIFIER]
    classifiers = [each | {"recalibrate": True} for each in named] + EVERY_CLASSIFIER
    analysis = PANEL | {"classifier": classifiers, "tuning": tuning, "folds": 3}
    metrics = ["balanced_error", "auc", "brier"]
    outcomes = run_study(
        study_of({"class_shares": "3:2:2:1"}, analysis=analysis, metrics=metrics), any_seeds(2)
    )
    error, auc, brier = outcomes.values.mean(axis=0)[0].T
    assert error.max() < 0.3
    assert auc.min() > 0.8
    assert brier.max() < 0.5


def test_twenty_classes_of_three_samples_can_be_fitted():
    study = study_of({"classes": 20}, analysis=PANEL | {"classifier": EVERY_CLASSIFIER})
    outcomes = run_study(study, 1)
    assert (outcomes.status == Status.OK).all()
    assert outcomes.values[..., 0].max() < 0.9


def test_confusion_counts_give_the_metrics_whatever_the_classes():
    study = study_of({"classes": [2, 4], "signal": 0.3}, metrics=["error", "worst_sensitivity"])
    outcomes = run_study(study, 3)
    assert (outcomes.confusion.sum(axis=-1)[:, :, 0] == [[60, 60, 0, 0], [30] * 4]).all()
    error = 1 - np.trace(outcomes.confusion, axis1=-2, axis2=-1) / 120
    worst = np.nanmin(by_class(outcomes.confusion)["sensitivity"], axis=-1)
    np.testing.assert_allclose(outcomes.values, np.stack([error, worst], axis=-1))


@pytest.mark.parametrize("features", [8, 80])
@pytest.mark.parametrize("selection", ["t-test", "moderated-t"])
def test_a_class_that_stands_far_apart_does_not_take_every_gene(selection, features, any_seed):
    labels, owners = np.arange(1600) % 4, np.repeat([0, 1, 2, 3, -1], [100, 3, 3, 3, 200])
    values = np.random.default_rng(any_seed).normal(50, 1, (1600, len(owners)))
    values += np.where(owners == 0, 10, 2.5) * (labels[:, None] == owners)
    f = stats.f_oneway(*(values[labels == label] for label in range(4))).statistic
    assert set(owners[np.argsort(-f)[:features]]) == {0}
    select = partial(SELECTIONS[selection]().choose, HeldSamples(values, labels), markers=None)
    assert len(set(chosen := select(features))) == features
    assert set(owners[chosen]) >= {0, 1, 2, 3}
    assert owners[select(1)] == 0
    assert selection != "t-test" or select(1) == f.argmax()


def test_genes_drawn_in_blocks_are_chosen_as_those_held_whole(monkeypatch):
    monkeypatch.setattr(scores, "_MOST_CELLS", 500)
    blocks = study_of({"classes": 3}, analysis=PANEL | {"transform": "none", "classifier": "lda"})
    in_blocks = run_study(blocks, 2).values
    monkeypatch.undo()
    np.testing.assert_array_equal(in_blocks, run_study(blocks, 2).values)


def default_answers(shifts, sizes, studies, seed):
    """Each default pipeline's predictions, for classes whose log counts differ by `shifts`."""
    pipelines, random = (
        numbered(distinct_pipelines([ALL_GENES_AND_PANELS])),
        np.random.default_rng(seed),
    )

    def samples(sizes):
        labels = np.repeat(range(len(sizes)), sizes)
        return HeldSamples(random.poisson(np.exp(random.normal(4 + shifts[labels], 0.5))), labels)

    for _ in range(studies):
        fits = fit_all(pipelines, samples(sizes), None, 1)
        yield from predict_all(fits, samples([40] * len(sizes)), True).values()


def test_a_class_that_lies_between_others_is_found(any_seed):
    doses = np.outer(range(4), np.repeat([0.3, -0.3, 0], [20, 20, 160]))
    on_all_genes = list(default_answers(doses, [15] * 4, 4, any_seed))[
        ::3
    ]  # the best rule finds 93%
    confusion = sum(each.confusion for each in on_all_genes)
    assert by_class(confusion)["sensitivity"].min() > 0.7


@pytest.mark.parametrize("signal", [0, 0.6])
def test_rare_classes_are_found_as_often_and_probabilities_are_as_sure_as_right(signal, any_seed):
    shifts = signal * (np.arange(4)[:, None] == np.arange(200) // 8)
    answers = list(default_answers(shifts, [30, 8, 20, 12], 20, any_seed))
    found = by_class(sum(each.confusion for each in answers))["sensitivity"]
    assert np.ptp(found) < 0.15
    claimed = np.mean([each.probabilities.max(axis=1) for each in answers])
    assert claimed == pytest.approx(found.mean(), abs=0.1)


@pytest.mark.parametrize(
    ("written", "sizes"),
    [
        ("classes: 3", [(20, 20, 20)]),
        ("classes: [2, 4]", [(30, 30), (15, 15, 15, 15)]),
        ("class_shares: [0.5, 0.3, 0.2]", [(30, 18, 12)]),
        ("classes: 3, class_shares: '2:1:1'", [(30, 15, 15)]),
        ("class_shares: ['1:1:1', '1:2']", [(20, 20, 20), (20, 40)]),
        ("class_shares: [[1, 1, 1], [4, 1, 1]]", [(20, 20, 20), (40, 10, 10)]),
    ],
)
@pytest.mark.parametrize("model", ["negative-binomial", "transcriptome"])
def test_classes_and_their_shares_as_a_spec_writes_them(model, written, sizes):
    study = expand(read_spec(f"data: {{model: {model}, genes: 100, {written}}}"))
    assert [scenario.shape.training for scenario in study.scenarios] == sizes
    assert tuple(np.bincount(draw_counts(study, 0, 0).labels)) == sizes[0]
    assert expand(study.spec).scenarios == study.scenarios


def test_no_class_shrinks_as_a_study_grows():
    sizes = np.array([class_sizes(samples, (6, 6, 2, 0.3)) for samples in range(300)])
    assert (sizes.sum(axis=1) == range(300)).all()
    assert np.diff(sizes, axis=0).min() == 0
    assert sizes[143].tolist() == [60, 60, 20, 3]


@pytest.mark.parametrize(
    ("data", "spec", "message"),
    [
        ({"classes": 21}, {}, "data.classes: .*at most 20"),
        ({"classes": 4, "class_shares": "1:2:3"}, {}, "data.class_shares: gives 3 shares for 4"),
        ({"class_shares": [1, 0, 1]}, {}, "data.class_shares: must give a share above 0"),
        ({"class_shares": "1:1:900"}, {}, "data.class_shares: .* leaves a class empty"),
        ({"classes": 3, "class_share": 0.2}, {}, "data.class_share: is for two classes"),
        ({"classes": 5, "samples": 9}, {}, "data.samples: leaves 1, 2, 2, 2 and 2 training"),
        ({"model": "gaussian-poisson", "classes": 3}, {}, "gaussian-poisson has two classes"),
        ({"classes": 3}, {"metrics": ["auc", "ks"]}, "metrics: ks needs two classes"),
        ({"classes": 3}, {"advice": {"metric": "h_measure"}}, "advice.metric: h_measure needs two"),
        ({"classes": 3}, {"evaluation": {"prevalence": 0.1}}, "prevalence: needs two classes"),
        (
            {"classes": 3},
            {"analysis": {"classifier": {"name": "plda", "prior": 0.2}}},
            "analysis.classifier.prior: needs two classes",
        ),
        (
            {"classes": 4},
            {"advice": {"metric": "worst_sensitivity", "target_error": 0.2}},
            "above the 0.25 that guessing gives",
        ),
    ],
)
def test_what_has_no_meaning_for_these_classes_is_refused_by_name(data, spec, message):
    with pytest.raises(SpecError, match=message):
        study_of(data, **spec)


def test_the_other_metrics_are_all_measured():
    names = [name for name, metric in METRICS.items() if not metric.needs_two_classes]
    assert (run_study(study_of({"classes": 3}, metrics=names), 1).status == Status.OK).all()
