"""The comparisons that a sample sheet offers, and the one that its user most likely wants."""

import re
from collections import Counter

from pydantic import BaseModel

from seqplan_service.datasets.donors import ID_WORDS
from seqplan_service.datasets.labels import class_order, known_classes, positive_of
from seqplan_workers.dataset import FEWEST_PER_CLASS, MOST_CLASSES, is_blank

_MOST_LISTED = 100
# What the heading of a label column says, from the strongest sign down.
_LABEL_SIGNS = [
    re.compile(words, re.IGNORECASE)
    for words in (
        "condition|class|label|diagnos|disease|phenotype|outcome|treat",
        "group|status|respon|genotype|(sample|tissue).?type",
    )
]


class ClassSize(BaseModel, frozen=True):
    name: str
    samples: int
    enough: bool  # to be compared


class LabelColumn(BaseModel, frozen=True):
    """A column that divides the samples, and those of its classes to offer first."""

    name: str
    classes: list[ClassSize]  # among all the upload's samples, references first
    chosen: list[str]
    positive: str | None  # if two are chosen


class ClassChoices(BaseModel, frozen=True):
    """The dataset's present choice is the one offered first, where it has one."""

    label: str | None
    columns: list[LabelColumn]


def class_choices(
    sheet: dict[str, list[str]], label: str | None, classes: list[str]
) -> ClassChoices:
    """`label` and `classes`, class 0 first, are the present choice."""
    offered = (
        _column(name, values, classes if name == label else []) for name, values in sheet.items()
    )
    columns = list(filter(None, offered))
    likely = min(columns, key=_unlikeness, default=None)
    return ClassChoices(label=label or (likely.name if likely else None), columns=columns)


def _column(name: str, values: list[str], chosen: list[str]) -> LabelColumn | None:
    sizes = Counter(filter(None, values))
    listed = class_order({value for value, _ in sizes.most_common(_MOST_LISTED)} | set(chosen))
    usable = [value for value in listed if sizes[value] >= FEWEST_PER_CLASS]
    if len(usable) < 2:
        return None
    # NA is a gap, unless there is nothing else to compare with.
    offered = known if len(known := known_classes(usable)) > 1 else usable
    largest = sorted(offered, key=sizes.__getitem__, reverse=True)[:MOST_CLASSES]
    chosen = chosen or [value for value in offered if value in largest]
    return LabelColumn(
        name=name,
        classes=[
            ClassSize(name=each, samples=sizes[each], enough=each in usable) for each in listed
        ],
        chosen=chosen,
        positive=positive_of(chosen),
    )


def _unlikeness(column: LabelColumn) -> tuple[int, ...]:
    return (
        any(map(is_blank, column.chosen)),
        *(not sign.search(column.name) for sign in _LABEL_SIGNS),
        bool(ID_WORDS.search(column.name)),
        len(column.classes),
    )
