"""The kinds of block that report.typ can set. Every string in them is shown as it is."""

from collections.abc import Sequence
from typing import Any

from seqplan_service.advice.types import Table
from seqplan_service.render import figures
from seqplan_service.tables.source import JobResults

Block = dict[str, Any]


def heading(text: str, new_page: bool = False) -> Block:
    return {"kind": "heading", "text": text, "new_page": new_page}


def paragraph(text: str, keep_with_next: bool = False, lead: str = "") -> Block:
    """A `lead` of a few words opens it in bold."""
    return {"kind": "paragraph", "text": text, "sticky": keep_with_next, "lead": lead}


def bullets(items: Sequence[str]) -> Block:
    return {"kind": "bullets", "items": list(items)}


def references(items: Sequence[str]) -> Block:
    return {"kind": "references", "items": list(items)}


def code(text: str) -> Block:
    return {"kind": "code", "text": text}


def figure(results: JobResults, name: str) -> Block:
    return drawing(figures.svg(results, name), figures.available(results)[name])


def drawing(svg: str, caption: str) -> Block:
    return {"kind": "figure", "svg": svg, "caption": caption}


def table(
    caption: str,
    header: Sequence[str],
    rows: Sequence[Sequence[str]],
    text_columns: int = 1,
    groups: Sequence[tuple[str, int]] = (),
    strong: Sequence[tuple[int, int]] = (),
) -> Block:
    """The first columns hold text and the rest numbers.

    `groups` are titles above the number columns, each with its span; `strong` cells (row, column)
    are set in bold.
    """
    cells = [[[text, False] for text in row] for row in rows]
    for row, column in strong:
        cells[row][column][1] = True
    return {
        "kind": "table",
        "caption": caption,
        "header": list(header),
        "rows": cells,
        "text_columns": text_columns,
        "groups": list(groups),
    }


def ready_table(ready: Table) -> Block:
    row = ready.strong_row
    strong = [] if row is None else [(row, column) for column in range(len(ready.header))]
    return table(ready.caption, ready.header, ready.rows, ready.text_columns, strong=strong)
