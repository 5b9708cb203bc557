"""Firehose's and CLC's tables: one line of the header names samples, and one their measures."""

from seqplan_service.datasets.formats.quantifiers import names_counts
from seqplan_service.datasets.table.layout import Layout, Preview
from seqplan_service.datasets.vocabulary import plain

FORMAT = "table with several measures of each sample"


def layout(preview: Preview) -> Layout | None:
    above, width = preview.head.above, len(preview.names)
    if len(above) < 2:
        return None
    upper, lower = (line.cells + [""] * (width - len(line.cells)) for line in above[-2:])
    for samples, measures in ((upper, lower), (lower, upper)):
        counts = _count_columns(list(map(plain, measures[:width])))
        if 2 <= len(counts) <= width / 2:
            # A spreadsheet writes a sample's name above the first of its columns only.
            for index in range(1, width):
                samples[index] = samples[index] or samples[index - 1]
            names = [(samples if index in counts else measures)[index] for index in range(width)]
            return Layout(FORMAT, names, 0, counts)
    return None


def _count_columns(measures: list[str]) -> list[int]:
    """Find the one measure that is plainly counts, or else the one that may be."""
    kinds = set(measures[1:])
    found = set(filter(names_counts, kinds)) or {
        kind for kind in kinds if kind.endswith(("count", "counts", "reads")) and "norm" not in kind
    }
    return [at for at, kind in enumerate(measures) if at and {kind} == found]
