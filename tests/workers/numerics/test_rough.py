"""The stated errors of the stand-ins, on which the bounds on |t| rest."""

import numba
import numpy as np
from scipy import special

from seqplan_workers.numerics import rough
from seqplan_workers.numerics.rough import crude_normal, rough_exp, rough_halvings


@numba.njit(error_model="numpy")
def stand_ins(leading_bits):
    results = np.empty((2, len(leading_bits)))
    for i, bits in enumerate(leading_bits):
        h = rough_halvings(bits)
        results[0, i], results[1, i] = h, crude_normal(h)
    return results


def test_stand_ins_for_a_uniform_stay_within_their_errors():
    lower = np.concatenate([np.arange(100_000), np.geomspace(1e5, 2**31 - 1, 900_000)]).astype(int)
    bits = np.concatenate([lower, 2**32 - 1 - lower])
    halvings, crude = stand_ins(bits.astype(np.uint32).view(np.int32))
    known = ~np.isnan(halvings)
    assert np.isnan(crude[~known]).all()
    assert (~known).sum() < 3000
    for u in (bits[known] / 2**32, (bits[known] + 1) / 2**32):
        exact = special.ndtri(u)
        assert np.abs(exact).max() < rough.NORMAL_REACH
        assert np.abs(crude[known] - exact).max() < 0.98 * rough.CRUDE_NORMAL_ERROR
        assert (rough.uniforms_at(halvings[known] - 0.9 * rough.HALVINGS_ERROR) < u).all()
        assert (rough.uniforms_at(halvings[known] + 0.9 * rough.HALVINGS_ERROR) > u).all()


def test_rough_exp_stays_within_its_error():
    x = np.linspace(-60, 60, 1_000_001, dtype=np.float32)
    values = numba.vectorize(lambda value: rough_exp(value))(x)
    assert np.abs(values / np.exp(x.astype(float)) - 1).max() < rough.EXP_ERROR
    assert np.isnan(rough_exp(np.float32(np.nan)))
