import errno
import os
import sys
import tempfile

import pytest

from seqplan_service.catalogue import jobs
from seqplan_service.datasets.options import ReadOptions
from seqplan_service.dispatch import pool
from seqplan_service.errors import StartError
from seqplan_service.views import State
from seqplan_workers.models.base import Inputs
from support.running import (
    ADMIN,
    ANA,
    BEN,
    advanced,
    assert_as_if_undisturbed,
    ended,
    endless,
    reached,
    service_in,
    spec,
    succeeded,
)
from support.servers import eventually, processes_of, still_running
from tests.service.cohort import cohort_files, dataset_in, dataset_spec
from tests.service.dispatch import faults


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DASK_DISTRIBUTED__WORKER__PRELOAD", repr([faults.__file__]))
        patch.setattr(pool, "_DEATHS_ALONE_TO_CONVICT", 1)  # each death costs a worker's start
        with service_in(tmp_path_factory.mktemp("service"), bundle_seconds=0.05) as service:
            yield service


def node(service, role):
    folder = str(service.settings.data_dir / "cluster")
    (scheduler,) = (each for each in processes_of("scheduler") if folder in each.cmdline())
    if role == "scheduler":
        return scheduler
    return eventually(lambda: processes_of("worker", scheduler.pid))[0]


def test_an_endless_task_holds_up_no_one_and_stops_with_its_job(service):
    stalled = service.jobs.submit(BEN, spec(seed=faults.STALLS))
    reached(service, stalled, lambda job: job.state is State.RUNNING)
    worker = node(service, "worker")
    assert_as_if_undisturbed(service, succeeded(service, service.jobs.submit(ANA, spec())))
    assert worker.is_running()

    innocent = advanced(service, service.jobs.submit(ANA, endless()))
    service.jobs.delete(BEN, stalled.id)
    eventually(lambda: not still_running([worker]))
    advanced(service, service.jobs.get(ANA, innocent.id))
    service.jobs.delete(ANA, innocent.id)


def test_a_bundle_that_kills_workers_fails_its_own_job_and_no_other(service):
    innocent = advanced(service, service.jobs.submit(ANA, endless()))
    guilty = ended(service, service.jobs.submit(BEN, spec({"samples": 20}, seed=faults.KILLS)))
    assert guilty.state is State.FAILED
    assert "of scenario 0 kept killing its worker" in guilty.error
    assert advanced(service, service.jobs.get(ANA, innocent.id)).state is State.RUNNING
    service.jobs.delete(ANA, innocent.id)


def test_a_bundle_that_raises_fails_its_job_with_the_error(service):
    job = ended(service, service.jobs.submit(ANA, spec(seed=faults.RAISES)))
    assert job.state is State.FAILED
    assert "ZeroDivisionError('a bug')" in job.error
    assert service.jobs.events(ANA, job.id)[-1].message == job.error


@pytest.mark.parametrize("seed", [faults.RAISES, faults.RAISES_WHEN_FRESH])
def test_a_plan_whose_bundle_raises_fails_and_says_why_it_has_no_advice(service, seed):
    asked = spec({"samples": [20, 60]}, seed=seed, advice={"budget": 9000})
    job = ended(service, service.jobs.submit(ANA, asked))
    assert job.state is State.FAILED
    assert "ZeroDivisionError('a bug')" in job.error
    last = [event.message for event in service.jobs.events(ANA, job.id)[-2:]]
    assert last == [job.error, f"No advice was given. {job.error}"]


@pytest.mark.parametrize("role", ["worker", "scheduler"])
def test_inputs_are_sent_again_when_a_death_loses_them(service, tmp_path, role):
    files = cohort_files(tmp_path)
    record = service.datasets.add(ANA, *files, ReadOptions(label="status"))
    job = advanced(service, service.jobs.submit(ANA, dataset_spec(record.id, replicates=1000)))
    node(service, role).kill()
    assert_as_if_undisturbed(
        service, succeeded(service, job), Inputs({record.id: dataset_in(files)})
    )
    assert "retried" in [event.kind for event in service.jobs.events(ANA, job.id)]


