"""Firehose's tables: several measures of each sample, named on a second line of the header."""

from seqplan_service.datasets.formats.quantifiers import names_counts
from seqplan_service.datasets.table.layout import Layout, Preview
from seqplan_service.datasets.vocabulary import plain


def layout(preview: Preview) -> Layout | None:
    above, width = preview.head.above, len(preview.names)
    if len(above) < 2 or len(measures := above[-1].cells) != width:
        return None
    counts = [index for index in range(1, width) if names_counts(plain(measures[index]))]
    if not 2 <= len(counts) <= width / 2:
        return None
    # A spreadsheet writes a sample's name above the first of its columns only.
    samples = above[-2].cells + [""] * width
    for index in range(1, width):
        samples[index] = samples[index] or samples[index - 1]
    names = [samples[index] if index in counts else name for index, name in enumerate(measures)]
    return Layout("table with several measures of each sample", names, 0, counts)
