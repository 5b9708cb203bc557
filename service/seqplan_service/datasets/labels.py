"""From a column of the sheet to two classes."""

import re
from collections import Counter

from pydantic import BaseModel

from seqplan_service.datasets.options import ReadOptions
from seqplan_service.datasets.refusal import listed, refusal
from seqplan_workers.models.resample.cohort import FEWEST_PER_CLASS, column_name, is_blank

_REFERENCE_CLASS = re.compile(
    r"(normal|control|ctrl|ctl|healthy|wt|wild.?type|mock|vehicle|dmso|benign|baseline|negative)s?"
    r"(\b|_|\d).*|(normal|control|ctrl|healthy|wt|wild.?type|mock|vehicle|dmso|benign|no|false)"
    r"|(non|not[ _-]|un(treated|infected|affected|stimulated|exposed)).*"
    r"|[^/]*[-−]|(.*[\W_])?neg(ative)?",
    re.IGNORECASE,
)


class Labelling(BaseModel, frozen=True):
    """Which samples are compared, and as what."""

    column: str
    classes: tuple[str, str]
    rows: list[int]
    labels: list[bool]
    notes: list[str]

    @property
    def sizes(self) -> dict[str, int]:
        return dict(zip(self.classes, map(self.labels.count, (False, True)), strict=True))


def choose_labels(
    sheet: dict[str, list[str]], samples: list[str], label: str | None, options: ReadOptions
) -> Labelling | None:
    """Return None if no label is asked for, and raise SpecError if it cannot serve."""
    if label is None:
        if options.classes or options.positive:
            raise refusal("label", "say with --label which column holds these classes")
        return None
    if not sheet:
        raise refusal("label", f"there is no column {label!r}: give a sample sheet with --sheet")
    column = column_name(list(sheet), label, "label")
    values = sheet[column]
    asked = {name.strip().casefold() for name in options.classes or ()}
    sizes = Counter(v for v in values if not is_blank(v) or v.casefold() in asked)
    classes = _order(_two_classes(column, values, sizes, options.classes), sizes, options)
    for name in classes:
        if sizes[name] < FEWEST_PER_CLASS:
            message = (
                f"class {name!r} is too small to validate: it has {sizes[name]} of the samples, "
                f"and each class needs at least {FEWEST_PER_CLASS}"
            )
            raise refusal("label", message)
    rows = [row for row, value in enumerate(values) if value in classes]
    notes = [f"Class 1, the positive class, is {classes[1]!r}."]
    if blank := [name for name, value in zip(samples, values, strict=True) if value not in sizes]:
        notes.append(f"Left out, with no value for {column!r}: {listed(blank)}.")
    if others := Counter({name: size for name, size in sizes.items() if name not in classes}):
        notes.append(f"Left out the samples of other classes: {_with_sizes(others)}.")
    labels = [values[row] == classes[1] for row in rows]
    return Labelling(column=column, classes=classes, rows=rows, labels=labels, notes=notes)


def _two_classes(
    column: str, values: list[str], sizes: Counter[str], asked: list[str] | None
) -> list[str]:
    if asked:
        classes = [_spelling(name, sizes, "classes") for name in asked]
        if classes[0] == classes[1]:
            raise refusal("classes", f"name two different classes, from: {_with_sizes(sizes)}")
        return classes
    if len(sizes) > 2:
        message = (
            f"column {column!r} has {len(sizes)} classes: {_with_sizes(sizes)}. "
            "Choose two with --classes A B."
        )
        raise refusal("classes", message)
    if len(sizes) < 2:
        found = f"one class only, {_with_sizes(sizes)}" if sizes else "no values"
        message = f"column {column!r} has {found}; two classes are needed"
        if sizes and (blank := max(set(values) - set(sizes), default="")):
            message += f". If {blank} is a class and not a gap, say --classes {min(sizes)} {blank}."
        raise refusal("label", message)
    return sorted(sizes, key=_counting_order)


def _counting_order(name: str) -> str:
    """Put Day4 before Day10."""
    return re.sub(r"(?<![\d.])\d+", lambda digits: digits[0].zfill(20), name.casefold())


def _order(classes: list[str], sizes: Counter[str], options: ReadOptions) -> tuple[str, str]:
    classes = sorted(classes, key=lambda name: not _REFERENCE_CLASS.fullmatch(name))
    chosen = Counter({name: sizes[name] for name in classes})
    if options.positive and _spelling(options.positive, chosen, "positive") == classes[0]:
        return classes[1], classes[0]
    return classes[0], classes[1]


def _spelling(wanted: str, sizes: Counter[str], field: str) -> str:
    for name in sorted(sizes, key=lambda name: name != wanted):
        if name.casefold() == wanted.strip().casefold():
            return name
    raise refusal(field, f"there is no class {wanted!r}. The classes are: {_with_sizes(sizes)}.")


def _with_sizes(sizes: Counter[str]) -> str:
    return listed((f"{name} ({size})" for name, size in sorted(sizes.items())), 30)
