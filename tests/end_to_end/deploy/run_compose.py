"""Do what Docker would do with a resolved compose file, and print a job's summary.

Run inside the `rehearse` namespaces, which have no network but loopback.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import psutil

from support.servers import TINY, connect, eventually, run_job

# What a container sees: all the host's cores, and its own limit on memory.
LARGE_HOST = """
import os, psutil
os.cpu_count = lambda: 64
os.sched_getaffinity = lambda _: set(range(64))
psutil.Process.cpu_affinity = lambda _: list(range(64))
memory = psutil.virtual_memory()._replace(total=int(os.environ["CONTAINER_MEMORY"]))
psutil.virtual_memory = lambda: memory
"""


def start(service):
    environment = os.environ | service.get("environment", {})
    if "mem_limit" in service:
        Path("/srv/sitecustomize.py").write_text(LARGE_HOST)
        environment |= {"PYTHONPATH": "/srv", "CONTAINER_MEMORY": service["mem_limit"]}
    return subprocess.Popen(service["command"], env=environment, stdout=sys.stderr)


def is_healthy(service):
    return subprocess.run(service["healthcheck"]["test"][1:], capture_output=True).returncode == 0


def check_dask_http_ports():
    """They ask for no key, so they must tell nothing and keep to their container."""
    listening = [each.laddr for each in psutil.net_connections() if each.status == "LISTEN"]
    assert {ip for ip, port in listening if port in (8787, 8788)} == {"127.0.0.1"}
    for port in (8787, 8788):
        with connect(f"http://127.0.0.1:{port}", None) as dask:
            assert dask.get("/json/identity.json").is_error
            assert dask.get("/metrics").is_error


def main(services):
    assert start(services["keys"]).wait() == 0
    scheduler, api = start(services["scheduler"]), start(services["api"])
    eventually(lambda: is_healthy(services["scheduler"]) and is_healthy(services["api"]))
    worker = start(services["worker"])

    with connect(
        "http://127.0.0.1:8000", Path("/srv/data/admin-token").read_text().strip()
    ) as http:
        job = run_job(http, TINY)
        run_job(http, http.get("/v1/presets/quickstart").json()["spec"])
        huge = {"data": {"model": "negative-binomial", "samples": 10_000, "genes": 60_000}}
        assert "a worker has 4.0 GB" in http.post("/v1/jobs", json=huge).text
        assert is_healthy(services["worker"])
        check_dask_http_ports()
        summary = http.get(f"/v1/jobs/{job['id']}/summary").json()

        # The restart rule: the worker follows the scheduler down, and both are started again.
        scheduler.kill()
        worker.wait(120)
        start(services["worker"])
        start(services["scheduler"])
        run_job(http, TINY)

    subprocess.run(["seqplan", "token", "create", "ana"], check=True, stdout=subprocess.DEVNULL)
    api.terminate()
    assert api.wait(60) == 0
    print(json.dumps(summary))


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
