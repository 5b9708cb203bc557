"""Making the worlds learn as real cohorts do.

The pilot's genes say where the classes differ, but left alone they promise too much: they know
nothing of a lucky pilot, nor of why real curves stall. So each candidate is tried with its effects
scaled, which sets how fast a classifier learns, and with each κ, which sets where it stalls. The
candidates differ in how far their effects are concentrated, which sets what a panel loses. For each
curve that real cohorts make likely, the nearest of all these becomes a world. The curve is that of
two classes which are one unit apart on an axis.
"""

from dataclasses import replace

import numpy as np

from seqplan_workers.arrays import Floats
from seqplan_workers.models.pilot.fitted import Genes, Worlds
from seqplan_workers.models.pilot.real_curves import height
from seqplan_workers.models.pilot.trials import Trials

# The length of the effects, in the genes' SDs, at which a candidate is tried, and those between.
_TRIED_LENGTHS = np.geomspace(0.5, 48, 9)
_LENGTHS = np.geomspace(0.5, 48, 65)
_KAPPAS = np.append(0, np.geomspace(0.08, 3, 40))
_MOST_TRIED_AXES = 3  # the others are like them
_TOLERANCES = np.array([0.02, 0.03, 0.04])  # of the three heights
_LOG_SCALE_TOLERANCE = 1.0  # among worlds that fit, those nearer the pilot's own effects win


def anchor(
    candidates: Worlds, genes: Genes, trials: Trials, curves: Floats, sizes: tuple[float, float]
) -> Worlds:
    """Return a world for each curve. `sizes` are those of the small and the large study."""
    from scipy.interpolate import PchipInterpolator
    from scipy.spatial import KDTree

    small, large = sizes
    count = len(candidates.world_keys)
    errors, lengths = np.zeros((count, len(_TRIED_LENGTHS), len(_KAPPAS), 3)), np.empty(count)
    for candidate in range(count):
        axes = candidates.axes(candidate, genes)
        axes = axes[:: -(-len(axes) // _MOST_TRIED_AXES)]
        lengths[candidate] = max(np.sqrt(np.sum(axes**2 / genes.variances) / len(axes)), 1e-9)
        for axis in axes:
            effects = np.outer(_TRIED_LENGTHS / lengths[candidate], axis)
            found = (
                trials.errors(effects, _KAPPAS, large, pairs=1),
                trials.errors(effects, _KAPPAS, large, pairs=2, panel=True),
                trials.errors(effects, _KAPPAS, small, pairs=3),
            )
            errors[candidate] += np.stack(found, axis=-1) / len(axes)
    heights = PchipInterpolator(np.log(_TRIED_LENGTHS), height(errors), axis=1)(np.log(_LENGTHS))
    scales = _LENGTHS / lengths[:, None]
    strains = np.repeat(np.log(scales) / _LOG_SCALE_TOLERANCE, len(_KAPPAS))
    tried = np.column_stack([heights.reshape(-1, 3) / _TOLERANCES, strains])
    wanted = np.column_stack([curves / _TOLERANCES, np.zeros(len(curves))])
    nearest = KDTree(tried, balanced_tree=False).query(wanted)[1]
    rows, places, kappas = np.unravel_index(nearest, heights.shape[:3])
    return replace(candidates.take(rows), scales=scales[rows, places], kappas=_KAPPAS[kappas])
