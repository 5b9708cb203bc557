"""Bundle sizes, turns and stopping, with made-up clocks."""

from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seqplan_service.cluster.link import Member
from seqplan_service.dispatch.kept_counts import DEFAULT_BYTES, kept_replicates, matrix_bytes
from seqplan_service.dispatch.lanes import Lanes
from seqplan_service.dispatch.placement import Flight, Placement
from seqplan_service.dispatch.shares import Shares, work_until_done
from seqplan_service.dispatch.stopping import Stopping
from seqplan_service.presets import presets
from seqplan_workers.engine.sizing import IDLE_WORKER
from seqplan_workers.outcomes import Outcomes
from seqplan_workers.spec.expand import expand
from seqplan_workers.spec.text import read_spec
from support.running import spec

NO_INPUTS = SimpleNamespace(of=lambda scenarios: [])


def grid(families):
    study = expand(spec({"samples": list(range(20, 20 + len(families)))}))
    scenarios = [
        s.model_copy(update={"family": f}) for s, f in zip(study.scenarios, families, strict=True)
    ]
    return study.model_copy(update={"scenarios": scenarios})


def play(families, replicates, cost, threads=1, first_extra=0):
    """Run the lanes dry. Return the pieces, and each task's seconds."""
    pieces, lengths = [], []
    lanes = Lanes(grid(families), NO_INPUTS, 1.0, pieces.append)
    lanes.add((scenario, 0, replicates) for scenario in range(len(families)))
    while task := lanes.next_task(threads):
        shapes = [(len(b.replicates), len(b.scenarios), 2) for b in task.arguments[0]]
        samples = [sum(s["samples"] for s in b.scenarios) for b in task.arguments[0]]
        seconds = [
            r * n / 25 * cost + first_extra * (not lengths)
            for (r, _, _), n in zip(shapes, samples, strict=True)
        ]
        task.finished(
            [(Outcomes.pending(c, 1, 0), t) for c, t in zip(shapes, seconds, strict=True)]
        )
        lengths.append(sum(seconds))
    return pieces, lengths


@given(
    st.lists(st.integers(0, 3), min_size=1, max_size=8),
    st.integers(1, 60),
    st.sampled_from([1e-5, 0.01, 0.3, 7]),
    st.sampled_from([1, 200]),
)
def test_every_replicate_is_handed_out_once(families, replicates, cost, threads):
    pieces, _ = play(families, replicates, cost, threads)
    cells = Counter((s, r) for p in pieces for s in p.scenarios for r in range(p.start, p.stop))
    assert cells == Counter((s, r) for s in range(len(families)) for r in range(replicates))


def test_bundles_take_about_a_second_despite_a_slow_first_one():
    pieces, lengths = play([0] * 10, 1000, cost=0.003, first_extra=30)
    assert all(0.9 < length < 1.1 for length in lengths[6:25])
    assert all(len(piece.scenarios) == 10 for piece in pieces if piece.start > 1)


def test_the_grid_is_covered_first_and_small_families_share_a_task():
    pieces, lengths = play(list(range(60)), 10, cost=0.001)
    assert {(p.start, p.stop, *p.scenarios) for p in pieces[:60]} == {(0, 1, s) for s in range(60)}
    assert len(lengths) < 12


def test_a_very_slow_family_is_split_from_its_first_task():
    _, lengths = play([0] * 16, 4, cost=2)
    assert 8 < max(lengths) <= 10


def flight(owner, worker="", seconds=1.0, memory=0, **state):
    demand = SimpleNamespace(owner=owner, memory=IDLE_WORKER + memory)
    return Flight(demand, SimpleNamespace(seconds=seconds), 1.0, False, worker, **state)


def placement(*flying, workers="a"):
    return Placement(dict.fromkeys(workers, Member(1, IDLE_WORKER + 100)), flying)


def test_nothing_queues_behind_a_long_task_and_others_run_beside_an_overdue_one():
    assert placement(flight("ana", "a")).open_to("ana", False) == ["a"]
    assert placement(flight("ana", "a", seconds=None)).open_to("ana", False) == []
    overdue = placement(flight("ana", "a", overdue=True))
    assert [overdue.place(flight(name)) for name in ["ben"] * 3] == [True, True, False]
    assert overdue.open_to("ana", False) == []


def test_tasks_share_a_worker_only_if_its_memory_holds_them_all():
    beside = placement(flight("ana", "a", memory=80, overdue=True))
    assert [beside.place(flight("ben", memory=size)) for size in (30, 20)] == [False, True]


def test_a_suspect_has_one_worker_emptied_for_it_while_the_others_go_on():
    busy = placement(flight("ana", "a"), flight("ana", "b"), workers="ab")
    assert not busy.place(flight("ben", deaths=2))
    assert busy.open_to("ana", False) == ["b"]
    assert not placement(flight("ben", "a", deaths=2, overdue=True)).place(flight("ana"))


def demand(owner, seconds_left):
    return SimpleNamespace(owner=owner, seconds_left=seconds_left)


def serve(shares, demands, lengths, turns):
    had = Counter()
    for _ in range(turns):
        owner = shares.in_turn(demands)[0].owner
        shares.charge(owner, 1.0)
        shares.correct(owner, lengths[owner] - 1.0)
        had[owner] += lengths[owner]
    return had


def test_users_get_equal_time_whatever_their_jobs_bundles_or_past():
    shares, lengths = Shares(credit=2), {"ana": 4.0, "ben": 0.1}
    many = [demand("ana", 1e6) for _ in range(5)]
    serve(shares, many, lengths, 1000)
    both = [*many, demand("ben", 1e7)]
    assert shares.in_turn(both)[0].owner == "ben"
    had = serve(shares, both, lengths, 5000)
    assert had["ana"] == pytest.approx(had["ben"], abs=10)


def test_time_left_counts_own_shorter_jobs_and_an_equal_share_for_others():
    mine = demand("ana", 10)
    others = [demand("ana", 5), demand("ana", 99), demand("ben", 500), demand("cy", 2)]
    assert work_until_done(mine, [mine, *others]) == 15 + 15 + 2


def test_a_pipeline_without_a_standard_error_keeps_its_scenario_going():
    stopping = Stopping(expand(spec(replicates=1000, precision=0.01)))
    values = np.full((100, 2, 2), 0.1)
    values[1:, 1, 0] = np.nan
    stopping.add(slice(None), values)
    goal, furthest = stopping.goals(np.array([100, 100]))
    assert (goal.tolist(), furthest.tolist()) == ([100, 200], [100, 1000])


def test_the_default_counts_fill_100_mb_from_all_over_the_grid():
    study = expand(read_spec(presets()["ghaffari-2013"].text))
    kept, sizes = kept_replicates(study), matrix_bytes(study)
    assert DEFAULT_BYTES - sizes[kept == 0].min() < kept @ sizes <= DEFAULT_BYTES
    fields = [study.scenarios[scenario].fields for scenario in np.flatnonzero(kept)]
    assert {each["samples"] for each in fields} == {60, 120, 180}
    assert len({each["reads"] for each in fields}) > 4
