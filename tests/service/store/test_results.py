"""The writer and the view, fed with made-up outcomes in the worst of orders."""

import io
import pickle
from collections import Counter
from contextlib import closing

import numpy as np
import pytest
import xarray

from seqplan_service.catalogue.database import Database
from seqplan_service.catalogue.job_view import ResultsSource
from seqplan_service.dispatch.result_writer import ResultWriter
from seqplan_service.errors import DamagedError, UnavailableError
from seqplan_service.store import committed, job_group
from seqplan_service.store.draft import Draft
from seqplan_service.store.pieces import Piece
from seqplan_workers.outcomes import Outcomes, Status
from seqplan_workers.spec.expand import expand
from support.running import assert_holds, export, record_job, spec
from support.truths import as_dataset

REPLICATES, SCENARIOS, PIPELINES = 23, 3, 2
PREDICTED, SAMPLES = 11, ["a", "b", "c", "d"]


@pytest.fixture(autouse=True)
def short_chunks(monkeypatch):
    monkeypatch.setattr(committed, "_MOST_BLOCK_REPLICATES", 5)
    monkeypatch.setattr(job_group, "_PREDICTIONS_PER_CHUNK", 30)


@pytest.fixture
def database(settings):
    study = expand(spec({"samples": [20, 30, 40]}, replicates=REPLICATES, metrics=["error", "auc"]))
    facts = as_dataset(np.ones((4, 1)), [0, 0, 1, 1]).facts.model_copy(update={"samples": SAMPLES})
    kept = {"tracked_features": 2, "predicted_replicates": PREDICTED, "datasets": {"d": facts}}
    with closing(Database(settings.catalogue_file)) as database:
        database.migrate()
        record_job(database, study.model_copy(update=kept))
        yield database


@pytest.fixture
def source(settings):
    return pickle.loads(pickle.dumps(ResultsSource(settings, "j1", 0, with_data=True)))


@pytest.fixture
def truth():
    rng, cells = np.random.default_rng(1), (REPLICATES, SCENARIOS, PIPELINES)
    status = rng.choice([Status.OK, Status.FAILED], (*cells, 2), p=[0.9, 0.1]).astype(np.int8)
    return Outcomes(
        values=np.where(status == Status.OK, rng.random(status.shape), np.nan),
        status=status,
        recovered=rng.integers(0, 3, cells, dtype=np.int32),
        chosen=rng.integers(0, 300, (*cells, 2), dtype=np.int32),
        notes=rng.choice(["", '{"failure": "α"}'], cells).astype(object),
        predictions=rng.random((PREDICTED, *cells[1:], len(SAMPLES)), dtype=np.float32),
        confusion=rng.integers(0, 9, (*cells, 2, 2), dtype=np.int32),
    )


def cut(truth, scenarios, start, stop):
    arrays = {name: array[start:stop, scenarios] for name, array in vars(truth).items()}
    return Piece(np.array(scenarios), start, Outcomes(**arrays))


def prefix(truth, done):
    shown = Outcomes.pending((max(done), SCENARIOS, PIPELINES), 2, 2, PREDICTED, (len(SAMPLES),), 2)
    for name, array in vars(shown).items():
        for scenario, count in enumerate(done):
            array[:count, scenario] = getattr(truth, name)[:count, scenario]
    return shown


def finish(database, storage, truth):
    writer = ResultWriter(database, storage, "j1")
    writer.record([cut(truth, [0, 1, 2], 0, REPLICATES)], {}, [])
    writer.close()


def test_every_view_shows_its_own_moments_prefix(database, storage, source, truth):
    arrivals = [
        (([1], 9, 23), [0, 0, 0]),
        (([0, 2], 0, 3), [3, 0, 3]),
        (([0, 1, 2], 7, 9), [3, 0, 3]),
        (([0], 3, 7), [9, 0, 3]),
        (([1], 0, 7), [9, 23, 3]),
        (([0, 2], 9, 23), [23, 23, 3]),
        (([2], 3, 7), [23, 23, 23]),
    ]
    views = []
    for step, (piece, done) in enumerate(arrivals):
        writer = ResultWriter(database, storage, "j1")  # as after a crash
        writer.record([cut(truth, *piece)], {}, [])
        if step % 3 != 2:
            writer.flush()
        views.append((source.open(), done))
    writer.close()
    for view, done in views:
        assert_holds(view, prefix(truth, done))
    assert [view.revision for view, _ in views] == list(range(1, 8))
    final = source.open()
    assert (final.complete, views[-1][0].complete, final.committed.pieces) == (True, False, [])
    assert final.notes()[2, 1] == Counter(note for note in truth.notes[:, 2, 1] if note)


