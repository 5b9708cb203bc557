"""The rows of a count table.

Arrow reads a block of lines at a time. A block in which anything is irregular is read again cell
by cell, which either makes sense of it or names the line and the value.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.csv

from seqplan_service.datasets.limits import check_cells
from seqplan_service.datasets.table.layout import Layout, Preview
from seqplan_service.datasets.text.delimited import Delimited, Record
from seqplan_service.datasets.text.numbers import looks_numeric, mark_shown_by, read_number
from seqplan_service.datasets.values import LARGEST_COUNT, complaint_about, narrowed
from seqplan_service.datasets.vocabulary import SUMMARY_ROW
from seqplan_workers.arrays import Array
from seqplan_workers.dataset import is_blank

_BLOCK_BYTES = (1 << 22, 1 << 26)  # at least, at most
_BLOCK_BYTES_PER_COLUMN = 4_000  # Arrow pays for each column of each block
_LINE_FEED = ord("\n")
_MARKS = {"point": ".", "comma": ","}


@dataclass(frozen=True)
class Block:
    counts: Array  # rows × columns of counts
    texts: dict[int, list[str]]  # by column


def read_body(
    preview: Preview, layout: Layout, kept: list[int]
) -> tuple[Array, dict[int, list[str]]]:
    """Return the counts as samples × genes, and the `kept` columns as text."""
    text, head = preview.text, preview.head
    first_line = head.rows[0].line
    start = text.offset(first_line)
    size = int(np.clip(_BLOCK_BYTES_PER_COLUMN * len(layout.names), *_BLOCK_BYTES))
    characters = np.frombuffer(text.data, np.uint8)
    spans = []
    while start < len(text.data):
        end = text.record_end(start, start + size)
        lines = int(np.count_nonzero(characters[start:end] == _LINE_FEED))
        spans.append((start, end, first_line, lines + (text.data[end - 1] != _LINE_FEED)))
        start, first_line = end, first_line + lines
    check_cells(text.name, first_line - head.rows[0].line, len(layout.counts))

    reader = _Reader(text, layout, kept, _MARKS.get(preview.options.decimal))
    if reader.mark is None:
        reader.mark = "." if text.from_workbook else reader.shown_mark(head.rows)
    blocks: list[Block] = []
    for start, end, line, lines in spans:
        block = reader.regular(start, end, lines)
        if block is None and reader.mark is None and reader.has_marks(start, end, line):
            reader.mark = reader.find_mark(
                record
                for first, last, number, _ in spans[len(blocks) :]
                for record in text.records(text.data[first:last], number)
            )
            block = reader.regular(start, end, lines)
        blocks.append(block or reader.irregular(start, end, line))
    texts = {index: [cell for block in blocks for cell in block.texts[index]] for index in kept}
    return _joined(blocks, layout.samples_in_rows), texts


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


@dataclass
class _Reader:
    text: Delimited
    layout: Layout
    kept: list[int]
    mark: str | None  # the decimal mark; None while every count has been plain digits
    whole: bool = True  # whether every count so far has been an integer

    def regular(self, start: int, end: int, lines: int) -> Block | None:
        """Read a block in which every line is a full row of valid counts, or return None."""
        table = self._parse(start, end, pa.int64()) if self.whole else None
        if table is None and self.mark is not None:
            table = self._parse(start, end, pa.float64())
            self.whole = self.whole and table is None
        if table is None or not table.num_rows:
            return None
        if table.num_rows != lines and self.text.data.find(b'"', start, end) >= 0:
            return None  # a stray quote mark may have swallowed rows
        counted = len(self.layout.counts)
        counts = table.select(range(counted)).combine_chunks().to_batches()[0]
        matrix = np.asarray(counts.to_tensor(row_major=False))
        if not 0 <= matrix.min() <= matrix.max() <= LARGEST_COUNT:
            return None
        texts = [column.to_pylist() for column in table.columns[counted:]] if self.kept else []
        return Block(narrowed(matrix), dict(zip(self.kept, texts, strict=True)))

    def irregular(self, start: int, end: int, first_line: int) -> Block:
        rows: list[list[float]] = []
        texts: dict[int, list[str]] = {index: [] for index in self.kept}
        for record in self.text.records(self.text.data[start:end], first_line):
            if record.is_comment and not any(map(looks_numeric, record.cells[1:])):
                continue
            if SUMMARY_ROW.fullmatch(self._row_name(record)):
                cells = record.cells + [""] * len(self.layout.names)
                rows.append([self._number(cells[index]) or 0 for index in self.layout.counts])
            else:
                cells = self._full_row(record)
                rows.append(self._counts(record))
            for index, values in texts.items():
                values.append(cells[index])
        return Block(narrowed(np.array(rows).reshape(-1, len(self.layout.counts))), texts)

    def has_marks(self, start: int, end: int, first_line: int) -> bool:
        return any(self._marked(self.text.records(self.text.data[start:end], first_line)))

    def shown_mark(self, records: list[Record]) -> str | None:
        return next(filter(None, map(mark_shown_by, self._marked(records))), None)

    def find_mark(self, records: Iterator[Record]) -> str | None:
        """Read on until a number shows the decimal mark. Refuse to guess what 1,234 means."""
        doubtful, ungrouped = None, False
        for line, cell in self._cells(records):
            if mark := mark_shown_by(cell):
                return mark
            ungrouped = ungrouped or (len(cell) > 3 and cell.isdecimal())
            if not doubtful and not cell.isdecimal() and self._is_doubtful(cell):
                doubtful = line, cell
        if doubtful is None or self.text.separator == "," or (ungrouped and "." in doubtful[1]):
            return "."
        line, cell = doubtful
        message = (
            f"{cell!r} could be {read_number(cell, '.'):g} or {read_number(cell, ','):g}. "
            "Say whether the decimal mark is a point, for the first, or a comma."
        )
        raise self.text.refusal(line, message, "decimal")

    def _parse(self, start: int, end: int, kind: pa.DataType) -> pa.Table | None:
        counts, kept = ([str(index) for index in part] for part in (self.layout.counts, self.kept))
        try:
            return pyarrow.csv.read_csv(
                pa.BufferReader(pa.py_buffer(self.text.data)[start:end]),
                pyarrow.csv.ReadOptions(
                    column_names=[str(index) for index in range(len(self.layout.names))],
                    use_threads=False,
                    block_size=end - start + 1,
                ),
                pyarrow.csv.ParseOptions(delimiter=self.text.separator),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(counts, kind) | dict.fromkeys(kept, pa.string()),
                    include_columns=counts + kept,
                    null_values=[],
                    decimal_point=self.mark or ".",
                ),
            )
        except pa.ArrowInvalid:
            return None

    def _marked(self, records: Iterable[Record]) -> Iterator[str]:
        """The counts that have a point or a comma in them."""
        for _, cells in records:
            if len(cells) > self.layout.counts[-1]:
                counts = [cells[index] for index in self.layout.counts]
                if not "".join(counts).isdecimal():
                    yield from (cell for cell in counts if "." in cell or "," in cell)

    def _cells(self, records: Iterable[Record]) -> Iterator[tuple[int, str]]:
        for line, cells in records:
            if len(cells) > self.layout.counts[-1]:
                yield from ((line, cells[index]) for index in self.layout.counts)

    @staticmethod
    def _is_doubtful(cell: str) -> bool:
        return read_number(cell, ".") != read_number(cell, ",")

    def _row_name(self, record: Record) -> str:
        key = self.layout.key
        return record.cells[key] if key is not None and key < len(record.cells) else ""

    def _full_row(self, record: Record) -> list[str]:
        cells, width = record.cells, len(self.layout.names)
        if len(cells) <= max(self.layout.counts) or any(cells[width:]):
            message = (
                f"the row that starts {cells[0][:40]!r} has {len(cells)} cells where the others "
                f"have {width}, so counts are missing or out of place"
            )
            raise self.text.refusal(record.line, message)
        return cells + [""] * (width - len(cells))

    def _number(self, cell: str) -> float | None:
        return read_number(cell, self.mark or ".")

    def _counts(self, record: Record) -> list[float]:
        cells = [record.cells[index] for index in self.layout.counts]
        if all(cells) and "".join(cells).isdecimal() and max(map(len, cells)) < 12:
            return list(map(float, cells))
        return [self._count(record, index) for index in self.layout.counts]

    def _count(self, record: Record, index: int) -> float:
        cell = record.cells[index]
        value = self._number(cell)
        if value is not None and 0 <= value <= LARGEST_COUNT:
            return value
        if value is None and not is_blank(cell):
            complaint = "is not a number"
        else:
            complaint = complaint_about(math.nan if value is None else value)
        column = repr(self.layout.names[index]) if self.layout.names[index] else index + 1
        row = f" for {name[:60]!r}" if (name := self._row_name(record)) else ""
        shown = repr(cell[:40]) if cell else "the empty cell"
        raise self.text.refusal(record.line, f"{shown} in column {column}{row} {complaint}")
