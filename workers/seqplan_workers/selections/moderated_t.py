"""The genes with the largest t statistic, discounted where it is least to be trusted."""

from weakref import WeakKeyDictionary

import numpy as np

from seqplan_workers.arrays import Floats, Indices
from seqplan_workers.numerics.moments import ClassMoments, typical_variance
from seqplan_workers.samples import Samples
from seqplan_workers.selections.base import Selection
from seqplan_workers.selections.expressed import expressed
from seqplan_workers.selections.scores import highest
from seqplan_workers.selections.separating import separating_genes

_ADDED_VARIANCE = 0.2  # of an expressed gene's typical one
_HALVING_READS = 3
_SCORES: WeakKeyDictionary[Samples, Floats] = WeakKeyDictionary()  # shared by panels of all sizes


class ModeratedT(Selection):
    """Take the genes that differ most between the classes, by a t-test that distrusts genes with
    few reads or a tiny variance.

    A fifth of the expressed genes' median variance is added to each gene's, and the t² of a gene
    that averages m reads is multiplied by m / (m + 3). A rare gene can thus still be chosen if it
    differs enough, which a filter would forbid. More than two classes share the genes as under
    `t-test`.
    """

    name = "moderated-t"
    title = "moderated t"
    needs_counts = True

    def choose(self, training: Samples, features: int, markers: Indices | None) -> Indices:
        held = training.held
        moments, reads = held.moments, held.mean_reads
        if training.classes == 2:
            if held not in _SCORES:
                _SCORES[held] = gene_scores(moments, reads)[0]
            return highest(_SCORES[held], features)
        added, trust = _moderation(moments, reads)
        means = moments.means * np.sqrt(trust / (moments.variance + added))
        return separating_genes(means, training.labels, features)


def gene_scores(moments: ClassMoments, reads: Floats) -> Floats:
    """Contrast × gene."""
    added, trust = _moderation(moments, reads)
    return moments.squared_t(added) * trust


def _moderation(moments: ClassMoments, reads: Floats) -> tuple[float, Floats]:
    """Return what is added to each gene's variance, and what its t² is multiplied by."""
    added = _ADDED_VARIANCE * typical_variance(moments.variance[expressed(reads)])
    return added, reads / (reads + _HALVING_READS)
