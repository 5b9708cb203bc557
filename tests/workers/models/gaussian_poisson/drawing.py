"""Short ways to a drawn replicate."""

from seqplan_workers.evaluation import Evaluation
from seqplan_workers.models.base import Inputs, Replicate
from seqplan_workers.models.gaussian_poisson.model import GaussianPoisson

SMALL = {"genes": 60, "global_markers": 7, "subclass_markers": 6, "high_variance_genes": 20}


def draws(models, key=1, **evaluation):
    """Return the models' draws, in the models' order."""
    tests = Evaluation(**(evaluation or {"test_samples": 50}))
    drawn = dict(GaussianPoisson.draw(models, tests, Replicate(key, 0.5), Inputs()))
    return [drawn[position] for position in range(len(models))]


def draw(key=1, **settings):
    return draws([GaussianPoisson(**settings)], key)[0]
