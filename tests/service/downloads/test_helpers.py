import operator
import os
import time
from concurrent.futures import Future
from functools import partial

import psutil
import pytest

from seqplan_service.cancellation import on_behalf_of, tied
from seqplan_service.errors import UnavailableError
from seqplan_service.helpers import HelperDiedError, Helpers
from support.servers import eventually


@pytest.fixture
def helpers():
    pool = Helpers()
    yield pool
    pool.close()


def test_one_other_process_does_the_work_until_it_dies(helpers):
    pid = helpers.submit(os.getpid, owner="ana").result()
    with pytest.raises(ZeroDivisionError):
        helpers.submit(operator.truediv, 1, 0, owner="ana").result()
    assert helpers.submit(os.getpid, owner="ben").result() == pid != os.getpid()
    with pytest.raises(HelperDiedError):
        helpers.submit(os._exit, 1, owner="ana").result()
    assert helpers.submit(os.getpid, owner="ana").result() not in (pid, os.getpid())


def test_a_task_calls_back_into_this_process(helpers):
    assert helpers.submit(operator.call, owner="ana", callback=os.getpid).result() == os.getpid()
    with pytest.raises(KeyError):
        helpers.submit(operator.call, owner="ana", callback={}.popitem).result()


def test_slow_tasks_hold_up_neither_other_queues_nor_the_end(helpers):
    slow = [helpers.submit(time.sleep, 1000, owner=name) for name in ["ana", "cy"] * 10]
    assert helpers.busy == 3
    assert helpers.submit(abs, -1, owner="ben").result() == 1
    assert helpers.submit(operator.call, owner="ana", callback=int).result() == 0
    helpers.close()
    assert all(isinstance(each.exception(), UnavailableError) for each in slow)
    eventually(lambda: not helpers.busy)


def test_a_warm_helper_is_kept_for_an_owner_who_has_none(helpers):
    for name in ("ana", "ben"):
        helpers.warm_up(int, name)
        eventually(lambda: not helpers._is_warming())
    ready = [process.pid for process in helpers._idle]
    assert len(ready) == 2
    for _ in range(2):
        helpers.submit(time.sleep, 1000, owner="ana")
    eventually(lambda: all(order.process for order in helpers._running))
    assert helpers.submit(os.getpid, owner="ben").result() in ready


def test_one_owners_one_helper_is_readied_by_each_new_task(helpers, tmp_path):
    first, second = (partial(os.mkdir, tmp_path / name) for name in ("first", "second"))
    helpers.warm_up(first)
    helpers.warm_up(second, "ana")  # while the first still runs
    pid = helpers.submit(os.getpid, owner="ana").result()
    eventually((tmp_path / "second").exists)
    eventually(lambda: not helpers._is_warming())
    helpers.warm_up(second, "ana")
    assert not helpers._is_warming()
    assert [process.pid for process in helpers._idle] == [pid]


def test_a_caller_that_goes_stops_its_task_and_what_the_callback_waits_for(helpers):
    pid = helpers.submit(os.getpid, owner="ana").result()
    caller, awaited, called = Future(), Future(), Future()

    def callback():
        called.set_result(None)
        return tied(awaited).result()

    with on_behalf_of(caller):
        task = helpers.submit(operator.call, owner="ana", callback=callback)
    called.result()
    caller.cancel()
    assert task.cancelled()
    eventually(lambda: awaited.cancelled() and not helpers.busy and not psutil.pid_exists(pid))
