"""A lab's fixed list of genes, from a file or from Python."""

import csv
import re
from collections.abc import Iterable, Sequence
from itertools import chain, zip_longest
from os import PathLike
from pathlib import Path
from typing import Any

from seqplan.client.errors import InputError

GenesLike = Iterable[str] | str | PathLike[str]

# "x" is what R's write.csv calls a vector.
_HEADING = re.compile(
    r"((ensembl|hgnc|mgi|entrez|external)[ _.]?)?(genes?|mirnas?|features?)?[ _.]?"
    r"(ids?|names?|symbols?|list)?|x",
    re.I,
)
_FIGURE = re.compile(r"[-+]?[\d.,]+(e[-+]?\d+)?|NA", re.I)
_DELIMITERS = {"\t": "\t", '" "': " ", '","': ",", ";": ";"}  # by what gives each away
_WORKBOOKS = (".xlsx", ".xls", ".ods")


def fixed_list(genes: GenesLike) -> dict[str, Any]:
    """Return the change to a spec that makes every pipeline use these genes. Text is a path."""
    names = _read(Path(genes)) if isinstance(genes, str | PathLike) else list(map(str, genes))
    return {"analysis.selection": {"name": "list", "genes": names}, "analysis.features": None}


def _read(path: Path) -> list[str]:
    """Take a table's column of genes, or without one every cell."""
    try:
        rows = (_worksheet if path.suffix.lower() in _WORKBOOKS else _text)(path.expanduser())
    except OSError as error:
        reason = error.strerror or error
        raise InputError(f"the list of genes {path} cannot be read: {reason}") from None
    rows = [[cell.strip() for cell in row] for row in rows]
    rows = [row for row in rows if any(row) and not row[0].startswith("#")]
    column = _column_of_genes(rows) if rows else None
    if not (genes := list(filter(None, chain(*rows) if column is None else column))):
        raise InputError(f"{path} names no gene; write one on each line")
    return genes


def _text(path: Path) -> Iterable[list[str]]:
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it with one gene on each line") from None
    text = "\n".join(line for line in lines if not line.startswith("#"))
    is_pasted = "," not in text and "\n" not in text.strip()  # one line, with spaces between
    plainest = " " if is_pasted else ","
    delimiter = next((_DELIMITERS[mark] for mark in _DELIMITERS if mark in text), plainest)
    try:
        return list(csv.reader(text.splitlines(), delimiter=delimiter))
    except csv.Error as error:
        raise InputError(f"{path} is not a list of genes: {error}") from None


def _worksheet(path: Path) -> Iterable[list[str]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_path(path)
        rows = book.get_sheet_by_index(0, load_merged_cells=False).to_python()
    except CalamineError as error:
        raise InputError(f"{path} is not a workbook that can be read: {error}") from None
    # A workbook holds an Entrez id as a float.
    return [[f"{c:.15g}" if isinstance(c, float) else str(c) for c in row] for row in rows]


def _column_of_genes(rows: list[list[str]]) -> Sequence[str] | None:
    """The first that is headed as genes, or else the first of a table of figures."""
    # R's write.table leaves the row names without a heading.
    headings = [""] * (max(map(len, rows)) - len(rows[0])) + rows[0]
    columns = list(zip_longest(headings, *rows[1:], fillvalue=""))
    for heading, *cells in columns:
        numbers_the_rows = heading.lower() == "id" and columns[1:] and _are_figures(cells)
        if heading and _HEADING.fullmatch(heading) and not numbers_the_rows:
            return cells
    (heading, *names), *others = columns
    above_figures = [
        above
        for above, *cells in others
        # Whole numbers in a grid of names may be Entrez ids.
        if cells and _are_figures(cells) and not (heading and "".join(cells).isdecimal())
    ]
    genes = [heading, *names] if heading and _are_figures(above_figures) else names  # no header
    return genes if above_figures and not _are_figures(genes) else None


def _are_figures(cells: Sequence[str]) -> bool:
    return all(map(_FIGURE.fullmatch, cells))
