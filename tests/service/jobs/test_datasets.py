import numpy as np
import pytest
import xarray

from seqplan_service.datasets.options import ReadOptions
from seqplan_service.errors import ConflictError, ForbiddenError, NotFoundError, OverLimitError
from seqplan_service.findings.reading import findings_of
from seqplan_service.tables.by_name import TABLES
from seqplan_workers.errors import SpecError
from seqplan_workers.models import build_model
from seqplan_workers.models.base import Inputs
from support.running import ADMIN, ANA, BEN, assert_as_if_undisturbed, export, succeeded, view_of
from support.servers import eventually
from tests.end_to_end.labs import write_pilot
from tests.service.cohort import cohort_files, dataset_in, dataset_spec


@pytest.fixture
def files(tmp_path):
    return cohort_files(tmp_path)


@pytest.fixture
def record(service, files):
    return service.datasets.add(ANA, *files, ReadOptions(label="status"))


def stored(service):
    return [folder.name for folder in (service.settings.data_dir / "store").glob("datasets/*")]


def test_a_job_outlives_its_dataset(service, files, record):
    job = succeeded(service, service.jobs.submit(ANA, dataset_spec(record.id)))
    service.datasets.delete(ANA, record.id)
    assert stored(service) == []
    assert_as_if_undisturbed(service, job, Inputs({record.id: dataset_in(files)}))
    view = view_of(service, job)
    assert view.gene_names(record.id)[:2] == ["G0", "G1"]
    assert view.dataset_description(record.id)["classes"] == {"healthy": 12, "ill": 12}
    for call in (
        lambda: service.jobs.extend(ANA, job.id, 99),
        lambda: service.results.counts(ANA, job.id, 0, 1),
    ):
        with pytest.raises(ConflictError, match="deleted"):
            call()


def test_a_model_is_prepared_once_and_stored_with_the_job(service, files, record):
    job = succeeded(service, service.jobs.submit(ANA, dataset_spec(record.id, model="pilot")))
    groups = view_of(service, job).groups
    job = succeeded(service, service.jobs.extend(ANA, job.id, job.replicates + 3))
    view = view_of(service, job)
    assert view.groups == groups
    model, dataset = build_model(view.study.scenarios[0].settings), dataset_in(files)
    prepared = {model.preparation(): model.prepare(dataset, view.study.seed)}
    for name, array in prepared[model.preparation()].items():
        np.testing.assert_array_equal(view.prepared(model.preparation())[name], array)
    assert_as_if_undisturbed(service, job, Inputs({record.id: dataset}, prepared))
    assert service.jobs.estimate(ANA, view.study.spec).cpu_seconds > 0


def test_a_dataset_that_an_unfinished_job_needs_stays(service, record):
    job = service.jobs.submit(ANA, dataset_spec(record.id, replicates=1_000_000))
    with pytest.raises(ConflictError, match=job.id):
        service.datasets.delete(ANA, record.id)
    service.jobs.cancel(ANA, job.id)
    service.datasets.delete(ANA, record.id)
    assert service.datasets.page(ANA).total == 0


def test_sharing_a_job_shares_none_of_its_samples(service, record, tmp_path):
    for call in (service.datasets.get, service.datasets.facts, service.datasets.delete):
        with pytest.raises(NotFoundError):
            call(BEN, record.id)
    with pytest.raises(SpecError, match="no dataset"):
        service.jobs.submit(BEN, dataset_spec(record.id))
    spec = dataset_spec(record.id)
    spec["analysis"]["features"] = [2, 5]
    job = succeeded(service, service.jobs.submit(ANA, spec))
    service.jobs.share(ANA, job.id, True)
    with pytest.raises(ForbiddenError):
        service.results.counts(BEN, job.id, 0, 0)
    own, shared = (findings_of(service.results.source(u, job.id).open()) for u in (ANA, BEN))
    assert own.is_corrected
    assert shared.headline == own.headline
    for user, expected in ((ANA, True), (BEN, False)):
        folder = tmp_path / user.name
        export(service.results.source(user, job.id), folder)
        assert xarray.open_zarr(folder)["value"].notnull().all()
        assert (folder / "counts").exists() is expected
        assert (folder / "probability").exists() is expected
        assert (folder / "dataset_sample").exists() is expected
        view = service.results.source(user, job.id).open()
        assert TABLES["predictions"](view).empty is not expected
        assert ("patient" in (folder / "zarr.json").read_text()) is expected
        assert ("patient" in service.jobs.study(user, job.id).model_dump_json()) is expected


