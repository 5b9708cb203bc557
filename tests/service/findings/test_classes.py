"""Four classes, of which "b" and "c" hardly differ, from counts to the report."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import confusion_matrix, precision_score, recall_score, roc_auc_score

from seqplan_service.advice.default_grid import plan_spec
from seqplan_service.advice.menu import Menu
from seqplan_service.datasets.evaluate import evaluate_spec
from seqplan_service.render import figures, report
from seqplan_service.render.explorer.exploring import explored
from seqplan_service.render.findings import worded_findings
from seqplan_service.tables.by_name import TABLES
from seqplan_service.tables.prediction_curves import roc_points
from seqplan_service.tables.predictions import held_out
from seqplan_workers.errors import SpecError
from seqplan_workers.spec.advice import AdviceRequest
from support.held import advice_on, computed
from support.specs import pages
from support.truths import as_dataset
from tests.service.figures.layout import chart, collisions

pytestmark = pytest.mark.filterwarnings("ignore:Glyph .* missing from font")
NAMES = ("normal", "b", "c", "d")


def cohort(labels, names, genes=520, **columns):
    random = np.random.default_rng(0)
    profiles = random.normal(0, 0.7, (len(names), genes)) * (np.arange(genes) < 40)
    profiles[2] = profiles[1] + 0.25 * profiles[2]
    means = np.exp(random.normal(4, 1, genes) + profiles[labels])
    dataset = as_dataset(
        random.poisson(means * random.gamma(4, 1 / 4, means.shape)), labels, **columns
    )
    return replace(dataset, facts=dataset.facts.model_copy(update={"classes": names}))


@pytest.fixture(scope="module")
def dataset():
    return cohort(np.repeat(range(4), [20, 15, 15, 10]), NAMES)


@pytest.fixture(scope="module")
def evaluated(dataset):
    spec = evaluate_spec("d", dataset.facts)
    return computed(spec | {"replicates": 8, "analysis": spec["analysis"][0]}, {"d": dataset})


def test_the_tables_agree_with_scikit_learn_on_the_held_out_predictions(evaluated):
    labels, splits = np.array(evaluated.study.datasets["d"].labels), []
    for answers in evaluated.predictions(0)[:, 0]:
        tested = ~np.isnan(answers[:, 0])
        splits.append((labels[tested], answers[tested].argmax(axis=1)))
    confusion, classes, predictions = (
        TABLES[name](evaluated).query("scenario == 0 and pipeline == 0")
        for name in ("confusion", "classes", "predictions")
    )
    pooled = np.concatenate(splits, axis=1)
    assert list(confusion.label[::4]) == list(confusion.called[:4]) == list(NAMES)
    assert list(confusion["count"]) == list(confusion_matrix(*pooled).ravel())
    assert list(confusion.share) == pytest.approx(
        confusion_matrix(*pooled, normalize="true").ravel()
    )
    for metric, score in (("sensitivity", recall_score), ("ppv", precision_score)):
        each = [score(*split, average=None, zero_division=np.nan) for split in splits]
        rows = classes[classes.metric == metric]
        assert list(rows["mean"]) == pytest.approx(np.nanmean(each, axis=0))
        assert ((rows.low <= rows["mean"]) & (rows["mean"] <= rows.high)).all()
    assert predictions.times_wrong.sum() == np.count_nonzero(pooled[0] != pooled[1])
    assert np.allclose(predictions[[f"probability_{name}" for name in NAMES]].sum(axis=1), 1)


def test_each_class_has_its_roc_curve_against_the_rest(evaluated):
    held = held_out(evaluated, 0)
    samples, answers = held.pooled(0)
    x, y = roc_points(held, 0, 2)
    area = roc_auc_score(held.labels[samples] == 2, answers[:, 2])
    assert np.trapezoid(y, x) == pytest.approx(area, abs=0.005)
    assert len(chart(evaluated, "roc").panels[0].series) == len(NAMES) + 1


def test_the_answer_names_the_confused_classes_and_the_right_chance(evaluated):
    findings = worded_findings(evaluated)
    assert {findings.confused[0].label, findings.confused[0].called} == {"b", "c"}
    assert "where guessing gives 75.0%" in findings.answer.headline
    assert [rule.value for rule in chart(evaluated, "learning-curve").panels[0].rules] == [0.75]
    text = " ".join(" ".join(pages(evaluated)).split())
    for phrase in ("most often confused", "Macro AUC", "Each class against the rest", "10 of “d”"):
        assert phrase in text
    for phrase in ("positive class", "two classes'", "both classes", "larger class"):
        assert phrase not in text


def test_the_page_shows_the_confusion_of_the_chosen_pipeline_to_a_colleague_too(evaluated):
    evidence = explored(replace(evaluated, with_data=False), {"features": "10"}).evidence
    pipeline = next(
        p for p, each in enumerate(evaluated.study.pipelines) if each.fields["features"] == 10
    )
    rows = TABLES["confusion"](evaluated).query(f"scenario == 0 and pipeline == {pipeline}")
    assert [share for row in evidence.confusion.cells for share, _ in row] == list(rows.share)
    assert [row[0] for row in evidence.classes.rows] == list(NAMES)


@pytest.mark.parametrize(
    ("classes", "name"), [(3, "WWWWWWWWWWWWWWW"), (20, "a long name of a tissue ")]
)
def test_any_classes_fit_their_figures(classes, name):
    names = tuple(f"{number}{name}" for number in range(classes))
    data = {"model": "resample", "dataset": "d", "batch": "run"}
    spec = {"replicates": 2, "data": data, "analysis": {"selection": "expressed"}}
    results = computed(
        spec, {"d": cohort(np.arange(5 * classes) % classes, names, 60, run=[1] * 5 * classes)}
    )
    assert collisions(chart(results, "confusion")) == collisions(chart(results, "roc")) == []
    looks = [series.look for series in chart(results, "roc").panels[0].series]
    assert len(set(looks)) == len(looks)
    tables = [b for b in report.content(results)["body"] if "by batch" in b.get("caption", "")]
    assert [name for table in tables for name in table["header"][1:]] == [n.strip() for n in names]
    assert max(len(table["header"]) for table in tables) <= 6


def test_a_design_gives_the_number_in_each_class(dataset):
    spec = plan_spec("d", dataset.facts) | {
        "replicates": 10,
        "analysis": {"selection": "expressed"},
    }
    assert spec["data"]["samples"][0] == 4 * 6
    spec["data"] |= {"samples": [24, 64], "reads": "50K"}
    results = computed(spec, {"d": dataset})
    advice = advice_on(results, target_error=0.4)
    each = advice.design.samples // 4
    assert advice.design.classes == dict.fromkeys(NAMES, each)
    assert f"{each} in each of the 4 classes" in advice.reason
    assert "guessing gives 75.0%" in advice.reason
    worst = advice_on(results, metric="worst_sensitivity", target_error=0.3).shown
    assert sum(worst.classes.values()) == worst.samples
    with pytest.raises(SpecError, match=r"above the 0\.25 that guessing"):
        advice_on(results, metric="worst_sensitivity", target_error=0.2)


def test_simulated_classes_are_numbered_and_may_vary():
    data = {"model": "negative-binomial", "genes": 50, "samples": 24, "classes": [2, 3]}
    spec = {"replicates": 3, "data": data, "analysis": {"classifier": "lda", "features": 5}}
    results = computed(spec)
    table = TABLES["confusion"](results)
    assert table.groupby("scenario").size().tolist() == [4, 9]
    assert set(table.label) == {"class 0", "class 1", "class 2"}
    assert all(figures.svg(results, name) for name in figures.available(results))
    assert list(Menu(results, AdviceRequest(metric="error")).cases) == ["classes 2", "classes 3"]


def test_a_pipeline_that_gives_up_a_class_is_never_recommended():
    data = {"model": "negative-binomial", "genes": 100, "samples": 83, "signal": 1}
    data["class_shares"] = "20:20:20:20:3"
    # Three samples can never win a vote of nine.
    blind = {"classifier": {"name": "knn", "k": 9}, "class_weight": "none", "features": 10}
    spec = {"replicates": 3, "data": data, "evaluation": {"test_samples": 50}}
    spec |= {"metrics": "balanced_error", "seed": 1}
    alone = computed(spec | {"analysis": blind})
    assert alone.values("balanced_error").max() < 0.3
    advice = advice_on(alone, target_error=0.3)
    assert (advice.verdict, advice.shortfall) == ("unreachable", "guessing")
    both = computed(spec | {"analysis": [blind, {"classifier": "lda", "features": 20}]})
    assert advice_on(both, target_error=0.3, cost_per_gene=1).design.pipeline == 1
