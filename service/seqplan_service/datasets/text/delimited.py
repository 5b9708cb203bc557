"""Delimited text: its separator, and its records with their line numbers."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from seqplan_service.datasets.limits import MAX_GENES, check_cells
from seqplan_service.datasets.refusal import refusal
from seqplan_workers.errors import SpecError

SEPARATORS = "\t;,| "  # the earlier wins a tie
_HEAD_LINES = (24, 300)  # at least, at most
_HEAD_BYTES = 30_000
_MOST_LINES_ABOVE = 5_000  # of comments and blanks
_LONGEST_LINE = 30_000_000
_TRIAL_LENGTH = 2_000  # of each line, to try separators on
_NOT_CONTENT = re.compile(r"```|\"?sep=.\"?$")
_COMMENT = re.compile(r"!|#(?!N/A|NAME\?|REF!|VALUE!)")  # a spreadsheet's errors are no comments
csv.field_size_limit(1 << 24)  # featureCounts lists every exon of a gene in one cell


class Record(NamedTuple):
    line: int  # where it starts, from 1
    cells: list[str]  # without surrounding spaces

    @property
    def is_comment(self) -> bool:
        return bool(_COMMENT.match(self.cells[0]))


@dataclass(frozen=True)
class Delimited:
    """A text file or a worksheet."""

    name: str
    field: str  # the field that a refusal names
    data: bytes  # with plain line feeds
    separator: str = "\t"
    from_workbook: bool = False

    @classmethod
    def of(cls, name: str, field: str, data: bytes) -> Self:
        data = data.removeprefix(codecs.BOM_UTF8)
        if b"\r" in data:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        text = cls(name, field, data)
        lines = list(filter(str.strip, text.decode(data[: text._head_end()], 1).split("\n")))
        if not lines:
            raise refusal(field, f"{name} is empty")
        lines = [line[:_TRIAL_LENGTH] for line in lines if not _COMMENT.match(line)] or lines
        return replace(text, separator=_separator(lines))

    def with_rows(self, rows: Iterable[Iterable[object]]) -> Self:
        text = io.StringIO()
        csv.writer(text, delimiter="\t", lineterminator="\n").writerows(rows)
        return replace(self, data=text.getvalue().encode(), separator="\t")

    def head(self) -> list[Record]:
        """The first records, enough to tell the layout by."""
        end = self._head_end()
        for line in self.data[:end].split(b"\n") if end > MAX_GENES else ():
            check_cells(self.name, 1, line.count(self.separator.encode()))
        return list(self.records(self.data[: self.record_end(0, end - 1)], 1))

    def records(self, data: bytes, first_line: int) -> Iterator[Record]:
        """Split whole lines of this file into cells, leaving out those with nothing in them."""
        reader = _reader(io.StringIO(self.decode(data, first_line)), self.separator)
        line = first_line
        try:
            for row in reader:
                cells = list(map(str.strip, row))
                if first_line + reader.line_num - line > 1:
                    self._refuse_swallowed_rows(line, cells)
                if any(cells) and not _NOT_CONTENT.match(self.separator.join(row[:2])):
                    yield Record(line, cells)
                line = first_line + reader.line_num
        except csv.Error as error:
            raise self.refusal(line, f"cannot be read as a table: {error}") from error

    def scattered(self, first_line: int, most: int) -> list[list[str]]:
        """The cells of some lines, evenly spread from that one to the end."""
        start, size = self.offset(first_line) - 1, len(self.data)
        places = {self._line_end(at) for at in range(start, size, max((size - start) // most, 1))}
        lines = (self.data[at : self._line_end(at)] for at in sorted(places - {size}))
        return [
            next(_reader([line.decode(errors="replace")], self.separator), []) for line in lines
        ]

    def offset(self, line: int) -> int:
        """Where a line starts."""
        position = 0
        for _ in range(line - 1):
            position = self._line_end(position)
        return position

    def record_end(self, start: int, near: int) -> int:
        """Return the first line end from `near` that is not inside quotes opened since `start`."""
        first = end = self._line_end(near)
        quotes = self.data.count(b'"', start, end) if self.data.find(b'"', start, end) >= 0 else 0
        for _ in range(50):
            if quotes % 2 == 0:
                return end
            previous, end = end, self._line_end(end)
            quotes += self.data.count(b'"', previous, end)
        return first  # a lone quote mark, as in 5" UTR

    def decode(self, data: bytes, first_line: int) -> str:
        try:
            return data.decode()
        except UnicodeDecodeError as error:
            line = first_line + data.count(b"\n", 0, error.start)
            raise self.refusal(line, 'is not UTF-8 text. Save it as "CSV UTF-8" or xlsx.') from None

    def refusal(self, line: int, message: str, option: str | None = None) -> SpecError:
        place = "row" if self.from_workbook else "line"
        return refusal(self.field, f"{self.name}, {place} {line}: {message}", option)

    def _refuse_swallowed_rows(self, line: int, cells: list[str]) -> None:
        for cell in cells:
            if "\n" in cell and re.search(rf"{re.escape(self.separator)}[\d.]+\n", cell + "\n"):
                raise self.refusal(line, f"a quote mark before {cell[:30]!r} is never closed")

    def _line_end(self, position: int) -> int:
        return self.data.find(b"\n", max(position, 0)) + 1 or len(self.data)

    def _head_end(self) -> int:
        end = lines = 0
        for line in range(1, _MOST_LINES_ABOVE):
            enough = lines >= _HEAD_LINES[1] or (lines >= _HEAD_LINES[0] and end > _HEAD_BYTES)
            if enough or end == len(self.data):
                break
            start, end = end, self._line_end(end)
            if end - start > _LONGEST_LINE:
                raise self.refusal(line, f"is longer than {_LONGEST_LINE // 10**6} MB, the limit")
            lines += self.data[start : start + 1] not in b"#!\n"
        return end


def _reader(lines: Iterable[str], separator: str) -> "csv._reader":  # type: ignore[name-defined]
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _candidates(lines: list[str]) -> list[str]:
    """A tab is never part of a name, but the later marks are: they must stand in more lines."""
    marks, most = [], len(lines) / 2
    for mark in SEPARATORS:
        if (having := sum(mark in line for line in lines)) > most:
            marks.append(mark)
            most = len(lines) if mark == "\t" else having
    return marks or [mark for mark in SEPARATORS if mark in lines[-1]] or ["\t"]


def _separator(lines: list[str]) -> str:
    if len(candidates := _candidates(lines)) == 1:
        return candidates[0]
    from clevercsv import Detector

    trial = "\n".join(lines[-_HEAD_LINES[0] :]).replace("\0", "")
    dialect = Detector().detect(trial, delimiters=candidates)
    return (dialect and dialect.delimiter) or candidates[0]
