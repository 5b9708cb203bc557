"""One file of counts, read."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Self

from seqplan_service.datasets.sheets.sheet import Sheet
from seqplan_workers.arrays import Array


@dataclass(frozen=True)
class CountTable:
    """The samples of one file. STAR's three strand columns are three rows, until one is chosen."""

    source: str
    format: str
    counts: Array  # samples × genes
    genes: list[str]
    samples: list[str]  # as written: names, paths of alignments, or the file's own name
    traits: dict[str, list[str]] = field(default_factory=dict)  # what it says of its samples
    notes: list[str] = field(default_factory=list)
    named: bool = True  # False if the samples had to be numbered
    names_donors: bool = False  # whether a repeated name is one donor's, and not a mistake
    sheet: Sheet | None = None  # a sample sheet in the same file

    def without_samples(self, rows: Collection[int], *notes: str) -> Self:
        if not rows:
            return self
        kept = sorted(set(range(len(self.samples))).difference(rows))
        return replace(
            self,
            counts=self.counts[kept],
            samples=[self.samples[row] for row in kept],
            traits={name: [cells[row] for row in kept] for name, cells in self.traits.items()},
            notes=[*self.notes, *notes],
        )
