"""`--classes` takes any number of names, which Typer has no kind of option for."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from typer.core import TyperCommand

_FLAG = "--classes"


class Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        return super().parse_args(ctx, list(with_a_flag_for_each_class(args)))


def with_a_flag_for_each_class(words: list[str]) -> Iterator[str]:
    """The first two names can be anything. More follow until an option, or the counts."""
    names, is_listing = 0, False
    for before, word in zip(["", *words], words, strict=False):
        if before == _FLAG or word.startswith(f"{_FLAG}="):
            names, is_listing = names + 1, True
        elif is_listing and not word.startswith("--") and (names < 2 or _is_class(word, words[0])):
            names += 1
            yield _FLAG
        else:
            is_listing = False
        yield word


def _is_class(word: str, first_word: str) -> bool:
    """A folder may be named after a class, so it holds counts only if the counts are not first."""
    is_counts = Path(word).is_file() or (Path(word).is_dir() and first_word.startswith("-"))
    return word != "-h" and not is_counts
