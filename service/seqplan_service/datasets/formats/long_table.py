"""A long table, as umi_tools and tidy R write it: a row for each gene and sample."""

import numpy as np

from seqplan_service.datasets import vocabulary as words
from seqplan_service.datasets.count_table import CountTable
from seqplan_service.datasets.formats.quantifiers import count_column
from seqplan_service.datasets.limits import check_cells
from seqplan_service.datasets.names import tidy_all
from seqplan_service.datasets.refusal import listed, refusal
from seqplan_service.datasets.table.body import read_body
from seqplan_service.datasets.table.layout import Layout, Preview
from seqplan_service.datasets.text.numbers import looks_numeric
from seqplan_workers.arrays import Indices

FORMAT = "table with a row for each gene and sample"
_MOST_COLUMNS = 30
_MOST_MEASURES = 3


class _Column:
    """Text as its distinct values, in order of appearance, and each row's place among them."""

    def __init__(self, heading: str, cells: list[str]) -> None:
        spellings = list(dict.fromkeys(cells))
        tidied = tidy_all(spellings)
        self.heading, self.values = heading, list(dict.fromkeys(tidied))
        order = {value: place for place, value in enumerate(self.values)}
        places = {cell: order[value] for cell, value in zip(spellings, tidied, strict=True)}
        self.codes: Indices = np.fromiter(map(places.__getitem__, cells), np.int64, len(cells))

    def pairs_with(self, other: "_Column") -> int:
        return len(np.unique(self.codes * len(other.values) + other.codes))


def read(preview: Preview) -> CountTable | None:
    """Return None unless two columns each repeat, and between them name every row."""
    if not (counted := _count_columns(preview)):
        return None
    names, source = preview.names, preview.text.name
    others = [index for index in range(len(names)) if index != counted[-1]]
    values, texts = read_body(preview, Layout(FORMAT, names, others[0], counted[-1:]), others)
    rows = values.shape[1]
    columns = [_Column(names[index], texts[index]) for index in others]
    if (keys := _genes_and_samples(columns, {names[index] for index in counted}, rows)) is None:
        return None
    genes, samples = keys
    counted = [index for index in counted if names[index] != samples.heading]  # numbered samples
    if len(counted) > 1:
        message = (
            f"{source} has a row for each gene and sample, and several measures: "
            f"{listed(names[index] for index in counted)}. Name the column of raw counts 'count'."
        )
        raise refusal("counts", message)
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
    table = CountTable(source, FORMAT, counts[:, kept], gene_names, samples.values, traits, notes)
    # A row of totals names no sample.
    return table.without_samples(
        [row for row, name in enumerate(table.samples) if not name and not table.counts[row].any()]
    )


def _count_columns(preview: Preview) -> list[int]:
    """Return the columns that could hold the counts, or none if a glance rules out a long table."""
    head, names = preview.head, preview.names
    if not 3 <= len(names) <= _MOST_COLUMNS:
        return []
    texts = [i for i, numeric in enumerate(head.numeric) if not numeric and any(head.column(i))]
    numbers = [
        index
        for index, name in enumerate(names)
        if head.numeric[index] and not (words.is_annotation(name) or words.NORMALISED.search(name))
    ]
    counted = [
        i
        for i in numbers
        if i and not (words.is_trait(names[i]) or words.is_sample_heading(names[i]))
    ]
    counted = counted or [i for i in numbers if not i and names[i]]  # else the first names genes
    if (named := count_column(preview)) is not None:
        counted = [named]
    genes = {index for index, name in enumerate(names) if words.is_gene_heading(name)}
    named_so = (index for index, name in enumerate(names) if name and words.names_samples(name))
    could_name = {0, *texts, *numbers, *genes, *named_so} - set(counted[-1:])
    if not texts or len(could_name) < 2 or len(counted) > _MOST_MEASURES:
        return []
    if could_name <= genes:
        return []
    recurring = (
        any(_recurs(cell, preview.text.data) for cell in head.column(i)[-2:]) for i in texts
    )
    return counted if all(recurring) else []


def _recurs(cell: str, data: bytes) -> bool:
    start = data.find(cell.encode())
    end = start + len(cell.encode()) + 1  # with the separator, or A1BG would be found in A1BG-AS1
    return data.find(data[start:end], end) >= 0


def _genes_and_samples(
    columns: list[_Column], counted: set[str], rows: int
) -> tuple[_Column, _Column] | None:
    repeating = [
        column
        for column in columns
        # Rounded TPMs repeat too, but name nothing.
        if 1 < len(column.values) <= 0.75 * rows and not words.NORMALISED.search(column.heading)
    ]
    uncounted = [
        column for column in repeating if not column.heading or column.heading not in counted
    ]
    if len(repeating) < 2 or not uncounted:
        return None
    genes = max(
        uncounted,
        key=lambda own: (
            words.is_gene_heading(own.heading),
            not words.is_sample_heading(own.heading),
            len(own.values),
        ),
    )
    samples = max(
        (column for column in repeating if column is not genes),
        key=lambda own: (
            words.is_sample_heading(own.heading),
            own.pairs_with(genes),
            -len(own.values),
        ),
    )
    # In one sample's table of transcripts genes repeat too, but cross with no other column.
    possible = len(genes.values) * len(samples.values)
    is_numbered = all(map(looks_numeric, samples.values))  # they could be a sample's counts
    crossed = samples.pairs_with(genes) > max(0.9 * rows, (0.5 if is_numbered else 0.02) * possible)
    of_genes = words.is_annotation(samples.heading) and not words.names_samples(samples.heading)
    if words.is_sample_heading(samples.heading) or (crossed and not of_genes):
        return genes, samples
    return None
