import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from seqplan_service.tables import by_name, statistics
from seqplan_service.tables.baseline import majority_baseline
from seqplan_service.tables.by_name import TABLES, replicate_frames
from seqplan_service.tables.summary import summarise
from seqplan_workers.metrics import METRICS
from seqplan_workers.metrics.predictions import Predictions
from seqplan_workers.models.base import Shape
from seqplan_workers.outcomes import Status
from support.specs import ragged, simulated

CELL = ["scenario", "pipeline", "metric"]


@pytest.fixture(params=[50, 10**6], ids=["many blocks", "one block"])
def results(request, monkeypatch):
    monkeypatch.setattr(statistics, "_VALUES_PER_BLOCK", request.param)
    return ragged()


def long(results):
    """Every finished value, gathered the slow and obvious way."""
    status, values = results.outcomes.status, results.outcomes.values
    rows = [
        (s, p, results.study.metrics[m], r, values[r, s, p, m], Status(code).name.lower())
        for (r, s, p, m), code in np.ndenumerate(status)
        if code not in (Status.PENDING, Status.SKIPPED)
    ]
    return pd.DataFrame(rows, columns=[*CELL, "replicate", "value", "status"])


def test_summary_agrees_with_pandas(results):
    groups = long(results).groupby(CELL)
    expected = groups["value"].agg(replicates="count", mean="mean", se="sem", sd="std")
    for name, share in (("q05", 0.05), ("q50", 0.5), ("q95", 0.95)):
        expected[name] = groups["value"].quantile(share)
    for name in ("failed", "undefined"):
        expected[name] = groups["status"].agg(lambda status, name=name: (status == name).sum())
    found = TABLES["summary"](results).set_index(CELL).sort_index()
    pd.testing.assert_frame_equal(found[expected.columns], expected, rtol=1e-12)
    assert expected["failed"].any()
    assert expected["undefined"].any()


def test_tables_start_with_the_settings_as_written():
    results = simulated(
        3,
        {"reads": ["latent", "250K-300K", 5000], "noise": [0, 0.05]},
        {"classifier": ["lda", {"name": "svm", "cost": 1}]},
    )
    study = results.study
    start = ["scenario", "pipeline", *study.scenarios[0].fields, *study.pipelines[0].fields]
    start += ["training_samples", "reads_per_sample"]
    for table in TABLES.values():
        assert list(table(results).columns[: len(start)]) == start
    summary = TABLES["summary"](results)
    assert list(summary.columns[len(start) :]) == [
        *("metric", "replicates", "failed", "mean", "se", "sd", "q05", "q50", "q95"),
        *("undefined", "achieved_reads"),
    ]
    assert set(summary["reads"]) == {"latent", "250K-300K", 5000}
    assert set(map(repr, summary["noise"])) == {"None", "0", "0.05"}
    assert set(summary["classifier"]) == {"lda", "svm(cost=1)"}
    assert set(summary["reads_per_sample"].fillna(-1)) == {-1, 275_000, 5000}
    assert set(summary["achieved_reads"].dropna()) == {275_000, 5000}


def test_a_constant_has_no_spread_and_one_replicate_no_error():
    results = simulated(7)
    results.outcomes.values[:] = 0.1
    summary = summarise(results, "error")
    assert (summary.mean == 0.1).all()
    assert (summary.sd == 0).all()
    assert TABLES["summary"](simulated(1))["se"].isna().all()


def test_an_empty_job_has_every_column_and_no_row():
    empty, full = simulated(0), simulated(2)
    for table in TABLES.values():
        assert table(empty).empty
        assert list(table(empty).columns) == list(table(full).columns)
    assert [len(frame) for frame in replicate_frames(empty)] == [0]


def test_replicates_come_in_pieces_and_lose_nothing(results, monkeypatch):
    monkeypatch.setattr(by_name, "_ROWS_PER_FRAME", 100)
    frames, expected = list(replicate_frames(results)), long(results)
    assert max(map(len, frames)) == 100
    found = pd.concat(frames)[expected.columns]
    pd.testing.assert_frame_equal(
        *(frame.sort_values([*CELL, "replicate"], ignore_index=True) for frame in (found, expected))
    )


def test_recovery_gives_every_count_its_share(results):
    table = TABLES["recovery"](results)
    for (scenario, pipeline), rows in table.groupby(["scenario", "pipeline"]):
        found = results.recovered()[:, scenario, pipeline]
        hits = found[found >= 0][:, None] == np.arange(11)
        assert list(rows["recovered"]) == list(range(11))
        np.testing.assert_allclose(rows["probability"], hits.mean(axis=0))
        np.testing.assert_allclose(rows["se"], stats.sem(hits, ddof=0), atol=1e-15)
    assert set(table["scenario"]) == {0, 1, 3}


