"""Spreadsheet files, turned into the delimited text that they would be saved as."""

import csv
import io
import re
import zipfile
import zlib
from collections.abc import Iterator

from seqplan_service.datasets.delimited import Delimited
from seqplan_service.datasets.files import OLD_EXCEL, ZIP
from seqplan_service.datasets.limits import Allowance, check_cells
from seqplan_service.datasets.refusal import refusal

_LAST_CELL = re.compile(rb'<(?:\w+:)?dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')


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
        texts = {
            title: _as_text(sheet.iter_rows()) for title, sheet in sheets.items() if sheet.height
        }
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise refusal(allowance.field, f"{name} cannot be read as a workbook: {error}") from error
    if not texts:
        raise refusal(allowance.field, f"{name} is empty")
    return {
        title: Delimited(name, allowance.field, text, from_workbook=True)
        for title, text in texts.items()
    }


def _check_size(name: str, data: bytes, allowance: Allowance) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        allowance.spend(name, max(sum(part.file_size for part in archive.filelist) - len(data), 0))
        if not {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
            message = f"{name} is an archive. Unpack it and give the files in it."
            raise refusal(allowance.field, message)
        # One stray cell far away makes the whole rectangle up to it be held in memory.
        for part in archive.filelist:
            with archive.open(part) as stream:
                corner = _LAST_CELL.search(stream.read(4096))
            if corner:
                columns = sum((c - 64) * 26**place for place, c in enumerate(corner[1][::-1]))
                check_cells(name, int(corner[2]), columns, allowance.field)


def _as_text(rows: Iterator[list]) -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(
        [int(cell) if type(cell) is float and cell.is_integer() else cell for cell in row]
        for row in rows
    )
    return text.getvalue().encode()
