"""`keep_counts`: which count matrices a job stores."""

import numpy as np

from seqplan_workers.arrays import Array
from seqplan_workers.study import Study

DEFAULT_BYTES = 100 * 10**6
_GROUP_BYTES = 50_000  # the blocks that a group's small files take on a disk


def matrix_bytes(study: Study) -> Array:
    """Return the size of one matrix of each scenario, before compression."""
    with_test = study.evaluation.holdout is not None
    shapes = [scenario.shape for scenario in study.scenarios]
    samples = np.array([sum(shape.training) + with_test * sum(shape.test) for shape in shapes])
    row_bytes = np.array([shape.genes * (4 if shape.counts else 8) for shape in shapes])
    return samples * row_bytes + _GROUP_BYTES


def kept_replicates(study: Study) -> Array:
    """Return, by scenario, how many of the first replicates have their matrix stored."""
    scenarios = len(study.scenarios)
    if study.keep_counts == "all":
        return study.replicates_by_scenario
    if study.keep_counts is not None:
        return np.minimum(study.replicates_by_scenario, study.keep_counts)
    sizes, kept, room = matrix_bytes(study).tolist(), np.zeros(scenarios, int), DEFAULT_BYTES
    # Steps of the golden ratio spread out evenly wherever they stop, and follow no axis's period.
    for scenario in np.argsort(np.arange(scenarios) * 0.6180339887498949 % 1, kind="stable"):
        if sizes[scenario] <= room:
            kept[scenario] = 1
            room -= sizes[scenario]
    return kept
