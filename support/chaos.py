"""Killing the parts of a server at random while it runs a job."""

import csv
import io
import random
import time
from collections import Counter
from contextlib import suppress

import psutil

from support.servers import eventually, processes_of, still_running, submit, wait_for

ROLES = ("api", "scheduler", "worker")


class Chaos:
    """`start()` gives a new server on one and the same data folder."""

    def __init__(self, start, seed=1):
        self._start, self._random = start, random.Random(seed)
        self.server = start()
        self.kills = Counter()

    def run(self, spec, roles, longest_gap):
        """Kill each role in turn under a job, and return the job once it has ended.

        Whenever the job is close to its end it is extended, so that every kill finds it running.
        """
        with self.server.client() as api:
            job = submit(api, spec)
        for role in roles:
            if self._random.random() < 0.7:  # the other kills land during recovery
                self._await_progress(job)
            time.sleep(self._random.uniform(0, longest_gap))
            job = self._kept_busy(job, spec["replicates"])
            self._kill(role)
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
            with self.server.client() as api:
                body = {"replicates": job["replicates"] + step}
                api.post(f"/v1/jobs/{job['id']}/extend", json=body).raise_for_status()
        return job

    def _kill(self, role):
        if role == "api":
            family = self.server.children()
            self.server.kill()
            eventually(lambda: not still_running(family), seconds=30)
            self.server = self._start()
        else:
            victim = self._random.choice(eventually(lambda: self._nodes(role)))
            with suppress(psutil.NoSuchProcess):
                victim.kill()
        self.kills[role] += 1

    def _nodes(self, role):
        return processes_of(role, self.server.process.pid)


def replicate_rows(api, job):
    text = api.get(f"/v1/jobs/{job['id']}/replicates.csv").raise_for_status().text
    return list(csv.reader(io.StringIO(text)))
