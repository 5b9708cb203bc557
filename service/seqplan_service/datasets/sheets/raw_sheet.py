"""The cells of a sheet, before it is known which line is its header."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from seqplan_service.datasets.limits import MAX_SHEET_COLUMNS
from seqplan_service.datasets.names import tidy
from seqplan_service.datasets.options import ReadOptions
from seqplan_service.datasets.refusal import refusal
from seqplan_service.datasets.text.delimited import Delimited, Record
from seqplan_service.datasets.vocabulary import SAMPLE_NAME, SAMPLE_TRAIT, plain

_NUMBER_OR_PATH = re.compile(r"^[\d\W]+$|[/\\]|\.(gz|bam|txt|tab|sf)$")


@dataclass(frozen=True)
class RawSheet:
    text: Delimited
    records: list[Record]

    @classmethod
    def of(cls, text: Delimited) -> Self:
        lines = [(line, list(map(tidy, cells))) for line, cells in text.records(text.data, 1)]
        if not lines:
            raise refusal("sheet", f"{text.name} is empty")
        if not any(cells[-1] for _, cells in lines):  # every line ends with a separator
            lines = [(line, cells[:-1]) for line, cells in lines]
        used = max(
            (at for _, cells in lines for at, cell in enumerate(cells, 1) if cell), default=1
        )
        if used > MAX_SHEET_COLUMNS or used * len(lines) > len(text.data) * 20:
            raise refusal("sheet", f"{text.name} has {used:,} columns: too many for a sample sheet")
        return cls(text, [Record(line, cells[:used] or [""]) for line, cells in lines])

    @cached_property
    def width(self) -> int:
        return max(len(record.cells) for record in self.records)

    @cached_property
    def columns(self) -> list[list[str]]:
        rows = [cells + [""] * (self.width - len(cells)) for _, cells in self.records]
        return [list(column) for column in zip(*rows, strict=True)]

    def turned(self) -> Self:
        """Read a sheet that has a column for each sample. Its lines are then its columns."""
        first, *rest = self.records
        if len(first.cells) == self.width - 1:
            first = Record(first.line, ["", *first.cells])  # R leaves out the first cell
        columns = replace(self, records=[first, *rest]).columns
        return replace(self, records=[Record(first.line, cells) for cells in columns])

    def with_column(self, index: int, values: list[str]) -> Self:
        records = [
            Record(line, [value if at == index else cell for at, cell in enumerate(cells)])
            for (line, cells), value in zip(self.records, values, strict=True)
        ]
        return replace(self, records=records)

    def header(self, first_row: int, options: ReadOptions) -> tuple[int, list[str]]:
        """Return the header's position above a row, -1 if there is none, and every heading."""
        asked = {plain(name) for name in (options.label, options.sample_column) if name}

        def score(row: int) -> tuple[int, ...]:
            names = {plain(cell) for cell in self.records[row].cells} - {""}
            known = sum(bool(SAMPLE_NAME.fullmatch(n) or SAMPLE_TRAIT.fullmatch(n)) for n in names)
            worded = sum(
                not _NUMBER_OR_PATH.search(cell) for cell in self.records[row].cells if cell
            )
            return len(names & asked), known, worded, -row

        if first_row == 0:
            names = ["sample", options.label or "label"] if self.width == 2 else [""] * self.width
            header = -1
        else:
            header = max(range(min(first_row, 50)), key=score)
            names = list(self.records[header].cells)
            names[0] = names[0].lstrip("# ")
            below = [cells for _, cells in self.records[header + 1 :]]
            longer = [cells for cells in below if len(cells) == len(names) + 1]
            if len(longer) > len(below) / 2 and any(cells[-1] for cells in longer):
                names.insert(0, "")  # R leaves out the first cell
        return header, [name or f"column {place}" for place, name in enumerate(names, start=1)]

    def bare_list(self) -> list[str] | None:
        """Return the lines, if each is one value and values repeat as labels do."""
        text, records = self.text, self.records
        if text.separator == " ":
            records = list(replace(text, separator="\t").records(text.data, 1))
        if len(records) == 1:
            values = records[0].cells
        elif all(sum(map(bool, cells)) == 1 for _, cells in records):
            values = [tidy("".join(cells)) for _, cells in records]
        else:
            return None
        return values if len(set(values)) <= len(values) / 2 + 1 < len(values) else None

    def refusal(self, row: int, message: str) -> Exception:
        return self.text.refusal(self.records[row].line, message)
