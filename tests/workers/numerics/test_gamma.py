import numpy as np
import pytest

from seqplan_workers.numerics.bits import mix, offset, sequence_start
from seqplan_workers.numerics.draws import gammas
from seqplan_workers.numerics.gamma import _first_accepted


@pytest.mark.parametrize("shape", [1, 1.3, 6.25, 400, 1e14])
def test_the_squeeze_accepts_only_what_the_exact_test_does(shape):
    genes = np.arange(20_000)
    states = np.uint64(sequence_start(3, 5)) + genes.astype(np.uint64) * np.uint64(offset(1))
    expected = [_first_accepted(float(shape), np.uint64(mix(state))) for state in states]
    assert gammas(3, np.array([5]), genes, shape)[0].tolist() == expected
