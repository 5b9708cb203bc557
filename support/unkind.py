"""Valid requests that would take the whole service, and a bystander who works beside them."""

import http.client
import json
import socket
import threading
import time
from contextlib import ExitStack, suppress

import psutil

from seqplan_workers.metrics import METRICS
from support.footprints import write_cohort
from support.servers import TINY, eventually, processes_of, run_job, submit

FOREST = {
    "data": {"model": "negative-binomial", "samples": 1000, "genes": 2000},
    "analysis": {
        "selection": "none",
        "classifier": {"name": "forest", "trees": 10_000},
        "tuning": "cv",
        "folds": 100,
    },
    "replicates": 10,
    "keep_counts": 0,
}
FAMILY = {
    "data": {
        "model": "gaussian-poisson",
        "samples": list(range(20, 420, 4)),
        "reads": [f"{millions}M" for millions in range(1, 21)],
    },
    "analysis": {"transform": "log-cpm", "classifier": "lda"},
    "replicates": 10,
    "keep_counts": 0,
}
LATENT = {
    "data": {"model": "gaussian-poisson", "samples": 60, "reads": "latent"},
    "analysis": {"classifier": "lda"},
    "evaluation": {"test_samples": 10_000},
    "replicates": 2,
    "keep_counts": 0,
}
WIDE = {
    "data": {"model": "negative-binomial", "samples": list(range(20, 120)), "genes": 250},
    "analysis": {
        "transform": "log-cpm",
        "features": list(range(1, 251)),
        "classifier": ["knn", "lda"],
    },
    "evaluation": {"test_samples": 20},
    "metrics": list(METRICS),
    "replicates": 2,
    "keep_counts": 0,
}
SLOW_TO_ADVISE = {
    "data": {"model": "negative-binomial", "samples": [100, 200, 400], "signal": 0.15},
    "analysis": {"selection": "none", "classifier": {"name": "forest", "trees": 1000}},
    "replicates": 10,
    "keep_counts": 0,
}


