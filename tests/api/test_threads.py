import asyncio
import threading

from seqplan.http.context import Backend
from support.running import ANA, BEN


def test_one_users_slow_calls_leave_threads_for_another():
    backend, released = Backend(None, None, None, None), threading.Event()

    async def crowd():
        slow = [backend.slowly(lambda _: released.wait(10), ANA) for _ in range(17)]
        return await asyncio.gather(*slow, backend.slowly(lambda _: released.set(), BEN))

    assert all(asyncio.run(crowd())[:-1])
