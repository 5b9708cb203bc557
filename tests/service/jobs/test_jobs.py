from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import xarray

from seqplan_service.catalogue import jobs
from seqplan_service.errors import (
    ConflictError,
    ForbiddenError,
    NotFoundError,
    OutdatedError,
    OverLimitError,
)
from seqplan_service.jobs.needs import usage_of
from seqplan_service.presets import presets
from seqplan_service.quotas import check_usage
from seqplan_service.settings import ServiceSettings
from seqplan_service.views import Progress, State
from seqplan_workers.engine.counts import draw_counts
from seqplan_workers.errors import SpecError
from seqplan_workers.spec.advice import AdviceRequest
from seqplan_workers.spec.expand import expand
from seqplan_workers.spec.text import read_spec
from support.running import (
    ADMIN,
    ANA,
    BEN,
    advanced,
    assert_as_if_undisturbed,
    assert_holds,
    endless,
    export,
    reached,
    spec,
    succeeded,
    view_of,
)
from support.servers import eventually
from support.studies import run_study


def test_two_workers_and_many_bundles_give_what_one_bundle_gives(service):
    heard = []
    stop_watching = service.watchers.add(heard.append)
    data = {"reads": ["latent", "100K"], "correlation": [0.4, 0.8]}
    analysis = {"transform": ["none", "log-cpm"], "selection": "t-test"}
    job = service.jobs.submit(
        ANA, spec(data, replicates=30, analysis=analysis, metrics=["error", "auc"])
    )
    assert (job.state, job.progress) == (State.QUEUED, Progress(done=0, total=240))
    job = succeeded(service, job)
    stop_watching()
    assert_as_if_undisturbed(service, job)
    assert (job.progress.done, job.waiting, job.id in heard) == (240, None, True)
    assert [e.kind for e in service.jobs.events(ANA, job.id)] == ["queued", "running", "succeeded"]


def test_cancel_keeps_the_results_so_far_and_they_stay_fixed(service):
    job = reached(service, service.jobs.submit(ANA, endless()), lambda job: job.seconds_left)
    cancelled = service.jobs.cancel(ANA, job.id)
    assert cancelled.state is State.CANCELLED
    eventually(lambda: service.jobs.get(ANA, job.id).disk_bytes < job.disk_bytes)
    view = view_of(service, job)
    assert view.committed.stored.sum() == cancelled.progress.done > 0
    assert service.jobs.cancel(ANA, job.id).revision == cancelled.revision
    both = view.committed.done.min()
    expected = run_study(view.study, both).values[..., 0]
    np.testing.assert_array_equal(view.values("error")[:both], expected)
    assert service.health().tasks_in_flight == 0


def test_extending_gives_what_asking_at_first_would(service):
    job = succeeded(service, service.jobs.submit(ANA, spec(replicates=3, keep_counts="all")))
    assert service.jobs.extend(ANA, job.id, 3) == job
    service.jobs.extend(ANA, job.id, 5)
    service.jobs.cancel(ANA, job.id)
    service.jobs.extend(ANA, job.id, 5)
    job = succeeded(service, service.jobs.extend(ANA, job.id, 7))
    assert_as_if_undisturbed(service, job)
    view = view_of(service, job)
    assert view.study == expand(spec(replicates=7, keep_counts="all"))
    assert set(view.groups) == {f"counts/{s}/{r}" for s in range(2) for r in range(7)}
    for replicates in (6, 10**7):
        with pytest.raises(SpecError, match="replicates"):
            service.jobs.extend(ANA, job.id, replicates)


def test_precision_stops_each_scenario_at_its_first_precise_test(service):
    document = spec({"samples": [12, 60]}, replicates=450)
    whole = run_study(expand(document), 450)
    errors = {
        n: whole.values[:n, ..., 0].std(axis=0, ddof=1).max(axis=1) / n**0.5
        for n in (100, 200, 400)
    }
    precision = float(errors[200].min()) * 1.001
    stops = [next((n for n in errors if errors[n][s] <= precision), 450) for s in range(2)]
    assert min(stops) == 200 < max(stops)

    at_once = succeeded(service, service.jobs.submit(ANA, document | {"precision": precision}))
    in_steps = service.jobs.submit(ANA, document | {"precision": precision, "replicates": 150})
    for replicates in (200, 450):
        in_steps = service.jobs.extend(ANA, succeeded(service, in_steps).id, replicates)
    for job in (at_once, succeeded(service, in_steps)):
        assert job.progress == Progress(done=sum(stops), total=sum(stops))
        values = view_of(service, job).values("error")
        for scenario, stop in enumerate(stops):
            np.testing.assert_array_equal(
                values[:stop, scenario], whole.values[:stop, scenario, :, 0]
            )
            assert np.isnan(values[stop:, scenario]).all()
    with pytest.raises(NotFoundError, match="0 to 199"):
        service.results.counts(ANA, at_once.id, stops.index(200), 200)


