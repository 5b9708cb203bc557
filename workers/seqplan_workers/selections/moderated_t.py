"""The genes with the largest t statistic, discounted where it is least to be trusted."""

from seqplan_workers.arrays import Floats, Indices
from seqplan_workers.numerics.moments import ClassMoments, typical_variance
from seqplan_workers.samples import Samples
from seqplan_workers.selections.base import Selection
from seqplan_workers.selections.expressed import expressed
from seqplan_workers.selections.scores import highest_in_turn

_ADDED_VARIANCE = 0.2  # of an expressed gene's typical one
_HALVING_READS = 3


class ModeratedT(Selection):
    """Take the genes that differ most between the classes, by a t-test that distrusts genes with
    few reads or a tiny variance.

    A fifth of the expressed genes' median variance is added to each gene's, and the t² of a gene
    that averages m reads is multiplied by m / (m + 3). A rare gene can thus still be chosen if it
    differs enough, which a filter would forbid.
    """

    name = "moderated-t"
    title = "moderated t"
    needs_counts = True

    def choose(self, training: Samples, features: int, markers: Indices | None) -> Indices:
        held = training.held
        return highest_in_turn(gene_scores(held.moments, held.mean_reads), features)


def gene_scores(moments: ClassMoments, reads: Floats) -> Floats:
    """Contrast × gene."""
    added = _ADDED_VARIANCE * typical_variance(moments.variance[expressed(reads)])
    return moments.squared_t(added) * reads / (reads + _HALVING_READS)
