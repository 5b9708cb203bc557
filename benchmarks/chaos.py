"""Kill and freeze a server's parts at random under a job, and compare its results and advice."""

import argparse
import random
import tempfile
import time
from pathlib import Path

from benchmarks.tables import print_table
from support.chaos import ADVISED, ROLES, Chaos, results_of
from support.servers import Server, run_job


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="8 kills and 1 freeze, not 50 and 4")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    chance = random.Random(options.seed)
    freezes = ["frozen worker"] + ["frozen worker"] * 2 * (not options.quick)
    freezes += ["frozen scheduler"] * (not options.quick)
    blows = chance.choices(ROLES, k=4 if options.quick else 38) + freezes
    in_advice = [*ROLES, "helper"] * (1 if options.quick else 3)
    chance.shuffle(blows)
    chance.shuffle(in_advice)
    data = ADVISED["data"] | {"reads": ["latent", "100K"]}
    spec = ADVISED | {"data": data, "replicates": 500, "keep_counts": 2}

    with tempfile.TemporaryDirectory() as folder:
        chaos = Chaos(lambda: Server(Path(folder), workers=2, bundle_seconds=0.2), options.seed)
        try:
            start = time.monotonic()
            job = chaos.run(spec, blows, in_advice, longest_gap=0.5)
            seconds = time.monotonic() - start
            with chaos.server.client() as api:
                undisturbed = run_job(api, spec | {"replicates": job["replicates"]})
                results = results_of(api, job)
                identical = job["state"] == "succeeded" and results == results_of(api, undisturbed)
        finally:
            chaos.server.stop()
    row = dict(sorted(chaos.blows.items())) | {"longest freeze, s": chaos.longest_freeze}
    row |= {"results": len(results[0]) - 1, "identical": identical, "seconds": seconds}
    print_table("A job under random kill -9 and SIGSTOP, against an undisturbed one", [row])
    if not identical:
        raise SystemExit(f"The results differ. The job ended as {job}.")


if __name__ == "__main__":
    main()
