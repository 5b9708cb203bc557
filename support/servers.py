"""Real servers on loopback, with real workers."""

import time
from contextlib import suppress

import httpx2
import psutil

from seqplan.private_server import PrivateServer

TINY = {
    "name": "tiny",
    "seed": 1,
    "replicates": 4,
    "data": {
        "model": "gaussian-poisson",
        "genes": 300,
        "high_variance_genes": 30,
        "samples": [20, 30],
        "reads": "100K",
    },
    "analysis": {"selection": "t-test", "classifier": ["lda", "knn"]},
    "evaluation": {"test_samples": 100},
}
ENDLESS = {**TINY, "name": "endless", "replicates": 1_000_000}


def connect(url, token):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    return httpx2.Client(base_url=url, headers=headers, timeout=300, trust_env=False)


class Server(PrivateServer):
    """`settings` are those of `serve`. Give `port` and `token` to restart at the same address."""

    def __init__(self, data_dir, **settings):
        super().__init__(data_dir, **settings)
        self.url, self.token = self.address.url, self.address.token
        self.port = int(self.url.rpartition(":")[2])

    def client(self, token=None):
        """An HTTP client with this token: by default the administrator's, and with "" none."""
        return connect(self.url, self.token if token is None else token)

    def new_user(self, name):
        """Return a token for an ordinary user."""
        with self.client() as api:
            return api.post("/v1/tokens", json={"user": name}).raise_for_status().json()["token"]

    def children(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def kill(self):
        """`kill -9` the API's process alone."""
        self.process.kill()
        self.stop()


_COMMAND_WORDS = {
    "scheduler": "seqplan_service.cluster.node",
    "helper": "seqplan_service.helpers",
}


def processes_of(role, pid=None):
    """Find the schedulers, workers or helpers under a process, by default this one."""
    found = []
    for child in psutil.Process(pid).children(recursive=True):
        with suppress(psutil.Error):
            found += [child] * _has_role(child, role)
    return found


def _has_role(process, role):
    words = process.cmdline()
    if role != "worker":
        return _COMMAND_WORDS[role] in words
    # A forked worker has the command line of the process that it is a copy of.
    is_forked = "forkserver" in "".join(words) and words == process.parent().cmdline()
    return is_forked or "--multiprocessing-fork" in words


def submit(api, spec):
    response = api.post("/v1/jobs", json=spec)
    assert response.status_code == 202, response.text
    return response.json()


def wait_for(api, job_id):
    """Return the job once it has finished, in whatever state."""
    while True:
        job = api.get(f"/v1/jobs/{job_id}", params={"wait": 30}).raise_for_status().json()
        if job["state"] not in ("queued", "running"):
            return job


def run_job(api, spec):
    """Return the job once it has succeeded."""
    job = wait_for(api, submit(api, spec)["id"])
    assert job["state"] == "succeeded", job
    return job


def eventually(condition, seconds=120):
    """Return the first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"{condition} stayed false for {seconds} s"
        time.sleep(0.1)
    return value


def still_running(processes):
    def runs(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return [process for process in processes if runs(process)]
