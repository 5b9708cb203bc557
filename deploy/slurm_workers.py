"""Run seqplan's workers as Slurm jobs, with a scheduler on this machine.

    pip install dask-jobqueue
    python -m seqplan_service.cluster.keys ~/seqplan-keys
    python slurm_workers.py ~/seqplan-keys --workers 50 --queue short

It prints the command that starts seqplan on these workers. The compute nodes must see this Python
environment and the keys, but not seqplan's data.
"""

import argparse
import getpass
import logging
import shlex
import signal
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import dask.config
from dask_jobqueue import SLURMCluster
from distributed.core import Status

from seqplan_service.cluster.config import DASK_CONFIG, MALLOC
from seqplan_service.cluster.keys import Keys
from seqplan_service.subprocesses import ONE_THREAD

DASK_VARIABLES = {
    "DASK_" + name.upper().replace(".", "__").replace("-", "_"): value
    for name, value in DASK_CONFIG.items()
}
EXPORTS = [f"export {k}={v}" for k, v in (ONE_THREAD | MALLOC | DASK_VARIABLES).items()]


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
    parser.add_argument("--interval", type=float, default=30, help="seconds between looks at Slurm")
    return parser.parse_args()


def start_cluster(options: argparse.Namespace, keys: Keys) -> SLURMCluster:
    dask.config.set(DASK_CONFIG)
    return SLURMCluster(
        job_name="seqplan",
        cores=1,
        memory=options.memory,
        walltime=options.walltime,
        queue=options.queue,
        account=options.account,
        job_script_prologue=EXPORTS,
        worker_extra_args=["--no-dashboard", "--dashboard-address", "127.0.0.1:0"],
        security=keys.security(),
        scheduler_options={
            "host": options.host,
            "port": options.port,
            "dashboard": False,
            "dashboard_address": "127.0.0.1:0",
        },
    )


def keep_up(cluster: SLURMCluster, workers: int) -> None:
    """Replace each job that Slurm does not have: refused, failed at its start, or ended.

    Dask by itself waits for good for a job whose worker never came.
    """
    jobs = cluster.workers.copy()
    command = ["squeue", "--noheader", "--format=%i", f"--user={getpass.getuser()}"]
    try:
        known = subprocess.check_output(command, text=True, timeout=60).split()
    except (OSError, subprocess.SubprocessError) as error:
        logging.warning("Slurm does not say which jobs it has: %s", error)
        known = [job.job_id for job in jobs.values() if job.job_id]
    if gone := [name for name in jobs if jobs[name].job_id not in known]:
        logging.warning("Replacing %d jobs that were refused or have ended.", len(gone))
        for name in gone:
            jobs[name].status = Status.failed  # or the cluster would raise as it closes
        with suppress(RuntimeError):  # a further refusal, which the next round takes up
            cluster.sync(cluster.scale_down, gone)
    cluster.scale(workers)


def main() -> None:
    options = parse_arguments()
    keys = Keys.inside(options.keys.resolve())
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with start_cluster(options, keys) as cluster, suppress(KeyboardInterrupt):
        variables = [f"SEQPLAN_TLS_{name.upper()}={file}" for name, file in keys._asdict().items()]
        command = ["env", *variables, "seqplan", "serve", "--scheduler", cluster.scheduler_address]
        print(shlex.join(command), flush=True)
        while True:
            keep_up(cluster, options.workers)
            time.sleep(options.interval)


if __name__ == "__main__":
    main()
