"""Several files of counts, as one table."""

from collections import Counter
from itertools import chain

import numpy as np

from seqplan_service.datasets.count_table import CountTable
from seqplan_service.datasets.formats.star import choose_strand
from seqplan_service.datasets.limits import check_cells
from seqplan_service.datasets.names import numbered_repeats
from seqplan_service.datasets.options import Strand
from seqplan_service.datasets.refusal import listed, refusal
from seqplan_service.datasets.vocabulary import DATE_LIKE
from seqplan_workers.arrays import Array


def merge(tables: list[CountTable], strand: Strand) -> CountTable:
    """Join the samples of all files, by gene name."""
    tables, notes = choose_strand(tables, strand)
    first = tables[0]
    notes += _gene_notes(first.genes)
    if _absent_means_zero(tables):
        genes, counts = _filled(tables)
        notes.append("The files list only genes with reads, so one that a file lacks counts 0.")
    else:
        genes, counts = _joined(tables)
    columns = dict.fromkeys(column for table in tables for column in table.traits)
    return CountTable(
        source=first.source if len(tables) == 1 else listed((t.source for t in tables), 2),
        format=" and ".join(dict.fromkeys(table.format for table in tables)),
        counts=counts,
        genes=genes,
        samples=_sample_names(tables),
        traits={
            column: [v for t in tables for v in t.traits.get(column, [""] * len(t.samples))]
            for column in columns
        },
        notes=list(dict.fromkeys(note for table in tables for note in table.notes)) + notes,
        named=all(table.named for table in tables),
        names_donors=len(tables) == 1 and first.names_donors,
    )


def _sample_names(tables: list[CountTable]) -> list[str]:
    """Where every file gives its one sample the same heading, the files' names tell them apart."""
    names = [sample for table in tables for sample in table.samples]
    if len(names) == len(tables) > 1 and len(set(names)) == 1:
        return [table.source for table in tables]
    return names


def _absent_means_zero(tables: list[CountTable]) -> bool:
    """Files that differ in their genes but list no zero have left out the genes without reads."""
    if not all(len(table.samples) == 1 and table.counts.all() for table in tables):
        return False
    sizes = sorted(len(table.genes) for table in tables)
    if sizes[0] == sizes[-1] or (len(sizes) > 2 and sizes[1] == sizes[-1]):
        return False  # one short file among equals was cut short, or counted otherwise
    fullest = set(max(tables, key=lambda table: len(table.genes)).genes)
    return all(len(fullest.intersection(table.genes)) >= len(table.genes) / 2 for table in tables)


def _filled(tables: list[CountTable]) -> tuple[list[str], Array]:
    listings = [_distinct(table.genes) for table in tables]
    genes = list(dict.fromkeys(chain.from_iterable(listings)))
    check_cells(tables[0].source, len(genes), len(tables))
    places = {gene: place for place, gene in enumerate(genes)}
    counts = np.zeros((len(tables), len(genes)), np.result_type(*{t.counts.dtype for t in tables}))
    for row, table, own in zip(counts, tables, listings, strict=True):
        row[[places[gene] for gene in own]] = table.counts[0]
    return genes, counts


def _joined(tables: list[CountTable]) -> tuple[list[str], Array]:
    first, genes = tables[0], _distinct(tables[0].genes)
    parts = [first.counts, *(_in_order(table, first, genes) for table in tables[1:])]
    return genes, np.concatenate(parts) if len(parts) > 1 else parts[0]


def _in_order(table: CountTable, first: CountTable, genes: list[str]) -> Array:
    if table.genes == first.genes:
        return table.counts
    places = {gene: place for place, gene in enumerate(_distinct(table.genes))}
    if differing := sorted(places.keys() ^ set(genes)):
        message = (
            f"{table.source} and {first.source} do not list the same genes: {listed(differing, 5)} "
            "are missing from one of them. Count every sample against one annotation."
        )
        raise refusal("counts", message)
    return table.counts[:, [places[gene] for gene in genes]]


def _distinct(genes: list[str]) -> list[str]:
    return numbered_repeats([gene or "(no name)" for gene in genes] if "" in genes else genes)


def _gene_notes(genes: list[str]) -> list[str]:
    notes = []
    if repeated := [gene or "(no name)" for gene, times in Counter(genes).items() if times > 1]:
        notes.append(
            "Repeated gene names were kept as separate genes, not added up, and numbered as in "
            f"'{repeated[0]} (2)': {listed(repeated)}."
        )
    if dates := list(filter(DATE_LIKE.fullmatch, genes)):
        notes.append(f"A spreadsheet seems to have turned gene names into dates: {listed(dates)}.")
    return notes
