"""salmon, kallisto, RSEM and their like: one sample's counts, beside its lengths and TPMs."""

import re

from seqplan_service.datasets.table.layout import Layout, Preview
from seqplan_service.datasets.table.plain import gene_column
from seqplan_service.datasets.vocabulary import is_annotation

# By the heading of the column of counts.
PROGRAMS = {"numreads": "salmon", "expectedcount": "RSEM", "estcounts": "kallisto"}
_ANY_COUNTS = re.compile(r"(raw|read)?counts?|reads")


def layout(preview: Preview) -> Layout | None:
    if (column := count_column(preview)) is None:
        return None
    program = PROGRAMS.get(preview.plain_names[column], "one file per sample")
    return Layout(program, preview.names, gene_column(preview), [column], one_sample=True)


def count_column(preview: Preview) -> int | None:
    headings = preview.plain_names
    numeric = [index for index, is_numeric in enumerate(preview.head.numeric) if is_numeric]
    found = [index for index in numeric if headings[index] in PROGRAMS]
    if not found and sum(not is_annotation(headings[index]) for index in numeric[:50]) <= 3:
        found = [index for index in numeric if names_counts(headings[index])]
    return found[0] if len(found) == 1 else None


def names_counts(heading: str) -> bool:
    return heading in PROGRAMS or bool(_ANY_COUNTS.fullmatch(heading))