def test_ranks_agree_with_scipy(results):
    ranks = []
    for (scenario, replicate, metric), rows in long(results).groupby(
        ["scenario", "replicate", "metric"]
    ):
        if "undefined" not in set(rows["status"]) and "ok" in set(rows["status"]):
            merit = (-rows["value"] if metric == "error" else rows["value"]).fillna(-9)
            pairs = zip(rows["pipeline"], stats.rankdata(merit), strict=True)
            ranks += [(scenario, pipeline, replicate, rank) for pipeline, rank in pairs]
    frame = pd.DataFrame(ranks, columns=["scenario", "pipeline", "replicate", "rank"])
    each = frame.groupby(["scenario", "pipeline", "replicate"])["rank"].mean()
    expected = each.groupby(level=[0, 1]).agg(mean_rank="mean", se="sem", replicates="count")
    found = TABLES["ranks"](results).set_index(["scenario", "pipeline"])
    pd.testing.assert_frame_equal(found[expected.columns], expected, rtol=1e-12)


def test_scores_that_differ_by_rounding_tie():
    results = simulated(1)
    results.outcomes.values[0, 0, :, 0] = [0.1 + 0.2, 0.3, 0.05]
    assert list(TABLES["ranks"](results)["mean_rank"]) == [1.5, 1.5, 3]


def test_differences_are_paired_with_the_best(results):
    table = TABLES["differences"](results).set_index(CELL)
    for (scenario, metric), rows in long(results).groupby(["scenario", "metric"]):
        wide = rows.pivot(index="replicate", columns="pipeline", values="value")
        best = wide.mean().idxmin() if metric == "error" else wide.mean().idxmax()
        for pipeline in wide:
            pairs, row = (
                (wide[pipeline] - wide[best]).dropna(),
                table.loc[scenario, pipeline, metric],
            )
            assert (row["best_pipeline"], row["replicates"]) == (best, len(pairs))
            assert (row["difference"], row["se"]) == pytest.approx((pairs.mean(), pairs.sem()))


def test_an_average_over_scenarios_allows_for_their_shared_draws():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(50, 1, 2)) + 0.1 * rng.normal(size=(50, 6, 2))
    mean, se = statistics.averaged(values, np.arange(6))
    np.testing.assert_allclose(mean, values.mean(axis=(0, 1)))
    np.testing.assert_allclose(se, stats.sem(values.mean(axis=1)))
    values[10:, 0] = np.nan
    np.testing.assert_allclose(
        statistics.averaged(values, np.arange(6))[0], np.nanmean(values, 0).mean(axis=0)
    )


def test_notes_are_tallied_by_kind():
    results = simulated(10)
    results.outcomes.notes[:3, 0, 1] = json.dumps({"tuned": "k=3", "fallback": "mean fit"})
    results.outcomes.notes[3:8, 0, 1] = json.dumps({"tuned": "k=5", "fallback": "mean fit"})
    assert TABLES["notes"](results)[["pipeline", "kind", "note", "share"]].to_numpy().tolist() == [
        [1, "fallback", "mean fit", 0.8],
        [1, "tuned", "k=5", 0.5],
        [1, "tuned", "k=3", 0.3],
    ]


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize(("training", "test"), [((14, 6), (7, 3)), ((5, 15), (4, 4))])
def test_the_baseline_is_what_the_metric_gives_a_constant_score(metric, training, test):
    labels = np.repeat([False, True], test)
    scores = np.full(len(labels), training[1] / sum(training))
    expected = METRICS[metric].compute(Predictions.of(labels, np.c_[1 - scores, scores]))
    found = majority_baseline(metric, Shape(genes=1, training=training, test=test))
    assert found == pytest.approx(expected, nan_ok=True, abs=1e-12)


def test_the_baseline_appears_with_unequal_classes():
    results = simulated(2, {"class_share": 0.2}, evaluation={"holdout": 0.25})
    assert list(TABLES["summary"](results)["baseline"]) == pytest.approx([0.2] * 3)


def test_a_view_is_summarised_once_and_a_new_view_afresh():
    results = simulated(5)
    assert summarise(results, "error") is summarise(results, "error")
    for value in (0.1, 0.2, 0.3):  # a new view may well reuse a dead one's address
        results.outcomes.values[:] = value
        assert summarise(replace(results), "error").mean[0, 0] == value
