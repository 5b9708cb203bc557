"""featureCounts: five columns that place each gene, then a column for each alignment file."""

from dataclasses import replace

from seqplan_service.datasets.refusal import refusal
from seqplan_service.datasets.table.layout import Layout, Preview
from seqplan_service.datasets.table.plain import samples_in_columns
from seqplan_service.datasets.vocabulary import ALIGNMENTS


def layout(preview: Preview) -> Layout | None:
    if preview.plain_names[0] == "status" and preview.head.column(0)[0] == "Assigned":
        message = f"{preview.text.name} is featureCounts' summary. Give the counts beside it."
        raise refusal("counts", message)
    if not {"geneid", "chr", "start", "end", "strand"} <= set(preview.plain_names):
        return None
    table = samples_in_columns(preview)
    # Extra attributes stand between Length and the first alignment file.
    first = next((index for index in table.counts if ALIGNMENTS.search(table.names[index])), 0)
    return replace(table, format="featureCounts", counts=[i for i in table.counts if i >= first])
