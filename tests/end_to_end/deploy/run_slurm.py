"""Run the Slurm example against an `sbatch` that runs its jobs here, and print a job's summary.

Run inside the `rehearse` namespaces, which have no network but loopback.
"""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

from seqplan import local_server
from seqplan_service.cluster.keys import generate
from support.servers import TINY, connect, eventually, run_job

# It refuses the first job, takes the second but never starts it, and runs the rest.
SLURM = {
    "sbatch": """
        echo >>/srv/tries; id=$(wc -l </srv/tries)
        [ $id = 1 ] && exit 1
        [ $id = 2 ] || {
            echo $id >>/srv/queue; cp "$1" /srv/job.sh; bash /srv/job.sh >/srv/log 2>&1 &
        }
        echo Submitted batch job $id
    """,
    "squeue": "touch /srv/queue; cat /srv/queue",
    "scancel": 'touch "/srv/cancelled-$1"',
}


def main(example):
    for name, script in SLURM.items():
        Path("/srv", name).write_text(f"#!/bin/sh\n{script}\n")
        Path("/srv", name).chmod(0o755)
    os.environ |= {"PATH": f"/srv:{os.environ['PATH']}", "SEQPLAN_DATA_DIR": "/srv/data"}
    generate(Path("/srv/keys"))

    options = ["--workers", "1", "--queue", "short", "--interval", "0.5"]
    command = [sys.executable, example, "/srv/keys", *options]
    cluster = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
    subprocess.Popen(shlex.split(cluster.stdout.readline()), stdout=sys.stderr)
    address = eventually(local_server.find)
    with connect(address.url, address.token) as api:
        summary = api.get(f"/v1/jobs/{run_job(api, TINY)['id']}/summary").json()

    job_script = Path("/srv/job.sh").read_text()
    assert "#SBATCH -p short" in job_script
    assert " tls://" in job_script
    cluster.terminate()
    assert cluster.wait(60) == 0
    assert Path("/srv/cancelled-3").exists()
    assert Path("/srv/queue").read_text().split() == ["3"]
    print(json.dumps(summary))


if __name__ == "__main__":
    main(sys.argv[1])
