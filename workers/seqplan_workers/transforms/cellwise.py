"""The last step of log-CPM and the VST: a formula of each count and two numbers per sample."""

import math

import numpy as np

from seqplan_workers.arrays import Floats
from seqplan_workers.compiled import inlined, kernel
from seqplan_workers.numerics.elementary import log
from seqplan_workers.numerics.wide import use_widest_vectors

_LOG2_E = 1 / math.log(2)


def shifted_log(counts: Floats, scales: Floats, shifts: Floats) -> Floats:
    """Return log₂(y + shift), where y = count × scale."""
    return _in_either_order(counts, scales, shifts, False)


def generalised_log(counts: Floats, scales: Floats, shifts: Floats) -> Floats:
    """Return log₂((√y + √(y + shift))²), where y = count × scale."""
    return _in_either_order(counts, scales, shifts, True)


def _in_either_order(counts: Floats, scales: Floats, shifts: Floats, generalised: bool) -> Floats:
    transposed = counts.strides[0] < counts.strides[1]
    cells = np.require(counts.T if transposed else counts, np.float64, ["C", "W"])
    values = np.empty(cells.shape)
    _fill(values, cells, scales, shifts, transposed, generalised)
    return values.T if transposed else values


@kernel
def _fill(
    out: Floats, cells: Floats, scales: Floats, shifts: Floats, transposed: bool, generalised: bool
) -> None:
    use_widest_vectors()
    for line in range(len(cells)):
        counts, values = cells[line], out[line]
        if transposed:
            for i in range(len(counts)):
                values[i] = _value(counts[i] * scales[i], shifts[i], generalised)
        else:
            scale, shift = scales[line], shifts[line]
            for i in range(len(counts)):
                values[i] = _value(counts[i] * scale, shift, generalised)


@inlined
def _value(y: float, shift: float, generalised: bool) -> float:
    argument = 2 * (y + math.sqrt(y * (y + shift))) + shift if generalised else y + shift
    return log(argument) * _LOG2_E
