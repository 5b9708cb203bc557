"""Spreadsheet files, turned into the delimited text that they would be saved as."""

import io
import re
import zipfile
import zlib

from seqplan_service.datasets.files import OLD_EXCEL, ZIP
from seqplan_service.datasets.limits import Allowance, check_cells
from seqplan_service.datasets.refusal import refusal
from seqplan_service.datasets.text.delimited import Delimited

_XLSX_PLACE = re.compile(rb' r="([A-Z]{1,8})(\d{1,12})"')
_ODS_TAG = re.compile(rb"<table:table(-row|-cell|)([ /][^<>]*|)>")
_ODS_REPEATS = re.compile(rb'-repeated="(\d{1,12})')
_XLSB_RECORD = re.compile(rb"([\x80-\xff]?[\0-\x7f])([\x80-\xff]{0,3}[\0-\x7f])")  # kind, length
_XLSB_ROW, _XLSB_VALUES = 0, range(2, 12)  # kinds of record
_CELLS_ALWAYS_ALLOWED = 2_000_000


def is_workbook(data: bytes) -> bool:
    return data.startswith((ZIP, OLD_EXCEL))


def worksheets(name: str, data: bytes, allowance: Allowance) -> dict[str, Delimited]:
    """Return each worksheet that has content, by its title."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if data.startswith(ZIP):
            _check_size(name, data, allowance)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = {
            title: book.get_sheet_by_name(title, load_merged_cells=False)
            for title in book.sheet_names
        }
        if data.startswith(OLD_EXCEL):  # it has room for few enough cells to look afterwards
            for sheet in sheets.values():
                _refuse_stray_cells(name, sheet.height, sheet.width, len(data), allowance.field)
        blank = Delimited(name, allowance.field, b"", from_workbook=True)
        texts = {
            title: blank.with_rows(map(_plain_numbers, sheet.iter_rows()))
            for title, sheet in sheets.items()
            if sheet.height
        }
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise refusal(allowance.field, f"{name} cannot be read as a workbook: {error}") from error
    if not texts:
        raise refusal(allowance.field, f"{name} is empty")
    return texts


def _check_size(name: str, data: bytes, allowance: Allowance) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        allowance.spend(name, max(sum(part.file_size for part in archive.filelist) - len(data), 0))
        if not {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
            message = f"{name} is an archive. Unpack it and give the files in it."
            raise refusal(allowance.field, message)
        for part in archive.namelist():
            if part == "content.xml" or re.search(r"worksheets/(?!binaryIndex)", part):
                cells = archive.read(part)
                in_excel = _reach_in_xlsb if part.endswith(".bin") else _reach_in_xlsx
                reach = _reach_in_ods if part == "content.xml" else in_excel
                _refuse_stray_cells(name, *reach(cells), len(cells), allowance.field)


def _refuse_stray_cells(name: str, rows: int, columns: int, size: int, field: str) -> None:
    """The rectangle up to the furthest cell would be held, whatever size the file declares."""
    if rows * columns > max(_CELLS_ALWAYS_ALLOWED, size):
        message = (
            f"{name} is too large: its cells reach row {rows:,} and column {columns:,}, though "
            "nearly all are empty. Delete the stray cells outside the table."
        )
        raise refusal(field, message)
    check_cells(name, rows, columns, field)


def _reach_in_xlsx(xml: bytes) -> tuple[int, int]:
    """The last cell with a value in each row gives its place, such as CV7."""
    rows, last = 0, b""
    for row in xml.split(b"row>"):
        value = row.rfind(b"v>")
        value = max(value, row.rfind(b"is>", max(value, 0)))
        if value > 0 and (place := _XLSX_PLACE.match(row, row.rfind(b' r="', 0, value))):
            rows = max(rows, int(place[2]))
            last = max(last, place[1].rjust(8))
    letters = last.strip()[::-1]
    return rows, sum((letter - 64) * 26**power for power, letter in enumerate(letters))


def _reach_in_xlsb(data: bytes) -> tuple[int, int]:
    """A row's record starts with its number, and a cell's with its column's ([MS-XLSB] 2.1.4)."""
    rows = columns = row = at = 0
    while record := _XLSB_RECORD.match(data, at):
        at, kind = record.end(), record[1][0]
        place = int.from_bytes(data[at : at + 4], "little") + 1
        if kind == _XLSB_ROW:
            row = place
        elif kind in _XLSB_VALUES:
            rows, columns = max(rows, row), max(columns, place)
        at += sum((byte & 0x7F) << 7 * power for power, byte in enumerate(record[2]))
    return rows, columns


def _reach_in_ods(xml: bytes) -> tuple[int, int]:
    """Rows and cells follow each other, and each says how often it is repeated."""
    rows = columns = row = column = 0
    for tag in _ODS_TAG.finditer(xml):
        repeats = int(times[1]) if (times := _ODS_REPEATS.search(tag[2])) else 1
        if tag[1] == b"-cell":
            column += repeats
            if b"value-type" in tag[2]:
                rows, columns = max(rows, row), max(columns, column)
        else:
            row, column = row + repeats if tag[1] else 0, 0
    return rows, columns


def _plain_numbers(row: list) -> list:
    return [int(cell) if type(cell) is float and cell.is_integer() else cell for cell in row]
