"""Printing. Users' text is never read as markup or as terminal codes."""

import json
import re
import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def say(text: str = "") -> None:
    print(_printable(text), flush=True)


def say_wrapped(text: str, bullet: str = "") -> None:
    """Wrap a paragraph for a terminal; in a pipe it stays one line, which grep can match."""
    if sys.stdout.isatty():
        width = min(shutil.get_terminal_size().columns, 100)
        say(textwrap.fill(text, width, initial_indent=bullet, subsequent_indent=" " * len(bullet)))
    else:
        say(bullet + text)


def remark(text: str) -> None:
    """Say something that is not the result, so that `--json` output stays clean."""
    print(_printable(text), file=sys.stderr, flush=True)


def complain(text: str) -> None:
    for line in text.splitlines():
        remark(f"error: {line}")


def say_json(value: Any) -> None:
    print(json.dumps(value, indent=2))


def say_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for title in header:
        table.add_column(_printable(title), overflow="fold")
    for row in rows:
        table.add_row(*("" if cell is None else _printable(str(cell)) for cell in row))
    width = None if sys.stdout.isatty() else 1000
    Console(markup=False, emoji=False, highlight=False, width=width).print(table)


def _printable(text: str) -> str:
    return _CONTROL.sub("\N{REPLACEMENT CHARACTER}", text)
