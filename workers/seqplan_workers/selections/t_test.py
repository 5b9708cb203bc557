"""The genes with the largest two-sample t statistic."""

from seqplan_workers.arrays import Indices
from seqplan_workers.samples import Samples
from seqplan_workers.selections.base import Selection
from seqplan_workers.selections.scores import highest, squared_correlations, standard_means
from seqplan_workers.selections.separating import separating_genes


class TTest(Selection):
    """Take the genes that differ most between the classes, up or down, by Student's t-test.

    The variance is pooled. A constant gene counts as t = 0. With more than two classes, genes are
    chosen by F, weighted towards the pairs of classes that earlier genes tell apart least.
    """

    name = "t-test"
    title = "t-test"

    def choose(self, training: Samples, features: int, markers: Indices | None) -> Indices:
        if training.classes > 2:
            return separating_genes(standard_means(training), training.labels, features)
        shortlist = training.shortlist_by_t(features)
        if shortlist is not None and len(shortlist) <= features:
            return shortlist
        best = highest(squared_correlations(training, shortlist), features)
        return best if shortlist is None else shortlist[best]
