import operator
import os
import time

import pytest

from seqplan_service.helpers import HelperDiedError, Helpers


@pytest.fixture
def helpers():
    pool = Helpers(2)
    yield pool
    pool.close()


def test_one_other_process_does_the_work_until_it_dies(helpers):
    pid = helpers.submit(os.getpid).result()
    with pytest.raises(ZeroDivisionError):
        helpers.submit(operator.truediv, 1, 0).result()
    assert helpers.submit(os.getpid).result() == pid != os.getpid()
    with pytest.raises(HelperDiedError):
        helpers.submit(os._exit, 1).result()
    assert helpers.submit(os.getpid).result() not in (pid, os.getpid())


def test_a_task_calls_back_into_this_process(helpers):
    assert helpers.submit(operator.call, callback=os.getpid).result() == os.getpid()
    with pytest.raises(KeyError):
        helpers.submit(operator.call, callback={}.popitem).result()


def test_a_slow_task_holds_up_neither_others_nor_the_end(helpers):
    slow = helpers.submit(time.sleep, 1000)
    assert helpers.submit(abs, -1).result() == 1
    helpers.close()
    assert isinstance(slow.exception(timeout=60), HelperDiedError)
