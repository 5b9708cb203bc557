import numpy as np
import pytest

from seqplan_workers.models.gaussian_poisson.shortlist import contenders, promising


@pytest.mark.parametrize("genes", [41, 300, 5000])
@pytest.mark.parametrize("unknown", [0, 0.01, 1])
@pytest.mark.parametrize("steps", [4, 2**20])
def test_contenders_are_the_genes_that_the_probes_do_not_rule_out(genes, unknown, steps):
    rng = np.random.default_rng(genes)
    scores = rng.integers(steps, size=genes) / steps
    bounds = (scores + rng.integers(steps, size=genes) / steps / 4).astype(np.float32)
    bounds[rng.random(genes) < unknown] = np.nan
    probes = promising(bounds, 10)
    assert len(probes) >= 10
    np.testing.assert_array_equal(probes, np.unique(probes))
    assert not (np.delete(bounds, probes) >= np.fmin.reduce(bounds[probes])).any()
    most = bounds.astype(float)
    most[probes] = scores[probes]
    expected = np.flatnonzero(~(most < np.sort(scores[probes])[-10]))
    np.testing.assert_array_equal(contenders(bounds, probes, scores[probes], 10), expected)
