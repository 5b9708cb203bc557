import numpy as np
import pandas as pd
import pytest

from seqplan_service.downloads.filters import filtered
from seqplan_service.tables import by_name
from seqplan_service.tables.by_name import TABLES, table_frames, tables_with_rows
from seqplan_workers.errors import SpecError
from seqplan_workers.outcomes import Status
from support.held import made_up, study_of
from support.specs import awkward_dataset, ragged, simulated

LDA, SVM, LINEAR = "lda(shrinkage=auto)", "svm", "svm(kernel=linear, cost=1)"


@pytest.fixture(scope="module")
def results():
    classifiers = [
        {"name": "lda", "shrinkage": "auto"},
        "svm",
        {"name": "svm", "kernel": "linear", "cost": 1},
    ]
    data = {"reads": ["latent", "3M", "250K-300K", 5000], "noise": [0, 0.05]}
    return simulated(3, data, {"classifier": classifiers}, metrics=["auc", "balanced_error"])


def rows(results, table, *filters):
    return pd.concat(filtered(results, table_frames(results, table), filters))


@pytest.mark.parametrize(
    ("column", "asked", "found"),
    [
        *(("reads", text, "3M") for text in ["3M", "3m", "3000000", "3000000.0", "3 million"]),
        ("reads", "5k", 5000),
        ("reads", "250-300k", "250K-300K"),
        ("reads", "Latent", "latent"),
        ("reads_per_sample", "275K", 275_000),
        ("noise", "5e-2", 0.05),
        ("noise", "0.0", 0),
        ("noise", "", None),
        ("metric", "AUC", "auc"),
        ("metric", "Balanced error", "balanced_error"),
        ("classifier", "LDA", LDA),
        ("classifier", "svm", SVM),
        ("classifier", "svm(cost=1.0,kernel=Linear)", LINEAR),
        ("classifier", "svm(kernel=linear)", LINEAR),
        ("replicate", "2.0", 2),
    ],
)
def test_a_value_is_found_however_it_is_spelled(results, monkeypatch, column, asked, found):
    monkeypatch.setattr(by_name, "_ROWS_PER_FRAME", 25)
    whole = rows(results, "replicates")
    expected = whole[[value == found for value in whole[column]]]
    assert 0 < len(expected) < len(whole)
    pd.testing.assert_frame_equal(rows(results, "replicates", (column, asked)), expected)


@pytest.mark.parametrize(
    ("column", "asked", "words"),
    [
        ("reads", "4M", "no '4M'; it has: latent, 3M, 250K-300K, 5000"),
        ("metric", "error", "auc, balanced_error"),
        ("classifier", "lda(shrinkage=0.5)", r"lda\(shrinkage=auto\), svm"),
        ("noise", "-0.05", r"\(empty\), 0, 0.05"),
        ("scenario", "7", "0, 1, 2"),
        ("mean", "high", "holds numbers"),
    ],
)
def test_an_unknown_value_is_refused_with_the_known_ones(results, column, asked, words):
    with pytest.raises(SpecError, match=words):
        rows(results, "summary", ("pipeline", "0"), (column, asked))


@pytest.mark.parametrize("table", ["summary", "densities", "replicates"])
def test_a_value_with_no_rows_yet_is_not_unknown(table):
    assert rows(simulated(0), table, ("classifier", "knn"), ("metric", "error")).empty
    running = ragged(5)
    assert rows(running, table, ("scenario", "2")).empty
    with pytest.raises(SpecError):
        rows(simulated(0), table, ("classifier", "cart"))


def test_genes_are_those_of_the_dataset_and_notes_are_open():
    spec = {"data": {"model": "resample", "dataset": "d"}, "analysis": {"features": 2}}
    results = made_up(study_of(spec, {"d": awkward_dataset()}), 1)
    results.gene_names = lambda _: ["Actb", "ACTB", "TP53", "7"]
    results.outcomes.chosen[:, :, 0, :2] = [0, 1]
    results.outcomes.notes[0, 0, 0] = '{"tuned": "cost 1"}'
    assert set(rows(results, "genes", ("gene", "ACTB"))["gene"]) == {"ACTB"}
    assert set(rows(results, "genes", ("gene", "actb"))["gene"]) == {"Actb", "ACTB"}
    assert rows(results, "genes", ("gene", "tp53")).empty
    with pytest.raises(SpecError, match="TP53"):
        rows(results, "genes", ("gene", "TP35"))
    assert len(rows(results, "notes", ("kind", "Tuned"), ("kind", "failure"))) == 1


@pytest.mark.parametrize("status", [None, Status.PENDING, Status.FAILED, Status.UNDEFINED])
@pytest.mark.parametrize("pipelines", [slice(None), slice(1)])
def test_the_tables_on_offer_are_those_with_rows(status, pipelines):
    results = ragged(4)
    if status is not None:
        results.outcomes.status[:, :, pipelines] = status
        results.outcomes.values[:, :, pipelines] = np.nan
    assert tables_with_rows(results) == [name for name in TABLES if len(TABLES[name](results))]
