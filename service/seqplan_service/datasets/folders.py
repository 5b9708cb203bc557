"""Which files in a counting program's folder hold the counts.

Clients choose before they upload, since alignments may lie beside the counts.
"""

from collections.abc import Sequence
from pathlib import Path

# How salmon, kallisto, RSEM and STAR end their counts' names, in order of preference.
COUNT_ENDINGS = (
    "quant.genes.sf",
    "quant.sf",
    "abundance.tsv",
    ".genes.results",
    "ReadsPerGene.out.tab",
)


def counts_among(files: Sequence[Path]) -> list[Path]:
    """Keep the kind of counts that most samples have, or every file if none is of a known kind."""
    kinds = (
        [file for file in files if file.name.removesuffix(".gz").endswith(ending)]
        for ending in COUNT_ENDINGS
    )
    return max(kinds, key=len) or list(files)
