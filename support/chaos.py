"""Killing and freezing the parts of a server at random while it runs a job."""

import csv
import io
import random
import time
from collections import Counter
from contextlib import suppress

import psutil

from support.servers import TINY, eventually, processes_of, still_running, submit, wait_for

ROLES = ("api", "scheduler", "worker")
ADVISED = TINY | {
    "data": TINY["data"] | {"samples": [20, 40, 80]},
    "advice": {"metric": "error", "target_error": 0.3},
}


class Chaos:
    """`start()` gives a new server on one and the same data folder."""

    def __init__(self, start, seed=1):
        self._start, self._random = start, random.Random(seed)
        self.server = start()
        self.blows = Counter()
        self.longest_freeze = 0.0

    def run(self, spec, blows, blows_in_advice, longest_gap):
        """Deal each blow in turn to a job, and return the job once it has ended.

        A blow is a role to kill, or "frozen" and a role. The job is extended whenever that is
        needed for the next blow to find it in its replicates, or in its advice.
        """
        with self.server.client() as api:
            job = submit(api, spec)
        for blow in blows:
            if self._random.random() < 0.7 or "frozen" in blow:  # the others land during recovery
                self._await_progress(job)
            time.sleep(self._random.uniform(0, longest_gap))
            job = self._kept_busy(job, spec["replicates"])
            self._deal(blow)
        for blow in blows_in_advice:
            eventually(lambda: self._is_advising(job), seconds=300)
            self._deal(blow)
            self.blows["in advice"] += 1
        with self.server.client() as api:
            return wait_for(api, job["id"])

    def _job(self, job):
        with self.server.client() as api:
            now = api.get(f"/v1/jobs/{job['id']}").raise_for_status().json()
        assert now["state"] != "failed", now["error"]
        assert now["progress"]["done"] >= job["progress"]["done"], "committed results were lost"
        return now

    def _await_progress(self, job):
        before = self._job(job)["progress"]
        wanted = min(before["done"] + 1, before["total"])
        eventually(lambda: self._job(job)["progress"]["done"] >= wanted, seconds=300)

    def _kept_busy(self, job, step):
        job = self._job(job)
        if job["progress"]["total"] - job["progress"]["done"] < job["scenarios"] * step / 2:
            self._extend(job, step)
        return job

    def _is_advising(self, job):
        job = self._job(job)
        if job["state"] == "succeeded":
            self._deal("api")  # which would remember the fresh replicates, and be done at once
            self._extend(job, 1)
            return False
        with self.server.client() as api:
            is_busy = "seqplan_tasks_in_flight 0" not in api.get("/metrics").text
        return is_busy and job["progress"]["done"] == job["progress"]["total"]

    def _extend(self, job, step):
        with self.server.client() as api:
            body = {"replicates": job["replicates"] + step}
            api.post(f"/v1/jobs/{job['id']}/extend", json=body).raise_for_status()

    def _deal(self, blow):
        self.blows[blow] += 1
        if blow == "api":
            family = self.server.children()
            self.server.kill()
            eventually(lambda: not still_running(family), seconds=30)
            self.server = self._start()
            return
        role, pid = blow.removeprefix("frozen "), self.server.process.pid
        victim = self._random.choice(eventually(lambda: processes_of(role, pid)))
        with suppress(psutil.NoSuchProcess):
            if role == blow:
                victim.kill()
            else:
                victim.suspend()
        start = time.monotonic()
        eventually(lambda: not still_running([victim]), seconds=180)
        self.longest_freeze = max(self.longest_freeze, time.monotonic() - start)


def results_of(api, job):
    """Return a job's replicates as rows, a stored matrix, and its advice."""
    files = ("replicates.csv", "counts/1/1.csv", "advice")
    rows, *rest = (
        api.get(f"/v1/jobs/{job['id']}/{name}").raise_for_status().text for name in files
    )
    return list(csv.reader(io.StringIO(rows))), *rest
