"""The normal quantile function, to 16 digits (Wichura 1988, algorithm AS 241)."""

import math

import numpy as np

from seqplan_workers.arrays import Floats
from seqplan_workers.compiled import inlined, kernel
from seqplan_workers.numerics.elementary import log, polynomial
from seqplan_workers.numerics.flags import find_flagged, new_flags
from seqplan_workers.numerics.wide import use_widest_vectors

# fmt: off
_CENTRE_ABOVE = (
    2509.0809287301227, 33430.57558358813, 67265.7709270087, 45921.95393154987,
    13731.69376550946, 1971.5909503065513, 133.14166789178438, 3.3871328727963665,
)
_CENTRE_BELOW = (
    5226.495278852854, 28729.085735721943, 39307.89580009271, 21213.794301586597,
    5394.196021424751, 687.1870074920579, 42.31333070160091, 1.0,
)
_TAIL_ABOVE = (
    0.0007745450142783414, 0.022723844989269184, 0.2417807251774506, 1.2704582524523684,
    3.6478483247632045, 5.769497221460691, 4.630337846156546, 1.4234371107496835,
)
_TAIL_BELOW = (
    1.0507500716444169e-09, 0.0005475938084995345, 0.015198666563616457, 0.14810397642748008,
    0.6897673349851, 1.6763848301838038, 2.053191626637759, 1.0,
)
_FAR_TAIL_ABOVE = (
    2.0103343992922881e-07, 2.7115555687434876e-05, 0.0012426609473880784, 0.026532189526576124,
    0.29656057182850487, 1.7848265399172913, 5.463784911164114, 6.657904643501103,
)
_FAR_TAIL_BELOW = (
    2.0442631033899397e-15, 1.421511758316446e-07, 1.8463183175100548e-05, 0.0007868691311456133,
    0.014875361290850615, 0.1369298809227358, 0.599832206555888, 1.0,
)
# fmt: on
_CENTRE_REACH = 0.425
_BLOCK = 1024


@kernel
def normal_quantiles(uniforms: Floats) -> Floats:
    """Return Φ⁻¹ of a vector. The costly tails are gathered, so that both parts vectorise."""
    use_widest_vectors()
    normals = np.empty(len(uniforms))
    places, tails = np.empty(_BLOCK, np.uint32), np.empty(_BLOCK)
    in_tail = new_flags(_BLOCK)
    for start in range(0, len(uniforms), _BLOCK):
        block, results = uniforms[start : start + _BLOCK], normals[start : start + _BLOCK]
        for i in range(len(block)):
            results[i] = _centre_quantile(block[i])
            in_tail[i] = abs(block[i] - 0.5) > _CENTRE_REACH
        found = find_flagged(in_tail, len(block), places)
        for i in range(found):
            tails[i] = block[places[i]]
        for i in range(found):
            tails[i] = _tail_quantile(tails[i])
        for i in range(found):
            results[places[i]] = tails[i]
    return normals


@inlined
def normal_quantile(u: float) -> float:
    return _tail_quantile(u) if abs(u - 0.5) > _CENTRE_REACH else _centre_quantile(u)


@inlined
def _centre_quantile(u: float) -> float:
    q = u - 0.5
    r = 0.180625 - q * q
    return q * polynomial(r, _CENTRE_ABOVE) / polynomial(r, _CENTRE_BELOW)


@inlined
def _tail_quantile(u: float) -> float:
    r = math.sqrt(-log(min(u, 1.0 - u)))
    if r <= 5.0:
        above, below = polynomial(r - 1.6, _TAIL_ABOVE), polynomial(r - 1.6, _TAIL_BELOW)
    else:
        above, below = polynomial(r - 5.0, _FAR_TAIL_ABOVE), polynomial(r - 5.0, _FAR_TAIL_BELOW)
    return math.copysign(above / below, u - 0.5)