@pytest.mark.parametrize("writes_before_the_crash", [0, 1, 2, 3, 6, 13])
def test_a_crash_while_storing_loses_nothing(
    database, storage, source, truth, monkeypatch, writes_before_the_crash
):
    writer = ResultWriter(database, storage, "j1")
    writer.record([cut(truth, [0, 1, 2], 0, 3)], {}, [])
    writer.flush()
    writer.record([cut(truth, [0, 1, 2], 3, 12)], {}, [])
    write, allowed = storage.write, iter(range(writes_before_the_crash))

    def failing(path, files):
        if next(allowed, None) is None:
            write(path, dict(list(files.items())[::2]))
            raise UnavailableError
        write(path, files)

    with monkeypatch.context() as patch:
        patch.setattr(storage, "write", failing)
        with pytest.raises(UnavailableError):
            writer.flush()
    assert_holds(source.open(), prefix(truth, [12] * 3))
    ResultWriter(database, storage, "j1").flush()
    assert source.open().committed.pieces == []
    assert_holds(source.open(), prefix(truth, [12] * 3))


@pytest.mark.filterwarnings("error:Failed to open Zarr store")
def test_xarray_opens_an_export_of_a_running_job(database, storage, source, truth, tmp_path):
    ResultWriter(database, storage, "j1").record([cut(truth, [0, 2], 0, 8)], {}, [])
    storage.write("jobs/j1", {"counts/0/zarr.json": Draft().take()["zarr.json"]})  # half written
    export(source, tmp_path / "out.zarr")
    opened = xarray.open_zarr(tmp_path / "out.zarr")
    shown = prefix(truth, [8, 0, 8])
    assert opened["value"].dims == ("replicate", "scenario", "pipeline", "metric")
    np.testing.assert_array_equal(opened["value"].sel(metric="auc"), shown.values[..., 1])
    np.testing.assert_array_equal(opened["status"], shown.status)
    assert opened["notes"].values.tolist() == shown.notes.tolist()
    np.testing.assert_array_equal(
        opened["probability"].sel(dataset_sample="c"), shown.predictions[..., 2]
    )
    assert opened["value"]["samples"].values.tolist() == [20, 30, 40]
    assert opened["classifier"].values.tolist() == ["lda", "knn"]
    assert (opened.attrs["format_version"], opened.attrs["spec"]["seed"]) == (1, 1)


def test_a_piece_from_before_predictions_were_kept_opens(truth):
    file = io.BytesIO()
    with np.load(io.BytesIO(cut(truth, [1], 0, 3).to_bytes())) as arrays:
        np.savez(file, **{name: arrays[name] for name in arrays if name != "predictions"})
    outcomes = Piece.from_bytes(file.getvalue()).outcomes
    np.testing.assert_array_equal(outcomes.values, truth.values[:3, [1]])
    assert outcomes.predictions.shape == (0, 1, PIPELINES, 0)


@pytest.mark.parametrize("settings", ["disk"], indirect=True)
def test_a_lost_chunk_is_neither_zeros_nor_pending(database, storage, source, truth):
    finish(database, storage, truth)
    group = storage.root / "jobs/j1"
    for chunk in ("value/c.1.0.0.0", "status/c.1.0.0.0", "recovered/c.1.0.0"):
        (group / chunk).unlink()
    view = source.open()
    for read in (lambda: view.values("error"), lambda: view.status("error"), view.recovered):
        with pytest.raises(DamagedError):
            read()
    lost = xarray.open_zarr(group, consolidated=False).isel(replicate=5, metric=0)
    assert lost["value"].isnull().all()
    assert (lost["status"] == -2).all()
    assert (lost["recovered"] == -2).all()
