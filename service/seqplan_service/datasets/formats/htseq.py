"""htseq-count: no header, and a gene and its count on each line."""

from seqplan_service.datasets.table.layout import Layout, Preview


def layout(preview: Preview) -> Layout | None:
    if preview.head.names is not None:
        return None
    counts = [index for index, numeric in enumerate(preview.head.numeric) if numeric and index]
    return Layout("HTSeq", preview.names, 0, counts, one_sample=True) if len(counts) == 1 else None
