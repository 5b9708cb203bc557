"""A lab's fixed list of genes, from a file or from Python."""

import csv
import re
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any

from seqplan.client.errors import InputError

GenesLike = Iterable[str] | str | PathLike[str]

# "x" is what R's write.csv calls a vector.
_HEADING = re.compile(
    r"((ensembl|hgnc|entrez)[ _.]?)?(genes?)?[ _.]?(ids?|names?|symbols?)?|x", re.I
)


def fixed_list(genes: GenesLike) -> dict[str, Any]:
    """Return the change to a spec that makes every pipeline use these genes. Text is a path."""
    names = _read(Path(genes)) if isinstance(genes, str | PathLike) else list(map(str, genes))
    return {"analysis.selection": {"name": "list", "genes": names}, "analysis.features": None}


def _read(path: Path) -> list[str]:
    """Take the first column that is headed as genes, or without such a heading every cell."""
    try:
        lines = path.expanduser().read_text(encoding="utf-8-sig").splitlines()
    except OSError as error:
        raise InputError(f"the list of genes {path} cannot be read: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it with one gene on each line") from None
    lines = [line for line in lines if line.strip() and line[0] != "#"]
    delimiter = next((mark for mark in "\t;" if any(mark in line for line in lines)), ",")
    rows = [[cell.strip() for cell in row] for row in csv.reader(lines, delimiter=delimiter)]
    for column, heading in enumerate(rows[0] if rows else []):
        if heading and _HEADING.fullmatch(heading):
            # R's write.table leaves the column of row names without a heading.
            shift = max(max(map(len, rows)) - len(rows[0]), 0)
            rows = [row[column + shift :][:1] for row in rows[1:]]
            break
    if not (genes := [cell for row in rows for cell in row if cell]):
        raise InputError(f"{path} names no gene; write one on each line")
    return genes
