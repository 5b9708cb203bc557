"""Run replicates on request, for `since.py`. It may import only what earlier commits have too."""

import hashlib
import sys
import time

import yaml

from seqplan_service.presets import presets
from seqplan_workers.engine.bundle import Bundle, run_bundle
from seqplan_workers.spec.expand import expand


def main() -> None:
    grid = yaml.safe_load(presets()["ghaffari-2013"].text)
    alone = grid | {"data": {"model": "gaussian-poisson", "samples": 180, "reads": "25M"}}
    studies = {"ghaffari-2013": expand(grid), "180 samples, 25M reads": expand(alone)}
    for request in sys.stdin:
        name, first, end = request.split("\t")
        study = studies[name]
        bundle = Bundle.of(study, range(len(study.scenarios)), range(int(first), int(end)))
        start = time.process_time()
        outcomes = run_bundle(bundle)
        seconds = time.process_time() - start
        results = (outcomes.values, outcomes.status, outcomes.chosen, outcomes.recovered)
        digest = hashlib.sha256(b"".join(array.tobytes() for array in results))
        print(seconds, digest.hexdigest(), flush=True)


if __name__ == "__main__":
    main()
