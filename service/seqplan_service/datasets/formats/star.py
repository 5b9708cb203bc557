"""STAR's gene counts, also as the GDC serves them: a column for each way to count the strands."""

from dataclasses import replace

import numpy as np

from seqplan_service.datasets.count_table import CountTable
from seqplan_service.datasets.options import Strand
from seqplan_service.datasets.table.layout import Layout, Preview
from seqplan_service.datasets.table.plain import gene_column

STAR = "STAR"
_GDC_COLUMNS = ("unstranded", "strandedfirst", "strandedsecond")
_STRANDS = ("unstranded", "forward", "reverse")
_STRANDED_SHARE = 0.8  # unstranded libraries are near 0.5, stranded ones above 0.9


def layout(preview: Preview) -> Layout | None:
    head = preview.head
    if set(_GDC_COLUMNS) <= set(preview.plain_names):
        strands = [preview.plain_names.index(name) for name in _GDC_COLUMNS]
        return Layout(STAR, preview.names, gene_column(preview), strands, one_sample=True)
    if head.names is None and any(name.startswith("N_") for name in head.column(0)[:4]):
        strands = [index for index, numeric in enumerate(head.numeric) if numeric and index]
        if len(strands) == len(_STRANDS):
            return Layout(STAR, preview.names, 0, strands, one_sample=True)
    return None


def choose_strand(tables: list[CountTable], strand: Strand) -> tuple[list[CountTable], list[str]]:
    """Take the same column of every STAR file, or counts would differ by how they were read."""
    totals = np.array([table.counts.sum(axis=1) for table in tables if table.format == STAR])
    if not len(totals):
        return tables, []
    totals = totals[totals.any(axis=1)] if totals.any() else totals
    shares = totals[:, 1] / np.maximum(totals[:, 1] + totals[:, 2], 1)
    span = "–".join(dict.fromkeys(f"{share:.0%}" for share in (shares.min(), shares.max())))
    reason = f"{span} of the reads counted by strand are on the forward one"
    if strand != "auto":
        reason = f"you asked for it; {reason}"
    elif shares.min() >= _STRANDED_SHARE:
        strand = "forward"
    elif shares.max() <= 1 - _STRANDED_SHARE:
        strand = "reverse"
    else:
        strand = "unstranded"
        reason += ", so the libraries are not all stranded one way"
    row = _STRANDS.index(strand)
    note = f"STAR's {strand} column was taken, because {reason}."
    chosen = [replace(t, counts=t.counts[[row]]) if t.format == STAR else t for t in tables]
    return chosen, [note]
