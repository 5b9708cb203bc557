"""Run seqplan's workers as Slurm jobs, with a scheduler on this machine.

    pip install dask-jobqueue
    python -m seqplan_service.cluster.keys ~/seqplan-keys
    python slurm_workers.py ~/seqplan-keys --workers 50 --queue short

It prints the command that starts seqplan on these workers. The compute nodes must see this Python
environment and the keys, but not seqplan's data.
"""

import argparse
import shlex
import signal
import socket
from contextlib import suppress
from pathlib import Path

import dask.config
from dask_jobqueue import SLURMCluster

from seqplan_service.cluster.keys import Keys

# Dask's HTTP ports ask for no key, and others log in to these machines: serve nothing on them.
SCHEDULER_CONFIG = {
    "distributed.scheduler.http.routes": [],
    "distributed.scheduler.active-memory-manager.start": False,
}
WORKER_ENVIRONMENT = [
    "export DASK_DISTRIBUTED__WORKER__HTTP__ROUTES=[]",
    "export DASK_DISTRIBUTED__WORKER__MEMORY__PAUSE=False",
    "export OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 NUMBA_NUM_THREADS=1",
    "export MALLOC_TRIM_THRESHOLD_=134217728 MALLOC_MMAP_THRESHOLD_=33554432",
]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Run seqplan's workers as Slurm jobs.")
    parser.add_argument("keys", type=Path, help="the folder of the cluster's keys")
    parser.add_argument("--workers", type=int, default=20, help="Slurm jobs, of one core each")
    parser.add_argument("--memory", default="4GB", help="for each worker")
    parser.add_argument("--walltime", default="04:00:00", help="a job that ends is replaced")
    parser.add_argument("--queue", help="the Slurm partition")
    parser.add_argument("--account", help="the Slurm account to charge")
    parser.add_argument("--host", default=socket.gethostname(), help="as compute nodes reach it")
    parser.add_argument("--port", type=int, default=8786)
    return parser.parse_args()


def start_cluster(options: argparse.Namespace, keys: Keys) -> SLURMCluster:
    dask.config.set(SCHEDULER_CONFIG)
    cluster = SLURMCluster(
        job_name="seqplan",
        cores=1,
        memory=options.memory,
        walltime=options.walltime,
        queue=options.queue,
        account=options.account,
        job_script_prologue=WORKER_ENVIRONMENT,
        nanny=False,
        worker_extra_args=["--no-dashboard", "--dashboard-address", "127.0.0.1:0"],
        security=keys.security(),
        scheduler_options={
            "host": options.host,
            "port": options.port,
            "dashboard": False,
            "dashboard_address": "127.0.0.1:0",
        },
    )
    # Unlike `scale`, this replaces the jobs that Slurm ends.
    cluster.adapt(minimum=options.workers, maximum=options.workers)
    return cluster


def main() -> None:
    options = parse_arguments()
    keys = Keys.inside(options.keys.resolve())
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with start_cluster(options, keys) as cluster, suppress(KeyboardInterrupt):
        variables = [f"SEQPLAN_TLS_{name.upper()}={file}" for name, file in keys._asdict().items()]
        command = ["env", *variables, "seqplan", "serve", "--scheduler", cluster.scheduler_address]
        print(shlex.join(command), flush=True)
        signal.pause()


if __name__ == "__main__":
    main()