def test_a_full_disk_holds_a_job_until_it_is_mended(service, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    job = service.jobs.submit(ANA, spec(keep_counts=1))
    held = reached(service, job, lambda job: "No space left" in (job.waiting or ""))
    assert held.state is State.RUNNING
    assert service.health().problems == [held.waiting]
    monkeypatch.undo()
    assert_as_if_undisturbed(service, succeeded(service, job))
    assert "held" in [event.kind for event in service.jobs.events(ANA, job.id)]
    assert not any((service.settings.data_dir / "store/seqplan-partial").iterdir())
    eventually(lambda: not service.health().problems)


def test_a_store_that_goes_away_holds_jobs_and_deletions(service):
    old = succeeded(service, service.jobs.submit(ANA, spec()))
    store = service.settings.data_dir / "store"
    away = store.rename(store.with_name("away"))
    job = service.jobs.submit(ANA, spec())
    reached(service, job, lambda job: "store cannot be used" in (job.waiting or ""))
    service.jobs.delete(ANA, old.id)
    away.rename(store)
    assert_as_if_undisturbed(service, succeeded(service, job))
    eventually(lambda: not (store / "jobs" / old.id).exists())


def test_a_service_does_not_start_on_a_bare_mount_point(tmp_path):
    with service_in(tmp_path, workers=0) as service:
        service.jobs.submit(ANA, spec())
    (tmp_path / "store").rename(tmp_path / "away")
    (tmp_path / "store").mkdir()
    with pytest.raises(StartError, match="Mount or restore"):
        service_in(tmp_path, workers=0).start()
    assert list((tmp_path / "store").iterdir()) == []


def test_every_port_is_on_loopback_and_a_second_server_is_refused(service):
    succeeded(service, service.jobs.submit(ANA, spec()))
    sockets = [s for role in ("scheduler", "worker") for s in node(service, role).net_connections()]
    assert {s.laddr.ip for s in sockets if s.status == "LISTEN"} == {"127.0.0.1"}
    with pytest.raises(StartError, match="Another seqplan server"):
        service_in(service.settings.data_dir).start()
    succeeded(service, service.jobs.submit(ANA, spec()))


def test_jobs_wait_for_a_worker_and_only_those_of_this_science_resume(tmp_path):
    with service_in(tmp_path, workers=0) as service:
        current, outdated = (service.jobs.submit(ANA, spec()) for _ in range(2))
        assert service.jobs.get(ANA, current.id).waiting.startswith("Waiting for a worker")
        assert service.jobs.estimate(ANA, spec()).seconds is None
        with service.database.write() as connection:
            jobs.update(connection, outdated.id, science_version=0)
    with service_in(tmp_path) as service:
        assert_as_if_undisturbed(service, succeeded(service, current))
        assert "rerun" in service.jobs.get(ADMIN, outdated.id).error


@pytest.mark.skipif(sys.platform != "linux", reason="workers are forked on Linux alone")
def test_a_job_outlives_the_process_that_workers_are_forked_from(service):
    job = advanced(service, service.jobs.submit(ANA, endless()))
    worker = node(service, "worker")
    worker.parent().kill()
    eventually(lambda: not still_running([worker]))
    advanced(service, service.jobs.get(ANA, job.id))
    service.jobs.delete(ANA, job.id)


def test_workers_start_without_a_socket_and_nothing_is_left_behind(tmp_path, monkeypatch):
    temporary = tmp_path / ("too long for a socket " * 5)
    temporary.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    with service_in(tmp_path / "service") as service:
        succeeded(service, service.jobs.submit(ANA, spec()))
        assert "--multiprocessing-fork" in node(service, "worker").cmdline()
    assert not any(temporary.iterdir())
