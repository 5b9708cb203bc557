"""From one file of counts to its table: as a known format if it is one, and else by plain rules."""

from collections.abc import Callable
from dataclasses import replace

from seqplan_service.datasets.count_table import CountTable
from seqplan_service.datasets.files import HDF5, NamedFile, unpack
from seqplan_service.datasets.formats import (
    coverage,
    feature_counts,
    firehose,
    hdf5,
    htseq,
    long_table,
    quantifiers,
    r_data,
    star,
    workbook,
)
from seqplan_service.datasets.limits import Allowance
from seqplan_service.datasets.options import ReadOptions
from seqplan_service.datasets.refusal import listed
from seqplan_service.datasets.sheets.sheet import Sheet
from seqplan_service.datasets.table.layout import Layout, Preview
from seqplan_service.datasets.table.plain import plain_layout
from seqplan_service.datasets.table.reader import TableReader
from seqplan_service.datasets.text.delimited import Delimited
from seqplan_service.datasets.vocabulary import COUNTS_TITLE, SHEET_TITLE

_KNOWN_LAYOUTS: list[Callable[[Preview], Layout | None]] = [
    coverage.layout,
    firehose.layout,
    feature_counts.layout,
    star.layout,
    htseq.layout,
    quantifiers.layout,
]


class CountFiles:
    """Reads the files of one upload, within one allowance."""

    def __init__(self, sheet: Sheet | None, options: ReadOptions, allowance: Allowance) -> None:
        self._sheet, self._options, self._allowance = sheet, options, allowance
        self._tables = TableReader()
        self.headings: set[str] = set()  # of every column so far

    def read(self, file: NamedFile) -> CountTable:
        name, data = file[0], unpack(file, self._allowance)
        if data.startswith(HDF5):
            return hdf5.read(name, data, self._allowance, self._options)
        if r_data.is_r_data(data):
            found = r_data.read_counts(name, data)
            if isinstance(found, CountTable):
                return found
            return self._read_among(found, next(iter(found)))
        if workbook.is_workbook(data):
            texts = workbook.worksheets(name, data, self._allowance)
            titles = list(filter(COUNTS_TITLE.search, texts)) or list(texts)
            return self._read_among(texts, max(titles, key=lambda t: texts[t].data.count(b"\t")))
        return self._read_text(Delimited.of(name, "counts", data))

    def _read_text(self, text: Delimited) -> CountTable:
        preview = Preview(text, self._sheet, self._options)
        if table := long_table.read(preview):
            return table
        known = (layout_of(preview) for layout_of in _KNOWN_LAYOUTS)
        layout = next(filter(None, known), None) or plain_layout(preview)
        self.headings.update(layout.names)
        return self._tables.read(preview, layout)

    def _read_among(self, texts: dict[str, Delimited], title: str) -> CountTable:
        """Read one of a file's tables. Another that names its samples is their sheet."""
        table = self._read_text(texts[title])
        if len(texts) > 1:
            table.notes.append(f"Counts are from {title!r}, of: {listed(texts)}.")
        others = [] if self._sheet else [other for other in texts if other != title]
        for other in sorted(others, key=lambda other: not SHEET_TITLE.search(other)):
            lines, cells = (texts[other].data.count(mark) for mark in (b"\n", b"\t"))
            if lines > 10 * len(table.samples) + 100 or cells > lines * min(
                len(table.genes) - 1, 200
            ):
                continue  # another table of genes
            named = (sheet := Sheet(texts[other])).share_named(table.samples)
            if named == 1 or (named > 0.5 and SHEET_TITLE.search(other)):
                table.notes.append(f"The sample sheet is {other!r}, in the same file.")
                return replace(table, sheet=sheet)
        return table
