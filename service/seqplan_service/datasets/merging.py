"""Several files of counts, as one table."""

from collections import Counter
from dataclasses import replace

import numpy as np

from seqplan_service.datasets.layout import STAR
from seqplan_service.datasets.options import Strand
from seqplan_service.datasets.refusal import listed, refusal
from seqplan_service.datasets.table import CountTable
from seqplan_service.datasets.vocabulary import DATE_LIKE
from seqplan_workers.arrays import Array

_STRANDS = ("unstranded", "forward", "reverse")  # STAR's columns 2, 3 and 4
_STRANDED_SHARE = 0.8  # unstranded libraries are near 0.5, stranded ones above 0.9


def merge(tables: list[CountTable], strand: Strand) -> CountTable:
    """Join the samples of all files, by gene name."""
    tables, notes = _choose_strand(tables, strand)
    first = tables[0]
    genes = _distinct(first.genes)
    notes += _gene_notes(first.genes)
    parts = [first.counts, *(_in_order(table, first, genes) for table in tables[1:])]
    columns = dict.fromkeys(column for table in tables for column in table.traits)
    return CountTable(
        source=first.source if len(tables) == 1 else listed((t.source for t in tables), 2),
        format=" and ".join(dict.fromkeys(table.format for table in tables)),
        counts=np.concatenate(parts) if len(parts) > 1 else parts[0],
        genes=genes,
        samples=_sample_names(tables),
        traits={
            column: [v for t in tables for v in t.traits.get(column, [""] * len(t.samples))]
            for column in columns
        },
        notes=list(dict.fromkeys(note for table in tables for note in table.notes)) + notes,
        named=all(table.named for table in tables),
    )


def _sample_names(tables: list[CountTable]) -> list[str]:
    """Where every file gives its one sample the same heading, the files' names tell them apart."""
    names = [sample for table in tables for sample in table.samples]
    if len(names) == len(tables) > 1 and len(set(names)) == 1:
        return [table.source for table in tables]
    return names


def _choose_strand(tables: list[CountTable], strand: Strand) -> tuple[list[CountTable], list[str]]:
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
    taken = set(genes)
    if len(taken) == len(genes) and "" not in taken:
        return genes
    seen: Counter[str] = Counter()
    names = []
    for gene in genes:
        name = gene = gene or "(no name)"
        seen[gene] += 1
        while seen[gene] > 1 and (name := f"{gene} ({seen[gene]})") in taken:
            seen[gene] += 1
        names.append(name)
    return names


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
