"""Multiplying out the lists of a `data` or `analysis` section."""

import itertools
import math
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from seqplan_workers.checking import as_mapping
from seqplan_workers.errors import Problem, SpecError
from seqplan_workers.spec.limits import too_many

Block = dict[str, Any]


@dataclass(frozen=True)
class Verbatim:
    """One value, whatever lists it holds."""

    value: Any


def with_verbatim(block: Block, names: Collection[str]) -> Block:
    """Mark the fields of these names, which are not axes."""
    return {k: Verbatim(v) if str(k).strip().lower() in names else v for k, v in block.items()}


def blocks_of(section: Any, place: str) -> list[Block]:
    """A section is one block of fields, or a list of them."""
    return [as_mapping(block, place) for block in values_of(section, place)]


def values_of(written: Any, place: str) -> list[Any]:
    if written == []:
        raise SpecError(Problem(place, "is an empty list; give at least one value, or remove it"))
    return written if isinstance(written, list) else [written]


def numbered(blocks: list[Block]) -> list[tuple[int | None, Block]]:
    """A section's only block needs no number."""
    return list(enumerate(blocks)) if len(blocks) > 1 else [(None, blocks[0])]


@contextmanager
def in_block(place: str, number: int | None) -> Iterator[None]:
    """Say of each fault in this section's fields which block has it."""
    try:
        yield
    except SpecError as error:
        raise SpecError(
            *(
                each._replace(block=number) if each.field.partition(".")[0] == place else each
                for each in error.problems
            )
        ) from None


def combinations(
    blocks: list[Block], place: str, limit: int, counted: str
) -> Iterator[tuple[int | None, Block]]:
    """Yield every combination of each block's axes, the last changing fastest, with its block."""
    size = sum(_size(block) for block in blocks)
    if size > limit:
        raise too_many(place, size, limit, counted)
    for number, block in numbered(blocks):
        with in_block(place, number):
            points = _points(block, place)
        yield from ((number, point) for point in points)


def _size(written: Any) -> int:
    if isinstance(written, dict):
        return math.prod(map(_size, written.values()))
    return max(1, sum(map(_size, written))) if isinstance(written, list) else 1


def _points(written: Any, place: str) -> list[Any]:
    """A part's own settings may be axes too: `{name: svm, cost: [1, 10]}`."""
    if isinstance(written, dict):
        axes = [_points(value, f"{place}.{name}") for name, value in written.items()]
        return [dict(zip(written, point, strict=True)) for point in itertools.product(*axes)]
    if not isinstance(written, list):
        return [written.value if isinstance(written, Verbatim) else written]
    if any(isinstance(value, list) for value in written):
        fix = "write one flat list, and a range of reads as 250K-300K"
        raise SpecError(Problem(place, f"has a list inside a list; {fix}"))
    return [point for value in values_of(written, place) for point in _points(value, place)]
