"""Where a count table's header and data begin, below any titles and comments."""

from collections import Counter
from dataclasses import dataclass

from seqplan_service.datasets.names import tidy
from seqplan_service.datasets.refusal import refusal
from seqplan_service.datasets.sheets.sheet import Sheet
from seqplan_service.datasets.text.delimited import Delimited, Record
from seqplan_service.datasets.text.numbers import looks_numeric
from seqplan_service.datasets.vocabulary import (
    ANY_NAME,
    SAMPLE_TRAIT,
    SUMMARY_ROW,
    is_gene_heading,
    is_sample_heading,
    plain,
)
from seqplan_workers.dataset import is_blank

_ROWS_FOR_WIDTH = 15


@dataclass(frozen=True)
class Head:
    """The top of a table. Every list has one entry for each column."""

    names: list[str] | None  # None if there is no header
    numeric: list[bool]  # whether the column holds mostly numbers
    rows: list[Record]  # the first data rows
    traits: list[list[str]]  # further rows of text beside the header, such as each column's class
    skipped: list[int]  # the lines of titles
    above: list[Record]  # every line above the first row of numbers

    def column(self, index: int) -> list[str]:
        return [row.cells[index] for row in self.rows if index < len(row.cells)]


def read_head(text: Delimited, sheet: Sheet | None) -> Head:
    records = text.head()
    content = [record for record in records if not record.is_comment] or records
    with_numbers = [record for record in content if _has_numbers(record)]
    if not with_numbers:
        raise refusal("counts", f"{text.name} has no rows of counts")
    widths = Counter(len(record.cells) for record in with_numbers[: -_ROWS_FOR_WIDTH - 1 : -1])
    width = widths.most_common(1)[0][0]
    typical = [record for record in with_numbers if len(record.cells) == width]
    columns = list(zip(*(record.cells for record in typical), strict=True))
    numeric = [_holds_numbers(cells) for cells in columns]
    counted = [index for index in range(1, width) if numeric[index]] or [0]

    start = next((r for r in content if _is_data(r, counted, width)), typical[0])
    above = [record for record in records if record.line < start.line]
    rows = [record for record in content if record.line >= start.line]
    full = [r for r in above if _filled(r, counted, width) > len(counted) / 2]
    if _is_numeric_header(start, counted, numeric, full, sheet):
        header, rows = rows[0], rows[1:]
    elif full:
        header = max(reversed(full), key=lambda record: _header_score(record, counted, width))
    else:
        return Head(None, numeric, rows, [], [r.line for r in above if not r.is_comment], above)
    if not rows:
        raise refusal("counts", f"{text.name} has a header but no rows of counts")
    names = _names(text, header, numeric, ends_empty=not any(columns[-1]))
    beside = [r for r in above if r is not header and not r.is_comment]
    traits = [r for r in beside if r in full and len(r.cells) == width and _is_trait(r, counted)]
    if faulty := [r for r in beside if r.line > header.line and r.cells[0] and r not in traits]:
        rows = [record for record in content if record.line >= faulty[0].line]
    skipped = [r.line for r in beside if r.line < rows[0].line and r not in traits]
    return Head(names, numeric, rows, [record.cells for record in traits], skipped, above)


def _names(text: Delimited, header: Record, numeric: list[bool], ends_empty: bool) -> list[str]:
    width, cells = len(numeric), header.cells
    if len(cells) == width - 1 and ends_empty and cells[-1]:
        cells = [*cells, ""]
    names = [tidy(name) for name in _aligned(Record(header.line, cells), width)]
    lacks_a_sample = len(cells) < width and plain(cells[0]) in ("gene", "geneid") and numeric[1]
    if len(names) != width or lacks_a_sample:
        message = f"the header has {len(header.cells)} cells, but the rows below have {width}"
        raise text.refusal(header.line, message)
    return [names[0].lstrip("# "), *names[1:]]


def _is_trait(record: Record, counted: list[int]) -> bool:
    """Whether a line of text describes the samples, or else is units or a gene's faulty counts."""
    values = {record.cells[index] for index in counted}
    if SAMPLE_TRAIT.fullmatch(plain(record.cells[0])):
        return True
    return len(values) > 1 and not any(map(looks_numeric, values))


def _has_numbers(record: Record) -> bool:
    return len(record.cells) > 1 and any(map(looks_numeric, record.cells))


def _holds_numbers(cells: tuple[str, ...]) -> bool:
    if "".join(cells).isdecimal():
        return True
    known = [cell for cell in cells if not is_blank(cell)]
    return bool(known) and sum(map(looks_numeric, known)) >= len(known) / 2


def _aligned(record: Record, width: int) -> list[str]:
    """R leaves out the header's first cell, and spreadsheets add empty ones at its end."""
    cells = list(record.cells)
    while len(cells) > width and not cells[-1]:
        cells.pop()
    return ["", *cells] if len(cells) == width - 1 else cells


def _filled(record: Record, counted: list[int], width: int) -> int:
    """How many columns of numbers a line gives a name to."""
    if record.is_comment and not width - 1 <= len(record.cells) <= width:
        return 0
    cells = _aligned(record, width)
    if len(counted) == 1 and (record.is_comment or len(record.cells) == 1):
        return int(_names_rows(cells[0]) and len(record.cells) == width)
    return sum(not is_blank(cells[index]) for index in counted if index < len(cells))


def _is_data(record: Record, counted: list[int], width: int) -> bool:
    cells = _aligned(record, width)
    # A cell may list several numbers, one for each exon.
    numbers = sum(looks_numeric(cells[i].partition(";")[0]) for i in counted if i < len(cells))
    return len(record.cells) > 1 and numbers > len(counted) / 2


def _names_rows(cell: str) -> bool:
    return is_gene_heading(cell) or is_sample_heading(cell)


def _is_numeric_header(
    record: Record,
    counted: list[int],
    numeric: list[bool],
    above: list[Record],
    sheet: Sheet | None,
) -> bool:
    """Whether a line of numbers is a header: samples may be called 8042381, 8042382, ..."""
    width = len(numeric)
    cells = _aligned(record, width)
    if len(cells) != width or SUMMARY_ROW.fullmatch(cells[0]):
        return False
    lines = [[r.cells[i] for i in counted if i < len(r.cells)] for r in above]
    named_by_all = len(set(zip(*lines, strict=False))) == len(counted)  # a sample, then a measure
    if named_by_all or any(len(set(line)) > len(counted) / 2 for line in lines):
        return False
    if any(_names_rows(cell) for cell, number in zip(cells, numeric, strict=True) if not number):
        return True
    if _names_rows(cells[0]) or ANY_NAME.fullmatch(plain(cells[0])):
        return len(counted) > 1
    names = [cells[index] for index in counted]
    return len(names) > 3 and sheet is not None and sheet.share_named(names) == 1


def _header_score(record: Record, counted: list[int], width: int) -> tuple[int, bool, bool]:
    cells = _aligned(record, width)
    distinct = len({cells[index] for index in counted if index < len(cells)})
    return distinct, not record.is_comment, _names_rows(cells[0])
