"""The spec that `plan` runs on a pilot unless it is told otherwise."""

import math
from typing import Any

import numpy as np

from seqplan_service.datasets.spec_fields import cohort_fields
from seqplan_workers.dataset import DatasetFacts
from seqplan_workers.models.default_pipelines import within
from seqplan_workers.models.pilot.model import Pilot
from seqplan_workers.models.pilot.simulation import Donors, library_spread
from seqplan_workers.models.resample.cohort import cohort_of
from seqplan_workers.quantities import format_reads

_SIZES = (12, 20, 30, 40, 60, 80, 120, 160, 240, 320, 500, 700, 1000, 1500, 2000, 3000)
_MOST_SIZES = 10
_USUAL_LARGEST = 320
_FURTHEST_REACH = 16  # times the pilot's size: beyond it the forecast is mostly prior
_DEPTHS = [digit * 10**power for power in range(2, 9) for digit in (1, 3)][:-1]  # up to 100M
_DETECTED_GENES = 15_000  # however many a table lists, about this many have reads
_COUNTS_TO_SIMULATE = 6e9
_FEWEST_REPLICATES, _MOST_REPLICATES = 100, 400


def plan_spec(
    dataset_id: str,
    facts: DatasetFacts,
    group: str | None = None,
    batch: str | None = None,
    min_reads: float | str | None = None,
) -> dict[str, Any]:
    """Lay a grid of sizes and depths around the pilot, with as many replicates as stay quick."""
    cohort = cohort_of(facts, group, batch, min_reads)
    sizes = _sizes(len(cohort.rows), Donors.of(cohort).per_class)
    depths = _depths(cohort.library_sizes.mean())
    test_samples = Pilot.defaults["evaluation"]["test_samples"]
    counts = (sizes[-1] + test_samples) * len(depths) * min(facts.genes, _DETECTED_GENES)
    replicates = round(_COUNTS_TO_SIMULATE / counts / 50) * 50
    return {
        "name": f"Planning a study of {facts.classes[1]} against {facts.classes[0]}"[:200],
        "seed": 1,
        "replicates": min(max(replicates, _FEWEST_REPLICATES), _MOST_REPLICATES),
        "data": {
            "model": Pilot.name,
            **cohort_fields(dataset_id, facts, group, batch, min_reads),
            "samples": sizes,
            "reads": [format_reads(depth) for depth in depths],
            "library_spread": library_spread(cohort),
        },
        "analysis": within(Pilot.defaults["analysis"], facts.genes),
        "evaluation": {"test_samples": test_samples},
        "metrics": list(Pilot.defaults["metrics"]),
    }


def _sizes(pilot: int, donor_samples: int) -> list[int]:
    """Round sizes up to twice a large pilot, in whole donors, with six or more for each class."""
    largest = max(min(_USUAL_LARGEST, _FURTHEST_REACH * pilot), 2 * pilot, 120 * donor_samples)
    sizes = [size for size in _SIZES if size <= largest]
    kept = np.linspace(0, len(sizes) - 1, min(len(sizes), _MOST_SIZES)).round().astype(int)
    step = 2 * donor_samples
    return sorted({max(math.ceil(sizes[place] / step), 6) * step for place in kept})


def _depths(pilot: float) -> list[int]:
    """Five steps of about threefold, around the pilot's depth."""
    nearest = int(np.argmin(np.abs(np.log(np.array(_DEPTHS) / max(pilot, 1)))))
    first = min(max(nearest - 2, 0), len(_DEPTHS) - 5)
    return _DEPTHS[first : first + 5]
