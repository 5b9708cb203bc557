"""Runs a dataset's job on a plain `dask worker` that shares no network and no folder with the rest.

Start it in new network and mount namespaces, with a scratch folder as its argument.
"""

import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

from seqplan_service.cluster.keys import generate
from seqplan_service.datasets.options import ReadOptions
from seqplan_workers.models.base import Inputs
from support.running import ANA, assert_as_if_undisturbed, service_in, succeeded
from support.servers import eventually
from tests.service.cohort import cohort_files, dataset_in, dataset_spec

HERE, THERE = "192.0.2.1", "192.0.2.2"  # the ends of a cable between our two namespaces
DASK = [sys.executable, "-m", "dask"]


def shell(script):
    subprocess.run(["sh", "-ec", script], check=True)


def main(folder):
    data, keys = folder / "data", generate(folder / "keys")
    data.mkdir()
    files, address = cohort_files(data), f"tls://{HERE}:8786"
    tls = ["--tls-ca-file", keys.ca_file, "--tls-cert", keys.cert, "--tls-key", keys.key]
    with ExitStack() as stack:

        def start(*command):
            process = stack.enter_context(subprocess.Popen(command))
            stack.callback(process.kill)
            return process

        def network_of(process_id):
            return Path(f"/proc/{process_id}/ns/net").readlink()

        far = start("unshare", "--net", "--mount", "sleep", "infinity").pid
        eventually(lambda: Path(f"/proc/{far}/comm").read_text() == "sleep\n")
        assert network_of(far) != network_of(os.getpid())
        enter = f"nsenter --target {far} --net --mount"
        shell(f"""
            ip link add near type veth peer name far netns {far}
            ip address add {HERE}/30 dev near; ip link set near up; ip link set lo up
            {enter} sh -ec 'ip address add {THERE}/30 dev far; ip link set far up; ip link set lo up
                mount -t tmpfs hidden {data}; test ! -e {data}/counts.csv'
        """)
        start(*DASK, "scheduler", "--host", address, "--no-dashboard", *tls)
        worker = [*DASK, "worker", address, "--host", THERE, "--nthreads=1", "--no-nanny", *tls]
        start(*enter.split(), *worker)
        given = {"tls_ca_file": keys.ca_file, "tls_cert": keys.cert, "tls_key": keys.key}
        service = stack.enter_context(service_in(data, scheduler=address, **given))
        record = service.datasets.add(ANA, *files, ReadOptions(label="status"))
        job = succeeded(service, service.jobs.submit(ANA, dataset_spec(record.id)))
        assert_as_if_undisturbed(service, job, Inputs({record.id: dataset_in(files)}))
        assert service.results.counts(ANA, job.id, 0, 0).matrix.any()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
