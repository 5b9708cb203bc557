"""A lab's fixed list of genes."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from pydantic import Field, field_validator

from seqplan_workers.arrays import Indices
from seqplan_workers.errors import FitError
from seqplan_workers.gene_names import find_genes
from seqplan_workers.samples import Samples
from seqplan_workers.selections.base import Selection
from seqplan_workers.wording import first_few

_MOST_GENES = 2000


class GeneList(Selection):
    """Take the genes that you name, such as a published signature.

    The list must not have been chosen by looking at these samples, or the error will be too low.
    """

    name = "list"
    title = "a fixed list"
    verbatim = frozenset({"genes"})

    genes: tuple[str, ...] = Field()
    """The genes, named as in the counts. Letter case and Ensembl versions need not match."""

    _columns: tuple[int, ...] = ()

    @field_validator("genes", mode="before")
    @classmethod
    def _distinct_names(cls, written: Any) -> tuple[str, ...]:
        genes = written if isinstance(written, list | tuple) else [written]
        if not all(type(gene) in (str, int) and str(gene).strip() for gene in genes):
            raise ValueError("must be a list of gene names")
        names = tuple(dict.fromkeys(str(gene).strip() for gene in genes))  # Entrez ids are numbers
        if not 1 <= len(names) <= _MOST_GENES:
            raise ValueError(f"must name from 1 to {_MOST_GENES:,} genes")
        return names

    def flat(self, only_given: bool) -> dict[str, Any]:
        return {"genes": first_few(self.genes, 3)}

    def places_in(self, gene_names: Sequence[str]) -> Indices:
        return find_genes(self.genes, gene_names, "analysis.selection.genes")

    def reading(self, columns: Indices) -> Self:
        """Return this list for samples that have its genes in these columns."""
        bound = self.model_copy()
        bound._columns = tuple(sorted(columns.tolist()))
        return bound

    def choose(self, training: Samples, features: int, markers: Indices | None) -> Indices:
        if not self._columns:
            raise FitError("no listed gene has enough reads to be used")
        return np.array(self._columns)
