"""What commands add to Typer's: options that take any number of names, and flags in errors."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from typer.core import TyperCommand

from seqplan.cli.flags import by_flags
from seqplan.client.errors import InputError

_FEWEST_NAMES = {"--classes": 2, "--covariates": 1}


class Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        for flag, fewest in _FEWEST_NAMES.items():
            args = list(_with_a_flag_for_each_name(args, flag, fewest))
        return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            given = {name for name, value in ctx.params.items() if value not in (None, ())}
            options = (each for each in self.params if each.param_type_name == "option")
            flags = {str(each.name): each.opts[0] for each in options if each.name in given}
            raise by_flags(error, flags) from None


def _with_a_flag_for_each_name(words: list[str], flag: str, fewest: int) -> Iterator[str]:
    """The first names can be anything. More follow until an option, or the counts."""
    names, is_listing = 0, False
    for before, word in zip(["", *words], words, strict=False):
        may_follow = is_listing and not word.startswith("--")
        if before == flag or word.startswith(f"{flag}="):
            names, is_listing = names + 1, True
        elif may_follow and (names < fewest or _is_name(word, words[0])):
            names += 1
            yield flag
        else:
            is_listing = False
        yield word


def _is_name(word: str, first_word: str) -> bool:
    """A folder may be named after a class, so it holds counts only if the counts are not first."""
    is_counts = Path(word).is_file() or (Path(word).is_dir() and first_word.startswith("-"))
    return word != "-h" and not is_counts
