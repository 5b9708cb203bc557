"""A long table, as umi_tools and tidy R write it: a row for each gene and sample."""

import numpy as np

from seqplan_service.datasets import vocabulary as words
from seqplan_service.datasets.count_table import CountTable
from seqplan_service.datasets.formats.quantifiers import count_column
from seqplan_service.datasets.limits import check_cells
from seqplan_service.datasets.names import tidy_all
from seqplan_service.datasets.refusal import refusal
from seqplan_service.datasets.table.body import read_body
from seqplan_service.datasets.table.layout import Layout, Preview
from seqplan_workers.arrays import Indices

FORMAT = "table with a row for each gene and sample"
_MOST_COLUMNS = 30


class _Column:
    """Text as its distinct values, in order of appearance, and each row's place among them."""

    def __init__(self, heading: str, cells: list[str]) -> None:
        places = {cell: place for place, cell in enumerate(dict.fromkeys(cells))}
        self.heading, self.values = heading, tidy_all([cell.strip() for cell in places])
        self.codes: Indices = np.fromiter(map(places.__getitem__, cells), np.int64, len(cells))

    def pairs_with(self, other: "_Column") -> int:
        return len(np.unique(self.codes * len(other.values) + other.codes))


def read(preview: Preview) -> CountTable | None:
    """Return None unless two columns each repeat, and between them name every row."""
    if (counted := _count_column(preview)) is None:
        return None
    names, source = preview.names, preview.text.name
    others = [index for index in range(len(names)) if index != counted]
    values, texts = read_body(preview, Layout(FORMAT, names, others[0], [counted]), others)
    rows = values.shape[1]
    columns = [_Column(names[index], texts[index]) for index in others]
    if (keys := _genes_and_samples(columns, rows)) is None:
        return None
    genes, samples = keys
    if genes.pairs_with(samples) < rows:
        message = (
            f"{source} has a row for each gene and sample, but some pairs have several rows. "
            "Add those up, or give each sample a column."
        )
        raise refusal("counts", message)
    check_cells(source, len(genes.values), len(samples.values))
    counts = np.zeros((len(samples.values), len(genes.values)), values.dtype)
    counts[samples.codes, genes.codes] = values[0]
    first_rows = np.unique(samples.codes, return_index=True)[1]
    traits = {
        column.heading: [column.values[code] for code in column.codes[first_rows]]
        for column in columns
        if column.heading and column not in keys and column.pairs_with(samples) == len(counts)
    }
    notes = [f"Samples are named in the column {samples.heading!r}. A pair with no row counts 0."]
    kept = [not words.SUMMARY_ROW.fullmatch(gene) for gene in genes.values]
    gene_names = [gene for gene, keep in zip(genes.values, kept, strict=True) if keep]
    return CountTable(source, FORMAT, counts[:, kept], gene_names, samples.values, traits, notes)


def _count_column(preview: Preview) -> int | None:
    """Return the one column of counts, unless a glance shows that some column names each row."""
    head, text = preview.head, preview.text
    if not 3 <= len(preview.names) <= _MOST_COLUMNS:
        return None
    numeric = [index for index, is_numeric in enumerate(head.numeric) if is_numeric]
    texts = [index for index, is_numeric in enumerate(head.numeric) if not is_numeric]
    unexplained = [index for index in numeric if index and not _is_explained(preview.names[index])]
    counted = count_column(preview)
    if counted is None and len(unexplained) == 1:
        counted = unexplained[0]
    if counted is None or not texts:
        return None
    for index in texts:
        if not any(text.data.count(cell.encode()) > 1 for cell in head.column(index)[:3]):
            return None
    return counted


def _is_explained(heading: str) -> bool:
    known = words.is_annotation(heading) or words.is_trait(heading)
    return known or bool(
        words.SAMPLE_NAME.fullmatch(words.plain(heading)) or words.NORMALISED.search(heading)
    )


def _genes_and_samples(columns: list[_Column], rows: int) -> tuple[_Column, _Column] | None:
    repeating = [column for column in columns if 1 < len(column.values) <= 0.6 * rows]

    def says_genes(column: _Column) -> bool:
        return words.is_gene_heading(column.heading)

    def says_samples(column: _Column) -> bool:
        return bool(words.SAMPLE_NAME.fullmatch(words.plain(column.heading)))

    if len(repeating) < 2:
        return None
    genes = max(repeating, key=lambda c: (says_genes(c), not says_samples(c), len(c.values)))
    samples = max(
        (column for column in repeating if column is not genes),
        key=lambda column: (says_samples(column), column.pairs_with(genes), -len(column.values)),
    )
    # In one sample's table of transcripts genes repeat too, but cross with no other column.
    pairs = samples.pairs_with(genes)
    crossed = pairs > 0.9 * rows and pairs > 0.02 * len(genes.values) * len(samples.values)
    is_named = says_samples(samples)
    return (
        (genes, samples)
        if is_named or (crossed and not words.is_annotation(samples.heading))
        else None
    )
