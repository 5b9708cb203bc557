"""The fitted model beside the pilot, for the report. Each check is [pilot, simulated]."""

from dataclasses import replace

import numpy as np

from seqplan_workers.arrays import Array, Floats, Labels
from seqplan_workers.evaluation import ClassSizes
from seqplan_workers.metrics.sampling_noise import RANGE, likely_range
from seqplan_workers.models.pilot.anchor import Validation, reference_error
from seqplan_workers.models.pilot.fitting import PilotFit
from seqplan_workers.models.pilot.simulation import (
    Donors,
    Libraries,
    SimulatedSamples,
    Tissue,
    World,
    library_spread,
)
from seqplan_workers.models.resample.cohort import Cohort
from seqplan_workers.numerics.keys import derive_key, generator
from seqplan_workers.transforms.log_cpm import LogCpm

_STUDIES = 16
_TEST = (40, 40)
_CORRELATED_GENES = 64


def fit_checks(fit: PilotFit, counts: Array, cohort: Cohort, key: int) -> dict[str, Array]:
    pilot = counts[np.ix_(cohort.rows, fit.genes.gene_ids)].astype(np.float64)
    simulated = _simulate(fit, cohort, cohort.sizes, Donors.of(cohort), key, "twin")
    # Evenly through the better-measured half, so that no one pathway sets the picture.
    measured = np.argsort(-fit.genes.levels)[: max(pilot.shape[1] // 2, 2)]
    genes = measured[:: -(-len(measured) // _CORRELATED_GENES)]
    both = [
        _summaries(pilot, cohort.labels, genes),
        _summaries(simulated.values(), simulated.labels, genes),
    ]
    checks = {f"check_{name}": np.array([each[name] for each in both]) for name in both[0]}
    return checks | {"check_error": _errors(fit, pilot, cohort, key)}


def _summaries(counts: Floats, labels: Labels, genes: Array) -> dict[str, Floats]:
    values = _log_cpm(counts)
    residuals = values[:, genes]
    for members in labels, ~labels:
        residuals[members] -= residuals[members].mean(axis=0)
    residuals /= np.maximum(np.linalg.norm(residuals, axis=0), 1e-9)
    return {
        "mean": values.mean(axis=0),
        "variance": values.var(axis=0, ddof=1),
        "zeros": np.mean(counts < 0.5, axis=0),
        "library_sizes": counts.sum(axis=1),
        "correlation": (residuals.T @ residuals)[np.triu_indices(len(genes), 1)],
    }


def _errors(fit: PilotFit, pilot: Floats, cohort: Cohort, key: int) -> Floats:
    """[estimate, low, high] of the reference classifier's balanced error, on log-CPM."""
    from scipy.special import betaincinv

    if not cohort.separable:
        cohort = replace(cohort, batches=None)
    seen = Validation.of(_log_cpm(pilot), cohort, generator(derive_key(key, "splits")))
    wrong = seen.error * seen.worth
    low, high = betaincinv(wrong + 0.5, seen.worth - wrong + 0.5, RANGE)  # Jeffreys' interval
    errors = np.empty(_STUDIES)
    for study in range(_STUDIES):
        study_key = derive_key(key, "study", study)
        training = _simulate(fit, cohort, seen.training, Donors.of(cohort), study_key, "training")
        test = _simulate(fit, cohort, _TEST, Donors(), study_key, "test")
        errors[study] = reference_error(
            _log_cpm(training.values()), training.labels, _log_cpm(test.values()), test.labels
        )
    spread = likely_range(errors, "balanced_error", _TEST)
    return np.array(
        [[seen.error, min(low, seen.error), max(high, seen.error)], [errors.mean(), *spread]]
    )


def _simulate(
    fit: PilotFit, cohort: Cohort, sizes: ClassSizes, donors: Donors, key: int, part: str
) -> SimulatedSamples:
    tissue = Tissue(World(fit.genes, fit.worlds, key), sizes, donors, derive_key(key, part))
    libraries = Libraries(tissue, cohort.library_sizes.mean(), library_spread(cohort))
    return SimulatedSamples(libraries, sizes)


def _log_cpm(counts: Floats) -> Floats:
    # One read in an empty library keeps its row, which the transform would otherwise refuse.
    return LogCpm().fit_sequenced(counts, np.maximum(counts.sum(axis=1), 1)).training