def test_counts_are_the_same_stored_exported_or_drawn_again(service, tmp_path):
    job = succeeded(service, service.jobs.submit(ANA, spec(keep_counts=None)))
    study = service.jobs.study(ANA, job.id)
    assert set(view_of(service, job).groups) == {"counts/0/0", "counts/1/0"}
    for replicate, part, genes in [(0, "study", None), (3, "study", None), (0, "test", [4, 9])]:
        expected = draw_counts(study, 1, replicate, None, part, genes)
        found = service.results.counts(ANA, job.id, 1, replicate, part, genes)
        for name, value in vars(expected).items():
            np.testing.assert_array_equal(getattr(found, name), value, strict=True)
    export(service.results.source(ANA, job.id), tmp_path)
    exported = xarray.open_zarr(tmp_path, group="counts/1/0")
    np.testing.assert_array_equal(exported["counts"], draw_counts(study, 1, 0).matrix)
    assert exported["label"].sum() == 15
    with pytest.raises(SpecError, match="genes"):
        service.results.counts(ANA, job.id, 0, 0, genes=[300])
    with pytest.raises(NotFoundError, match="scenario"):
        service.results.counts(ANA, job.id, 2, 0)


def test_fresh_replicates_are_those_of_the_study_and_are_not_stored(service):
    job = succeeded(service, service.jobs.submit(ANA, spec()))
    study = service.jobs.study(ANA, job.id)
    expected = run_study(study, 40).values[10:, :, 1]
    for scenarios in (slice(1, 2), slice(0, 2)):
        fresh, _ = service.results.simulate(
            ANA, job.id, study.scenarios[scenarios], 1, range(10, 40), None
        )
        np.testing.assert_array_equal(fresh, expected[:, scenarios], strict=True)
    assert len(view_of(service, job).values("error")) == 4


def test_advice_is_a_stage_of_the_job_and_follows_its_owners_request(service):
    def advice():
        view = view_of(service, reached(service, job, lambda now: now.is_idle))
        return view.advice["request"]["budget"], min(
            design["replicates"] for design in view.advice["frontier"]
        )

    asked = spec({"samples": [20, 60]}, advice={"budget": 9000})
    job = succeeded(service, service.jobs.submit(ANA, asked))
    assert view_of(service, job).advice["request"]["budget"] == 9000
    service.jobs.share(ANA, job.id, True)
    for other in (BEN, ADMIN):
        service.jobs.ask_for_advice(other, job.id, AdviceRequest(budget=1))
    assert advice() == (9000, 4)
    service.jobs.ask_for_advice(ANA, job.id, AdviceRequest(budget=7000))
    assert (view_of(service, job).advice or {"request": {"budget": 7000}})["request"][
        "budget"
    ] == 7000
    assert advice() == (7000, 4)
    assert service.jobs.study(ANA, job.id).spec["advice"] == {"budget": 7000}
    service.jobs.extend(ANA, job.id, 6)
    assert advice() == (7000, 6)
    with pytest.raises(SpecError, match="did not measure 'auc'"):
        service.jobs.ask_for_advice(ANA, job.id, AdviceRequest(metric="auc"))
    assert advice() == (7000, 6)


@pytest.mark.parametrize(
    ("advice", "field"),
    [
        ({"metric": "sensitivity", "target_error": 0.1}, "advice.target_error"),
        ({"metric": "AOC"}, "advice.metric"),
        ({"max_genes": 2}, "advice.max_genes"),
        ({"pilot_reads": "20M"}, "advice.pilot_reads"),
    ],
)
def test_a_request_is_checked_before_anything_runs(service, advice, field):
    with pytest.raises(SpecError) as refused:
        service.jobs.submit(ANA, spec(advice=advice))
    assert [problem.field for problem in refused.value.problems] == [field]


def test_extending_a_job_that_stopped_for_its_precision_runs_more(service):
    job = succeeded(service, service.jobs.submit(ANA, spec(replicates=1000, precision=0.5)))
    assert job.progress.done == 2 * 100
    job = succeeded(service, service.jobs.extend(ANA, job.id, 120))
    assert (job.replicates, job.progress.done) == (120, 2 * 120)


def test_an_idempotency_key_makes_one_job_for_its_user(service):
    document = {name: value for name, value in spec().items() if name != "seed"}
    with ThreadPoolExecutor(4) as pool:
        ids = set(pool.map(lambda _: service.jobs.submit(ANA, document, "key").id, range(4)))
    assert {service.jobs.submit(ANA, dict(reversed(document.items())), "key").id} == ids
    assert service.jobs.submit(BEN, document, "key").id not in ids
    with pytest.raises(ConflictError, match="another spec"):
        service.jobs.submit(ANA, spec(), "key")


def test_others_see_a_job_only_once_shared_and_never_change_it(service):
    job = service.jobs.submit(ANA, spec())
    reading = [service.jobs.get, service.jobs.study, service.jobs.events, service.results.source]
    changing = [
        service.jobs.cancel,
        service.jobs.delete,
        lambda *who: service.jobs.extend(*who, 9),
        lambda *who: service.jobs.share(*who, False),
    ]
    for call in [
        *reading,
        *changing,
        service.jobs.rerun,
        lambda *who: service.results.counts(*who, 0, 0),
    ]:
        with pytest.raises(NotFoundError):
            call(BEN, job.id)
    assert [service.jobs.page(user).total for user in (ANA, BEN, ADMIN)] == [1, 0, 1]
    service.jobs.share(ANA, job.id, True)
    assert all(call(BEN, job.id) for call in reading)
    for call in changing:
        with pytest.raises(ForbiddenError):
            call(BEN, job.id)
    assert service.jobs.page(BEN).total == 1


