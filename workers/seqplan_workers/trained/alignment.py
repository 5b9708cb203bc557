"""Finding a model's genes in a new table, and standing in for the few that may be missing."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from seqplan_workers.arrays import Array, Floats
from seqplan_workers.errors import Problem, SpecError
from seqplan_workers.gene_names import gene_matches
from seqplan_workers.trained.model_file import ModelFile
from seqplan_workers.wording import first_few

VITAL_GENES = 100  # the most influential, so all of any usual panel
MOST_MISSING_SHARE = 0.05  # of the influence, and of the reads


class Alignment:
    """It raises SpecError if genes that matter are missing. Genes that the model lacks are ignored,
    so a sample's library is the same in any table that has the model's genes."""

    def __init__(self, model: ModelFile, names: Sequence[str]) -> None:
        known = model.normalisation.genes
        self._columns = _columns(known, names)
        self._absent = self._columns < 0
        self._shares = np.array(model.normalisation.shares)
        place_of = {gene: place for place, gene in enumerate(known)}
        self.chosen = np.array([place_of[gene] for gene in model.genes])
        lacking = self._absent[self.chosen]
        self.missing = int(self._absent.sum())
        self.missing_chosen = int(lacking.sum())
        self.missing_influence = float(np.array(model.influence) @ lacking)
        self.missing_reads = float(self._shares @ self._absent / self._shares.sum())
        self.ignored = len(names) - len(known) + self.missing
        if fault := self._fault(model, lacking):
            naming = (
                f"The model names its genes as in {', '.join(model.genes[:2])}, and the counts as "
                f"in {', '.join(name[:40] for name in names[:2])}."
            )
            way_out = "Give the whole table, unfiltered and counted with the same annotation."
            raise SpecError(Problem("counts", f"{fault} {way_out} {naming}"))

    def counts(self, table: Array) -> Floats:
        """Take samples × the table's genes, and return samples × the normalisation's genes."""
        counts = table.take(self._columns, axis=1).astype(np.float64, order="C")
        if self.missing:
            counts[:, self._absent] = 0
            libraries = counts.sum(axis=1) / self._shares[~self._absent].sum()
            counts[:, self._absent] = np.outer(libraries, self._shares[self._absent])
        return counts

    def _fault(self, model: ModelFile, lacking: Array) -> str | None:
        named = first_few((model.genes[place] for place in np.flatnonzero(lacking)), 8)
        if lacking[:VITAL_GENES].any() or self.missing_influence > MOST_MISSING_SHARE:
            return (
                f"genes that matter are missing: {self.missing_chosen:,} of the {len(lacking):,} "
                f"that the model uses, with {self.missing_influence:.1%} of the influence on its "
                f"answers ({named})."
            )
        if self.missing_reads > MOST_MISSING_SHARE:
            return (
                f"genes that matter are missing: {self.missing:,} of the {len(self._columns):,} "
                f"that make up a library, with {self.missing_reads:.0%} of the reads in training, "
                "so the counts cannot be normalised as they were then."
            )
        return None


def _columns(known: list[str], names: Sequence[str]) -> Array:
    """Each known gene's column, or -1 where there is none, or it is unclear which."""
    found = {gene: at[0] for gene, at in gene_matches(known, names).items() if len(at) == 1}
    askers = Counter(found.values())
    clear = {gene: at for gene, at in found.items() if askers[at] == 1 or names[at] == gene}
    return np.array([clear.get(gene, -1) for gene in known])
