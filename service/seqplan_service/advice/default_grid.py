"""The spec that `plan` runs on a pilot unless it is told otherwise."""

import math
from typing import Any

import numpy as np

from seqplan_service.datasets.labels import comparison_name
from seqplan_service.datasets.spec_fields import cohort_fields
from seqplan_workers.dataset import DatasetFacts
from seqplan_workers.models.default_pipelines import within
from seqplan_workers.models.pilot.model import Pilot
from seqplan_workers.models.pilot.simulation import Donors, library_spread
from seqplan_workers.models.resample.cohort import cohort_of
from seqplan_workers.quantities import format_reads

_PER_CLASS = (6, 10, 15, 20, 30, 40, 60, 80, 120, 160, 250, 350, 500, 750, 1000, 1500)
_USUAL_LARGEST = 160  # for each class
_MOST_FOR_MANY = 1000  # samples: with many classes, sizes for each stop short of the usual
_MOST_SAMPLES = 3000
_FURTHEST_REACH = 16  # times the pilot's size: beyond it the forecast is mostly prior
_DEPTHS = [digit * 10**power for power in range(2, 9) for digit in (1, 3)][:-1]  # up to 100M
_DETECTED_GENES = 15_000  # however many a table lists, about this many have reads
_COUNTS_TO_SIMULATE = 1.6e9
_METRICS_FOR_MANY = ("balanced_error", "auc", "worst_sensitivity")
_FEWEST_REPLICATES, _MOST_REPLICATES = 40, 200


def plan_spec(
    dataset_id: str,
    facts: DatasetFacts,
    group: str | None = None,
    batch: str | None = None,
    min_reads: float | str | None = None,
) -> dict[str, Any]:
    """Lay a grid of sizes and depths around the pilot, with as many replicates as stay quick."""
    cohort = cohort_of(facts, group, batch, min_reads)
    classes = len(facts.classes)
    sizes = _sizes(len(cohort.rows), Donors.of(cohort).per_class, classes)
    depths = _depths(cohort.library_sizes.mean())
    test_samples = classes * Pilot.defaults["evaluation"]["test_samples"] // 2
    counts = (sizes[-1] + test_samples) * len(depths) * min(facts.genes, _DETECTED_GENES)
    most = _MOST_REPLICATES * 2 / classes  # with few genes, the fits set the pace
    replicates = min(_COUNTS_TO_SIMULATE / counts, most)
    return {
        "name": f"Planning a study of {comparison_name(facts.classes)}"[:200],
        "seed": 1,
        "replicates": max(10 * round(replicates / 10), _FEWEST_REPLICATES),
        "data": {
            "model": Pilot.name,
            **cohort_fields(dataset_id, facts, group, batch, min_reads),
            "samples": sizes,
            "reads": [format_reads(depth) for depth in depths],
            "library_spread": library_spread(cohort),
        },
        "analysis": within(Pilot.defaults["analysis"], facts.genes),
        "evaluation": {"test_samples": test_samples},
        "metrics": list(Pilot.defaults["metrics"] if classes == 2 else _METRICS_FOR_MANY),
    }


def _sizes(pilot: int, donor_samples: int, classes: int) -> list[int]:
    """Round sizes up to twice a large pilot, in whole donors, with six or more for each class."""
    usual = min(_USUAL_LARGEST * classes, _MOST_FOR_MANY, _FURTHEST_REACH * pilot)
    largest = min(max(usual, 2 * pilot, 60 * classes * donor_samples), _MOST_SAMPLES)
    sizes = [size for size in _PER_CLASS if size * classes <= largest]
    # A learning curve is smooth enough to be read between sizes that about double.
    doubling = np.geomspace(sizes[0], sizes[-1], 1 + math.ceil(math.log2(sizes[-1] / sizes[0])))
    kept = np.abs(np.log(sizes / doubling[:, None])).argmin(axis=1)
    donors = {max(math.ceil(sizes[place] / donor_samples), 6) for place in kept}
    return [count * donor_samples * classes for count in sorted(donors)]


def _depths(pilot: float) -> list[int]:
    """Five steps of about threefold, around the pilot's depth."""
    nearest = int(np.argmin(np.abs(np.log(np.array(_DEPTHS) / max(pilot, 1)))))
    first = min(max(nearest - 2, 0), len(_DEPTHS) - 5)
    return _DEPTHS[first : first + 5]