def test_three_classes_are_stored_under_their_names(service, tmp_path):
    names = ["healthy", "early", "late"]
    counts, sheet = write_pilot(tmp_path, genes=60, classes=names)
    files = [(counts.name, counts)], (sheet.name, sheet)
    record = service.datasets.add(ANA, *files, ReadOptions(label="condition"))
    job = succeeded(service, service.jobs.submit(ANA, dataset_spec(record.id)))
    export(service.results.source(ANA, job.id), tmp_path / "stored")
    stored = xarray.open_zarr(tmp_path / "stored")
    right = sum(stored["confusion"].sel(true_class=name, called_class=name) for name in names)
    error = 1 - right / stored["confusion"].sum(["true_class", "called_class"])
    assert error.values == pytest.approx(stored["value"].sel(metric="error").values)
    called = stored["probability"].sel({"class": "late"}).sum("dataset_sample")
    assert (called.values == stored["confusion"].sel(called_class="late").sum("true_class")).all()
    assert sorted(set(service.results.counts(ANA, job.id, 0, 0).labels)) == [0, 1, 2]


def test_a_label_can_be_chosen_after_the_upload(service, files):
    plain = service.datasets.add(ANA, *files, ReadOptions())
    with pytest.raises(SpecError, match="label"):
        service.jobs.submit(ANA, dataset_spec(plain.id))
    labelled = service.datasets.relabel(
        ANA, plain.id, ReadOptions(label="status", positive="healthy")
    )
    assert (plain.labelled, labelled.labelled) == (False, True)
    assert service.datasets.facts(ANA, labelled.id).classes == ("ill", "healthy")
    assert [each.id for each in service.datasets.page(ANA).items] == [labelled.id, plain.id]


def test_other_classes_share_the_counts_until_the_last_is_deleted(service, files, record):
    def choose(user, positive):
        options = ReadOptions(label="status", positive=positive)
        return service.datasets.relabel(user, record.id, options, reuse=True)

    def listed(user):
        return [each.id for each in service.datasets.page(user, by_upload=True).items]

    swapped, usual, theirs = choose(ANA, "healthy"), choose(ANA, "ill"), choose(ADMIN, "ill")
    assert listed(ANA) == [usual.id]
    assert choose(ANA, "healthy").id == swapped.id
    assert (listed(ANA), listed(ADMIN)) == ([swapped.id], [swapped.id, theirs.id])
    assert stored(service) == [record.id]

    service.datasets.delete(ANA, record.id)
    assert (
        service.datasets.get(ANA, swapped.id).disk_bytes == swapped.disk_bytes + record.disk_bytes
    )
    job = succeeded(service, service.jobs.submit(ANA, dataset_spec(usual.id)))
    assert_as_if_undisturbed(service, job, Inputs({usual.id: dataset_in(files)}))
    service.datasets.delete(ANA, swapped.id, whole_upload=True)
    assert (listed(ADMIN), stored(service)) == ([theirs.id], [record.id])
    service.datasets.delete(ADMIN, theirs.id)
    assert stored(service) == []


def test_a_jobs_copies_of_a_large_sheet_count_against_the_disk(service, files, monkeypatch):
    sheet = files[1][1]
    lines = sheet.read_text().splitlines()
    sheet.write_text(
        "\n".join(f"{line},{n}{'é' * 5000 * bool(n)}x" for n, line in enumerate(lines))
    )
    record = service.datasets.add(ANA, *files, ReadOptions(label="status"))
    queued = service.jobs.submit(ANA, dataset_spec(record.id))
    eventually(lambda: service.jobs.get(ANA, queued.id).disk_bytes != queued.disk_bytes)
    taken = service.jobs.get(ANA, queued.id).disk_bytes
    assert 2 * sheet.stat().st_size < taken < queued.disk_bytes
    monkeypatch.setattr(service.settings, "max_disk", record.disk_bytes + 2 * taken - 1)
    with pytest.raises(OverLimitError):
        service.jobs.submit(ANA, dataset_spec(record.id))


def test_a_refused_upload_leaves_nothing(service, files, monkeypatch):
    with pytest.raises(SpecError, match="status"):
        service.datasets.add(ANA, *files, ReadOptions(label="statos"))
    monkeypatch.setattr(service.settings, "max_disk", 100)
    with pytest.raises(OverLimitError):
        service.datasets.add(ANA, *files, ReadOptions(label="status"))
    eventually(lambda: not stored(service))
    assert service.datasets.page(ANA).total == 0
