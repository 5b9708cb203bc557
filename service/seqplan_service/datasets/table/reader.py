"""Reading a table whose layout is known."""

from dataclasses import replace
from itertools import compress, count

import numpy as np

from seqplan_service.datasets.count_table import CountTable
from seqplan_service.datasets.names import tidy_all
from seqplan_service.datasets.refusal import listed, refusal
from seqplan_service.datasets.table.body import read_body
from seqplan_service.datasets.table.head import Head
from seqplan_service.datasets.table.layout import Layout, Preview
from seqplan_service.datasets.table.odd_genes import doubtful_genes, not_genes, sum_of_others
from seqplan_service.datasets.values import narrowed
from seqplan_service.datasets.vocabulary import SAMPLE_TRAIT, SUMMARY_ROW, plain

_TRAIT_ROWS_AT_AN_END = 10


class TableReader:
    """Reads the tables of one upload, which mostly list the same genes."""

    def __init__(self) -> None:
        self._last_rows: tuple[list[str], list[str], list[int]] = ([], [], [])

    def read(self, preview: Preview, layout: Layout) -> CountTable:
        source = preview.text.name
        if not layout.counts:
            raise refusal("counts", f"{source} has no column of counts")
        described = [i for i in layout.others if layout.samples_in_rows and layout.names[i]]
        kept = described if layout.key is None else [layout.key, *described]
        counts, texts = read_body(preview, layout, kept)
        by_row = counts if layout.samples_in_rows else counts.T

        notes = _layout_notes(preview.head, layout)
        summaries: list[int] = []
        if layout.key is None:
            thing = "sample" if layout.samples_in_rows else "gene"
            rows = [f"{thing} {row + 1}" for row in range(len(by_row))]
            notes.append(f"No column names the {thing}s, so they were numbered.")
        else:
            rows, summaries = self._row_names(texts[layout.key])
        if summaries := sorted(
            {*summaries, *sum_of_others(by_row, summaries, nearly=not layout.samples_in_rows)}
        ):
            left_out = listed(rows[row] or "(the totals)" for row in summaries)
            notes.append(f"Summary rows, left out: {left_out}.")
            counts = np.delete(counts, summaries, axis=0 if layout.samples_in_rows else 1)
            rows = _without(rows, summaries)
        columns = [layout.names[index] for index in layout.counts]

        if layout.one_sample:
            return CountTable(source, layout.format, counts, rows, [source], {}, notes)
        if layout.samples_in_rows:
            traits = {layout.names[i]: _without(texts[i], summaries) for i in described}
            table = CountTable(source, layout.format, counts, columns, rows, traits, notes)
            table = replace(table, named=layout.key is not None, names_donors=True)
            return _without_covariates(table, samples_in_rows=True)
        traits = {
            cells[layout.key or 0] or f"header {place}": [cells[index] for index in layout.counts]
            for place, cells in enumerate(preview.head.traits, start=1)
        }
        if traits:
            notes.append(f"Lines beside the header that describe the samples: {listed(traits)}.")
        table = CountTable(source, layout.format, counts, rows, columns, traits, notes)
        table = _set_apart(table, _named_traits(rows, preview.options.label), "Rows")
        return _without_total(_without_covariates(table, samples_in_rows=False))

    def _row_names(self, cells: list[str]) -> tuple[list[str], list[int]]:
        """Return the tidied names, and which of them are summaries."""
        if cells != self._last_rows[0]:
            names = tidy_all(cells)
            summaries = list(compress(count(), map(SUMMARY_ROW.fullmatch, names)))
            self._last_rows = cells, names, summaries
        return self._last_rows[1:]


def _without_covariates(table: CountTable, samples_in_rows: bool) -> CountTable:
    """Set apart what are no genes, and name what could be either."""
    things = "Columns" if samples_in_rows else "Rows"
    odd = not_genes(table.genes, table.counts.T, samples_in_rows)
    total = sum_of_others(table.counts.T, odd, nearly=True) if samples_in_rows else []
    table = _set_apart(table, sorted({*odd, *total}), things)
    if doubtful := doubtful_genes(table.genes, table.counts.T):
        note = (
            f"{things} that were kept as genes, but could describe the samples: "
            f"{listed(table.genes[at] for at in doubtful)}. If they do, move them to the sample "
            "sheet, or they may give away the classes."
        )
        return replace(table, notes=[*table.notes, note])
    return table


def _named_traits(rows: list[str], label: str | None) -> list[int]:
    """Find the rows at either end that give the label, or the age and the like."""
    places = range(len(rows))
    return [
        row
        for row in sorted({*places[:_TRAIT_ROWS_AT_AN_END], *places[-_TRAIT_ROWS_AT_AN_END:]})
        if (name := plain(rows[row]))
        and (name == plain(label or "") or SAMPLE_TRAIT.fullmatch(name))
    ]


def _set_apart(table: CountTable, places: list[int], things: str) -> CountTable:
    """Move some of what were taken for genes to the samples' traits."""
    if not places:
        return table
    moved = {table.genes[at]: [f"{value:.15g}" for value in table.counts[:, at]] for at in places}
    note = f"{things} that describe the samples, and are not genes: {listed(moved, 40)}."
    return replace(
        table,
        counts=narrowed(np.delete(table.counts, places, axis=1)),
        genes=_without(table.genes, places),
        traits=table.traits | moved,
        notes=[*table.notes, note],
    )


def _without_total(table: CountTable) -> CountTable:
    """Leave out a column that adds up the samples, whatever it is called."""
    if not table.genes:
        return table
    total = sum_of_others(table.counts[:, table.counts[0].argmax() :], [])
    notes = (f"Left out, as the sum of the samples: {table.samples[row]}." for row in total)
    return table.without_samples(total, *notes)


def _without(values: list[str], places: list[int]) -> list[str]:
    kept = list(values)
    for place in sorted(places, reverse=True):
        del kept[place]
    return kept


def _layout_notes(head: Head, layout: Layout) -> list[str]:
    notes = []
    if head.skipped:
        notes.append(f"Lines above the table, skipped: {listed(map(str, head.skipped))}.")
    others = [layout.names[index] for index in layout.others if layout.names[index]]
    if layout.one_sample and len(layout.counts) == 1 and head.names:
        notes.append(f"Counts are from the column {layout.names[layout.counts[0]]}.")
    elif others and not layout.one_sample:
        thing = "genes" if layout.samples_in_rows else "samples"
        notes.append(f"Columns that are not {thing}: {listed(dict.fromkeys(others), 40)}.")
    return notes