class Unkind:
    """A user whose requests go on until `stop()`, which cancels, deletes or hangs up."""

    def __init__(self, server, folder):
        self._server, self._folder, self._token = server, folder, server.new_user("unkind")
        self._under_way = ExitStack()
        self.api = server.client(self._token)

    def stop(self):
        self._under_way.close()

    def delete_jobs(self):
        """What one case leaves would count against the disk limit in the next."""
        for job in self.api.get("/v1/jobs").json()["items"]:
            if job["owner"] == "unkind":
                self.api.delete(f"/v1/jobs/{job['id']}").raise_for_status()

    def job(self, spec, ending):
        path = f"/v1/jobs/{submit(self.api, spec)['id']}"
        method, path = ("DELETE", path) if ending == "delete" else ("POST", f"{path}/cancel")
        self._under_way.callback(lambda: self.api.request(method, path).raise_for_status())

    def finished(self, spec):
        return f"/v1/jobs/{run_job(self.api, spec)['id']}"

    def ask(self, method, path, body=b"", kind="application/json", reads=True):
        connection = http.client.HTTPConnection("127.0.0.1", self._server.port)
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": kind}
        connection.request(method, path, body, headers)
        line, refusals = connection.sock, []

        def read():
            with suppress(OSError, http.client.HTTPException):
                answer = connection.getresponse()
                if answer.status >= 400:
                    refusals.append(answer.read())
                while reads and answer.read(2**20):
                    pass

        def hang_up():
            with suppress(OSError):
                line.shutdown(socket.SHUT_RDWR)
            reader.join()
            connection.close()
            assert not refusals, refusals

        reader = threading.Thread(target=read)
        reader.start()
        self._under_way.callback(hang_up)

    def forest_deleted(self):
        """A tuned forest of 10,000 trees, deleted"""
        self.job(FOREST, "delete")

    def forests_cancelled(self):
        """Five such jobs, cancelled"""
        for _ in range(5):
            self.job(FOREST, "cancel")

    def forest_estimated(self):
        """Three estimates of it"""
        for _ in range(3):
            self.ask("POST", "/v1/estimates", json.dumps(FOREST))

    def family_estimated(self):
        """An estimate of 100 sizes × 20 depths"""
        self.ask("POST", "/v1/estimates", json.dumps(FAMILY))

    def family_cancelled(self):
        """That job, cancelled"""
        self.job(FAMILY, "cancel")

    def densities(self):
        """Three densities of 100 × 500 × every metric"""
        job = self.finished(WIDE)
        for table in ("densities", "densities.csv", "densities?metric=error&metric=auc"):
            self.ask("GET", f"{job}/{table}")

    def advice(self):
        """Two requests for slow advice"""
        with self._server.client() as administrator:
            job = f"/v1/jobs/{run_job(administrator, SLOW_TO_ADVISE)['id']}"
            administrator.put(f"{job}/sharing", json={"shared": True}).raise_for_status()
        for target in (0.3, 0.35):
            self.ask("POST", f"{job}/advice", json.dumps({"target_error": target}))

    def matrices(self):
        """Two h5ad files of 1.6 GB"""
        job = self.finished(LATENT)
        for replicate in (0, 1):
            self.ask("GET", f"{job}/counts/0/{replicate}.h5ad?part=test")

    def stalled_readers(self):
        """Ten such files that nobody reads"""
        job = self.finished(LATENT)
        for last in range(19_990, 20_000):
            self.ask("GET", f"{job}/counts/0/0.h5ad?part=test&genes=0-{last}", reads=False)

    def repeated_genes(self):
        """40 requests with `genes=0-19999` 50 times"""
        job = self.finished(LATENT)
        for first in range(40):
            self.ask("GET", f"{job}/counts/0/0.csv?genes={first},{','.join(['0-19999'] * 49)}")

    def uploads(self):
        """Four uploads of 300 × 20,000"""
        write_cohort(self._folder / "large.h5ad", 300, 20_000)
        files = {"counts": ("large.h5ad", (self._folder / "large.h5ad").read_bytes())}
        form = self.api.build_request("POST", "/v1/datasets", files=files)
        for _ in range(4):
            self.ask("POST", "/v1/datasets", form.read(), form.headers["Content-Type"])


CASES = [
    Unkind.forest_deleted,
    Unkind.forests_cancelled,
    Unkind.forest_estimated,
    Unkind.family_estimated,
    Unkind.family_cancelled,
    Unkind.densities,
    Unkind.advice,
    Unkind.matrices,
    Unkind.stalled_readers,
    Unkind.repeated_genes,
    Unkind.uploads,
]


def bystander_seconds(api, folder):
    """Run a small job, fetch its table and upload a small file, and time each."""
    if not (file := folder / "small.h5ad").exists():
        write_cohort(file, 20, 500)
    times = [time.monotonic()]
    job = run_job(api, TINY)
    times.append(time.monotonic())
    assert len(api.get(f"/v1/jobs/{job['id']}/summary").raise_for_status().json()) == 4
    times.append(time.monotonic())
    api.post("/v1/datasets", files={"counts": (file.name, file.read_bytes())}).raise_for_status()
    times.append(time.monotonic())
    return {name: times[at + 1] - times[at] for at, name in enumerate(["job", "table", "upload"])}


def seconds_until_idle(server):
    """Wait until there is a worker, it computes nothing, and no helper is at work."""
    pid, start = server.process.pid, time.monotonic()

    def is_idle():
        nonlocal since
        since = time.monotonic()
        with suppress(psutil.NoSuchProcess), server.client() as api:
            if "seqplan_busy_helpers 0" not in api.get("/metrics").text:
                return False
            processes = processes_of("worker", pid)
            used = [sum(process.cpu_times()[:2]) for process in processes]
            time.sleep(0.4)
            rose = sum(sum(process.cpu_times()[:2]) for process in processes) - sum(used)
            return rose < 0.015 and "seqplan_workers 1" in api.get("/metrics").text
        return False

    since = start
    eventually(is_idle, seconds=60)
    return since - start