def test_the_list_is_paged_newest_first(service):
    ids = [service.jobs.submit(ANA, endless()).id for _ in range(5)]
    service.jobs.cancel(ANA, ids[1])
    page = service.jobs.page(ANA, limit=2, offset=1)
    assert ([job.id for job in page.items], page.total) == ([ids[3], ids[2]], 5)
    assert [job.id for job in service.jobs.page(ANA, state=State.CANCELLED).items] == [ids[1]]
    assert service.jobs.page(ANA, offset=10**30).items == []


def test_deleting_a_running_job_leaves_nothing(service):
    job = advanced(service, service.jobs.submit(ANA, endless(name="a rare name", keep_counts=50)))
    folder = service.settings.data_dir
    eventually((folder / "store/jobs" / job.id).exists)
    service.jobs.delete(ANA, job.id)
    succeeded(service, service.jobs.submit(ANA, spec()))
    assert not (folder / "store/jobs" / job.id).exists()
    assert not any(b"a rare name" in file.read_bytes() for file in folder.glob("catalogue.*"))
    with pytest.raises(NotFoundError):
        service.jobs.get(ANA, job.id)


@pytest.mark.parametrize(
    ("limit", "value"),
    [("max_queued_jobs", 1), ("max_queued_results", 5_000_000), ("max_disk", 200 * 10**6)],
)
def test_limits_are_per_user_and_count_what_is_unfinished(service, monkeypatch, limit, value):
    monkeypatch.setattr(service.settings, limit, value)
    small = succeeded(service, service.jobs.submit(ANA, spec()))
    first = service.jobs.submit(ANA, endless())
    with pytest.raises(OverLimitError, match=f"SEQPLAN_{limit.upper()}"):
        service.jobs.submit(ANA, endless())
    with pytest.raises(OverLimitError):
        service.jobs.extend(ANA, small.id, 1_000_000)
    service.jobs.submit(BEN, endless())
    service.jobs.delete(ANA, first.id)
    service.jobs.extend(ANA, small.id, 1_000_000)


def test_the_default_limits_admit_both_published_studies_at_once():
    names = ("ghaffari-2013", "pramana-2022")
    first, second = (usage_of(expand(read_spec(presets()[name].text))) for name in names)
    assert first.queued_results == 162 * 6 * 10_000
    check_usage(ServiceSettings(), first, second)


def test_a_spec_too_big_for_a_worker_is_refused(service, monkeypatch):
    monkeypatch.setattr(service.settings, "worker_memory", 2 * 10**9)
    data = {"genes": 60_000, "samples": 10_000}
    with pytest.raises(SpecError, match="memory"):
        service.jobs.submit(ANA, spec(data))
    assert service.jobs.page(ANA).total == 0


def test_a_job_of_another_science_version_opens_but_only_reruns(service):
    job = succeeded(service, service.jobs.submit(ANA, spec(keep_counts=1)))
    with service.database.write() as connection:
        jobs.update(connection, job.id, science_version=0)
    for call in (
        lambda: service.jobs.extend(ANA, job.id, 9),
        lambda: service.results.counts(ANA, job.id, 0, 1),
        lambda: service.jobs.ask_for_advice(ANA, job.id, AdviceRequest()),
    ):
        with pytest.raises(OutdatedError, match="rerun"):
            call()
    assert service.results.counts(ANA, job.id, 0, 0).matrix.any()
    again = succeeded(service, service.jobs.rerun(ANA, job.id))
    for each in (job, again):
        assert_holds(view_of(service, each), run_study(service.jobs.study(ANA, job.id), 4))


def test_an_estimate_lists_the_grid_and_measures_it_without_queueing(service):
    analysis = {"transform": ["none", "log-cpm"], "classifier": "lda"}
    document = spec({"reads": ["latent", "100K"]}, replicates=1000, analysis=analysis)
    estimate = service.jobs.estimate(ANA, document)
    assert [scenario["samples"] for scenario in estimate.scenarios] == [20, 20, 30, 30]
    assert ([s.scenarios for s in estimate.skipped], estimate.results) == ([[0, 2]], 6000)
    assert estimate.cpu_seconds == estimate.seconds * estimate.workers > 0
    assert service.jobs.estimate(ANA, document, measure=False).seconds is None
    assert service.jobs.page(ANA).total == 0


@pytest.mark.parametrize("second_user", [BEN, ANA])
def test_a_small_job_passes_a_large_one(service, second_user):
    large = advanced(service, service.jobs.submit(ANA, endless()))
    succeeded(service, service.jobs.submit(second_user, spec(replicates=50)))
    assert advanced(service, service.jobs.get(ANA, large.id)).state is State.RUNNING
