"""Kill the API, the scheduler and the workers at random under a job, and compare its results."""

import argparse
import random
import tempfile
import time
from pathlib import Path

from benchmarks.tables import print_table
from support.chaos import ROLES, Chaos, replicate_rows
from support.servers import TINY, Server, run_job


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="6 kills instead of 50")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    roles = random.Random(options.seed).choices(ROLES, k=6 if options.quick else 50)
    data = TINY["data"] | {"reads": ["latent", "100K"], "correlation": [0.4, 0.8]}
    spec = TINY | {"data": data, "replicates": 500, "keep_counts": 2}

    with tempfile.TemporaryDirectory() as folder:
        chaos = Chaos(lambda: Server(Path(folder), workers=2, bundle_seconds=0.2), options.seed)
        try:
            start = time.monotonic()
            job = chaos.run(spec, roles, longest_gap=0.5)
            seconds = time.monotonic() - start
            with chaos.server.client() as api:
                undisturbed = run_job(api, spec | {"replicates": job["replicates"]})
                rows = replicate_rows(api, job)
                identical = job["state"] == "succeeded" and rows == replicate_rows(api, undisturbed)
        finally:
            chaos.server.stop()
    kills = {f"{role} kills": chaos.kills[role] for role in ROLES}
    row = kills | {"results": len(rows) - 1, "identical": identical, "seconds": seconds}
    print_table("A job under random kill -9, against an undisturbed one", [row])
    if not identical:
        raise SystemExit(f"The results differ. The job ended as {job}.")


if __name__ == "__main__":
    main()
