"""What tests of a running service share."""

import shutil

import numpy as np

from seqplan_service.catalogue import documents, jobs, progress
from seqplan_service.downloads import writers
from seqplan_service.service import Service
from seqplan_service.settings import ServiceSettings
from seqplan_service.views import State, User
from seqplan_workers.engine.version import SCIENCE_VERSION
from support.servers import TINY, eventually
from support.studies import run_study

ANA, BEN, ADMIN = User(name="ana"), User(name="ben"), User(name="admin", admin=True)


def spec(data=None, **header):
    return {**TINY, "keep_counts": 0, **header, "data": TINY["data"] | (data or {})}


def endless(**header):
    return spec(replicates=1_000_000, **header)


def service_in(folder, **settings):
    return Service(ServiceSettings(data_dir=folder, **{"workers": 1, **settings}))


def reached(service, job, condition):
    """Return the job once the condition holds for it."""
    return eventually(
        lambda: condition(now := service.jobs.get(ADMIN, job.id)) and now,
        seconds=300,
    )


def ended(service, job):
    return reached(service, job, lambda now: now.state.finished)


def succeeded(service, job):
    job = ended(service, job)
    assert job.state is State.SUCCEEDED, job.error
    return job


def advanced(service, job):
    """Return the job once it has more results than it had."""
    return reached(service, job, lambda now: now.progress.done > job.progress.done)


def view_of(service, job):
    return service.results.source(ADMIN, job.id).open()


def export(source, folder):
    """Unpack a job's archive."""
    writers.archive(archive := folder.with_name(f"{folder.name}.zip"), source)
    shutil.unpack_archive(archive, folder)


def assert_holds(view, expected):
    """The view shows exactly these outcomes."""
    for index, metric in enumerate(view.study.metrics):
        np.testing.assert_array_equal(view.values(metric), expected.values[..., index], strict=True)
        np.testing.assert_array_equal(view.status(metric), expected.status[..., index], strict=True)
    np.testing.assert_array_equal(view.recovered(), expected.recovered, strict=True)
    np.testing.assert_array_equal(view.chosen(), expected.chosen, strict=True)
    np.testing.assert_array_equal(view.committed.read("notes"), expected.notes)
    for scenario in range(len(view.study.scenarios)):
        np.testing.assert_array_equal(
            view.predictions(scenario), expected.predictions[:, scenario], strict=True
        )


def assert_as_if_undisturbed(service, job, inputs=None):
    view = view_of(service, job)
    assert_holds(view, run_study(view.study, job.replicates, inputs))


def record_job(database, study, job_id="j1"):
    """Put a job in a catalogue that no service is using."""
    with database.write() as connection:
        columns = {"results": 0, "disk_bytes": 0, "science_version": SCIENCE_VERSION}
        jobs.insert(connection, job_id, ANA.name, study, **columns)
        documents.put(connection, job_id, "study", study.model_dump_json())
        documents.put(connection, job_id, "versions", '{"seqplan": "0.1.0"}')
        progress.begin(connection, job_id, len(study.scenarios))
    return job_id
