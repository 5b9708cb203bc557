"""The fitted model beside the pilot, for the report. Each check is [pilot, simulated]."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from seqplan_workers.arrays import Array, Floats, Labels
from seqplan_workers.evaluation import ClassSizes
from seqplan_workers.metrics.sampling_noise import RANGE, likely_range
from seqplan_workers.models.pilot.fitting import PilotFit
from seqplan_workers.models.pilot.held_out import called, held_out_margins, log_cpm
from seqplan_workers.models.pilot.simulation import (
    Donors,
    Libraries,
    SimulatedSamples,
    Tissue,
    World,
    library_spread,
)
from seqplan_workers.models.resample.cohort import Cohort
from seqplan_workers.numerics.keys import derive_key
from seqplan_workers.samples import TransformedSamples

_STUDIES = 16
_TESTED = 40  # of each class
_CORRELATED_GENES = 64
_OVERDISPERSION = 1.5  # a cross-validated error varies about this much more than a binomial count


def fit_checks(fit: PilotFit, counts: Array, cohort: Cohort, key: int) -> dict[str, Array]:
    # One after the other, so that the twin's matrices are freed before the studies are drawn.
    return _beside_twin(fit, counts, cohort, key) | {"check_error": _errors(fit, cohort, key)}


def _beside_twin(fit: PilotFit, counts: Array, cohort: Cohort, key: int) -> dict[str, Array]:
    pilot = counts[np.ix_(cohort.rows, fit.genes.gene_ids)].astype(np.float64)
    middling = World(fit.genes, fit.worlds, 0.5)
    simulated = _simulate(middling, cohort, cohort.sizes, Donors.of(cohort), key, "twin")
    # Evenly through the better-measured half, so that no one pathway sets the picture.
    measured = np.argsort(-fit.genes.levels)[: max(pilot.shape[1] // 2, 2)]
    genes = measured[:: -(-len(measured) // _CORRELATED_GENES)]
    both = [
        _summaries(pilot, cohort.labels, genes),
        _summaries(simulated.values(), simulated.labels, genes),
    ]
    return {f"check_{name}": np.array([each[name] for each in both]) for name in both[0]}


def _summaries(counts: Floats, labels: Labels, genes: Array) -> dict[str, Floats]:
    values = log_cpm(counts)
    residuals = values[:, genes]
    for members in labels == np.unique(labels)[:, None]:
        residuals[members] -= residuals[members].mean(axis=0)
    residuals /= np.maximum(np.linalg.norm(residuals, axis=0), 1e-9)
    return {
        "mean": values.mean(axis=0),
        "variance": values.var(axis=0, ddof=1),
        "zeros": np.mean(counts < 0.5, axis=0),
        "library_sizes": counts.sum(axis=1),
        "correlation": (residuals.T @ residuals)[np.triu_indices(len(genes), 1)],
    }


def _errors(fit: PilotFit, cohort: Cohort, key: int) -> Floats:
    """[estimate, low, high] of the balanced error of ridge on all expressed genes."""
    from scipy.special import betaincinv

    seen = fit.held_out
    worth = seen.samples / _OVERDISPERSION
    wrong = seen.error * worth
    low, high = betaincinv(wrong + 0.5, worth - wrong + 0.5, RANGE)  # Jeffreys' interval
    tested = (_TESTED,) * cohort.classes

    def error_of(study: int) -> float:
        study_key = derive_key(key, "study", study)
        world = World(fit.genes, fit.worlds, (study + 0.5) / _STUDIES)
        training = _simulate(world, cohort, seen.training, Donors.of(cohort), study_key, "training")
        test = _simulate(world, cohort, tested, Donors(), study_key, "test")
        logged = TransformedSamples(log_cpm(training.values()), training)
        margins = held_out_margins(logged, log_cpm(test.values()))
        return float(np.mean(called(margins[0]) != test.labels))

    with ThreadPoolExecutor(2) as threads:  # the job's other workers are waiting for this
        errors = np.array(list(threads.map(error_of, range(_STUDIES))))
    spread = likely_range(errors, "balanced_error", tested)
    return np.array(
        [[seen.error, min(low, seen.error), max(high, seen.error)], [errors.mean(), *spread]]
    )


def _simulate(
    world: World, cohort: Cohort, sizes: ClassSizes, donors: Donors, key: int, part: str
) -> SimulatedSamples:
    tissue = Tissue(world, sizes, donors, derive_key(key, part))
    libraries = Libraries(tissue, cohort.library_sizes.mean(), library_spread(cohort))
    return SimulatedSamples(libraries, sizes)
