"""Preloaded by workers: certain seeds kill the worker, raise, or take for ever."""

import os
import time

from seqplan_service.dispatch import work

KILLS, RAISES, STALLS, RAISES_WHEN_FRESH = 666, 667, 668, 669


def dask_setup(worker):
    run_bundle = work.run_bundle

    def faulty(bundle, inputs):
        if bundle.seed == KILLS and 2 in bundle.replicates:
            os._exit(0)
        if bundle.seed == RAISES and 2 in bundle.replicates:
            raise ZeroDivisionError("a bug")
        if bundle.seed == RAISES_WHEN_FRESH and bundle.replicates.start > 1_000_000:
            raise ZeroDivisionError("a bug")
        if bundle.seed == STALLS:
            time.sleep(10_000)
        return run_bundle(bundle, inputs)

    work.run_bundle = faulty
