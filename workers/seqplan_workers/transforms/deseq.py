"""What the VST and rlog share: DESeq2's size factors and dispersion trend."""

from abc import abstractmethod

from seqplan_workers.arrays import Floats
from seqplan_workers.errors import FitError
from seqplan_workers.transforms.base import FrozenTransform
from seqplan_workers.transforms.counts import CountTransform, by_gene, genes_with_reads
from seqplan_workers.transforms.dispersion import gene_dispersions
from seqplan_workers.transforms.size_factors import SizeFactors, SizeFactorType
from seqplan_workers.transforms.trend import TrendType, fit_trend


class DeseqTransform(CountTransform):
    """The settings of a transform that rests on DESeq2's model."""

    citation = (
        "Love MI, Huber W, Anders S (2014). Moderated estimation of fold change and dispersion "
        "for RNA-seq data with DESeq2. Genome Biology 15:550."
    )

    size_factors: SizeFactorType = "ratio"
    """How depth is measured: `ratio` from the genes that no training sample lacks, `poscounts`
    from all genes. If every gene has a zero, `poscounts` is used."""
    trend: TrendType = "parametric"
    """How dispersion depends on a gene's mean count: `parametric` is a + b / mean, and `mean` is
    one value for all genes. If the parametric trend does not fit, `mean` is used."""


class FrozenDeseq(FrozenTransform):
    """The model fitted to the training samples. Arrays by gene cover the `expressed` genes."""

    def __init__(self, settings: DeseqTransform, counts: Floats, totals: Floats) -> None:
        if len(counts) < 2:
            raise FitError("dispersions need at least two training samples with reads")
        self.with_reads = genes_with_reads(counts)
        self.sizes = SizeFactors(counts, totals, self.with_reads, settings.size_factors)
        gene_counts = by_gene(counts, self.with_reads)
        self.base_means, self.dispersions = gene_dispersions(gene_counts, self.sizes.training)
        self.trend, fallbacks = fit_trend(self.base_means, self.dispersions, settings.trend)
        self.record(*self.sizes.fallbacks, *fallbacks)
        self.training = self.fit_training(counts, gene_counts)

    @abstractmethod
    def fit_training(self, counts: Floats, gene_counts: Floats) -> Floats:
        """Finish the fit and transform `counts`, which `gene_counts` holds as genes × samples."""

    def sizes_of(self, counts: Floats) -> Floats:
        sizes, fallbacks = self.sizes.of(counts)
        self.record(*fallbacks)
        return sizes
