"""One file of counts, read."""

from dataclasses import dataclass, field
from itertools import compress, count

import numpy as np

from seqplan_service.datasets.body import Block, read_body
from seqplan_service.datasets.delimited import Delimited
from seqplan_service.datasets.header import Head, read_head
from seqplan_service.datasets.layout import Layout, find_layout
from seqplan_service.datasets.names import tidy_all
from seqplan_service.datasets.options import ReadOptions
from seqplan_service.datasets.refusal import listed, refusal
from seqplan_service.datasets.sheet import Sheet
from seqplan_service.datasets.vocabulary import SAMPLE_TRAIT, SUMMARY_ROW, plain
from seqplan_workers.arrays import Array


@dataclass(frozen=True)
class CountTable:
    """The samples of one file. STAR's three strand columns are three rows, until one is chosen."""

    source: str
    format: str
    counts: Array  # samples × genes
    genes: list[str]
    samples: list[str]  # as written: names, paths of alignments, or the file's own name
    traits: dict[str, list[str]] = field(default_factory=dict)  # what it says of its samples
    notes: list[str] = field(default_factory=list)
    named: bool = True  # False if the samples had to be numbered
    sheet: Sheet | None = None  # a sample sheet in the same file


class TableReader:
    """Reads the files of one upload, which mostly list the same genes."""

    def __init__(self, sheet: Sheet | None, options: ReadOptions) -> None:
        self.sheet = sheet
        self._options = options
        self.headings: set[str] = set()  # of every column so far
        self._last_rows: tuple[list[str], list[str], list[int]] = ([], [], [])

    def read(self, text: Delimited) -> CountTable:
        head = read_head(text, self.sheet)
        layout = find_layout(text, head, self.sheet, self._options)
        self.headings.update(layout.names)
        if not layout.counts:
            raise refusal("counts", f"{text.name} has no column of counts")
        described = [i for i in layout.others if layout.samples_in_rows and layout.names[i]]
        kept = described if layout.key is None else [layout.key, *described]
        blocks = read_body(text, head, layout, kept, self._options.decimal)
        texts = {i: [cell for block in blocks for cell in block.texts[i]] for i in kept}
        counts = _joined(blocks, layout.samples_in_rows)
        by_row = counts if layout.samples_in_rows else counts.T

        notes = _layout_notes(head, layout)
        summaries: list[int] = []
        if layout.key is None:
            thing = "sample" if layout.samples_in_rows else "gene"
            names = [f"{thing} {row + 1}" for row in range(len(by_row))]
            notes.append(f"No column names the {thing}s, so they were numbered.")
        else:
            names, summaries = self._row_names(texts[layout.key])
        if len(names) - 1 not in summaries and _ends_with_sums(by_row):
            summaries = [*summaries, len(names) - 1]
        if summaries:
            left_out = listed(names[row] or "(the totals)" for row in summaries)
            notes.append(f"Summary rows, left out: {left_out}.")
        columns = [layout.names[index] for index in layout.counts]

        if layout.samples_in_rows:
            traits = {layout.names[i]: _without(texts[i], summaries) for i in described}
            counts = np.delete(counts, summaries, axis=0) if summaries else counts
            samples, named = _without(names, summaries), layout.key is not None
            return CountTable(
                text.name, layout.format, counts, columns, samples, traits, notes, named
            )
        traits, trait_rows = self._traits(head, layout, names, by_row)
        if traits:
            notes.append(f"Rows that describe the samples, and are not genes: {listed(traits)}.")
        dropped = sorted({*summaries, *trait_rows})
        counts = np.delete(counts, dropped, axis=1) if dropped else counts
        samples = [text.name] if layout.one_sample else columns
        genes = _without(names, dropped)
        return CountTable(text.name, layout.format, counts, genes, samples, traits, notes)

    def _row_names(self, cells: list[str]) -> tuple[list[str], list[int]]:
        """Return the tidied names, and which of them are summaries."""
        if cells != self._last_rows[0]:
            names = tidy_all(cells)
            summaries = list(compress(count(), map(SUMMARY_ROW.fullmatch, names)))
            self._last_rows = cells, names, summaries
        return self._last_rows[1:]

    def _traits(
        self, head: Head, layout: Layout, names: list[str], by_row: Array
    ) -> tuple[dict[str, list[str]], list[int]]:
        """Find the rows that give classes and the like: of text, or of numbers at either end."""
        if layout.one_sample:
            return {}, []
        traits = {
            cells[layout.key or 0] or f"header {place}": [cells[index] for index in layout.counts]
            for place, cells in enumerate(head.traits, start=1)
        }
        label = plain(self._options.label or "")
        ends = {*range(min(len(names), 10)), *range(max(len(names) - 10, 0), len(names))}
        rows = [
            row
            for row in sorted(ends)
            if (name := plain(names[row])) and (name == label or SAMPLE_TRAIT.fullmatch(name))
        ]
        return traits | {names[row]: [f"{v:.15g}" for v in by_row[row]] for row in rows}, rows


def _joined(blocks: list[Block], samples_in_rows: bool) -> Array:
    """Return samples × genes in C order, letting go of each block once it is copied."""
    rows, columns = sum(len(block.counts) for block in blocks), blocks[0].counts.shape[1]
    kind = np.result_type(*{block.counts.dtype for block in blocks})
    counts = np.empty((rows, columns) if samples_in_rows else (columns, rows), dtype=kind)
    by_row = counts if samples_in_rows else counts.T
    while blocks:
        block = blocks.pop().counts
        by_row[rows - len(block) : rows] = block
        rows -= len(block)
    return counts


def _ends_with_sums(by_row: Array) -> bool:
    """Whether the last row adds up the others, whatever it is called."""
    if len(by_row) < 4 or by_row[-1].sum() < 100 or by_row[-1, 0] < by_row[:-1, 0].max():
        return False
    return np.allclose(by_row[:-1].sum(axis=0), by_row[-1], rtol=1e-6, atol=0.5)


def _without(values: list[str], rows: list[int]) -> list[str]:
    if not rows:
        return values
    kept = list(values)
    for row in sorted(rows, reverse=True):
        del kept[row]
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
        notes.append(f"Columns that are not {thing}: {listed(others)}.")
    return notes
