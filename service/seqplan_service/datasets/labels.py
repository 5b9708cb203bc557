"""From a column of the sheet to classes."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cmp_to_key

from pydantic import BaseModel

from seqplan_service.datasets.options import ReadOptions
from seqplan_service.datasets.refusal import listed, refusal
from seqplan_workers.dataset import FEWEST_PER_CLASS, MOST_CLASSES, column_name, is_blank

_MOST_IN_A_NAME = 4
_CONTROL = (
    r"(normal|control|ctrl|ctl|ctr|cntrl|healthy|wt|wild ?type|mock|vehicle|veh|dmso|pbs|saline"
    r"|sham|placebo|benign|baseline|scr|scrambled?|ntc)s?"
)
# What marks a class as the one compared against, from the strongest sign down.
_REFERENCE_SIGNS = [
    re.compile(rf"\b({pattern})\b")
    for pattern in (
        rf"(?<!non )(?<!not )(si|sh|sg)?{_CONTROL}",
        r"non\w*|not?|never|un\w+ed|unstim|without|free|neg(ative)?|minus|false|absent",
        r"adjacent|parental|naive|empty|vector|ev|gfp|luc|na?t|nc|hc|cont?|ref(erence)?|pre|before"
        r"|norm|nl|cn|hv|ut|et ?oh|water|ig ?g|(peri|para) ?(tumou?r|cancer)\w*|neurotypical"
        r"|low|lean|young|sensitive|living|resting|normoxi[ac]",
    )
]
_NEGATED_CONTROL = re.compile(rf"\b(non|not|un|ab) ?{_CONTROL}\b")
_MINUS = re.compile(r"(?<=\w)[-−–](?!\w)|(?<!\S)[-−–](?=\w|$)")  # ER-, -dox; not a hyphen
_GENOTYPE = re.compile(r"[-−+]/[-−+]")
# Controls written in signs and digits, which would not survive as words.
_CONTROL_IN_SIGNS = re.compile(r"(?<![a-z])(col-?0|(dd?)?h2o)(?![a-z\d])|\+/\+", re.IGNORECASE)
_FLOXED = re.compile(r"(f|fl|flox)/\1", re.IGNORECASE)  # the control, unless it has Cre too
_WORD_BREAK = re.compile(
    r"(?<=[a-z])(?=[A-Z])|(?<=\D)(?=\d)|(?<=\d)(?=\D)|[\W_]+"
    rf"|(?<=[A-Z]{{2}})(?=.[a-z])(?=(?i:{_CONTROL}|un\w+ed)(?![a-z]))"  # WTmock, KOCtrl
    r"|(?<=WT)(?=[A-Z]?[a-z]{2})"
)
# How clinical tables say that a label is not known.
_NOT_KNOWN = re.compile(
    r"\W*(unknown|missing|n\.a|not[ _](available|applicable|assessed|determined|evaluated|known"
    r"|reported))\W*|[?.]|'?--",
    re.IGNORECASE,
)


class Labelling(BaseModel, frozen=True):
    """Which samples are compared, and as what."""

    column: str
    classes: tuple[str, ...]
    rows: list[int]
    labels: list[int]  # each row's place in `classes`
    notes: list[str]

    @property
    def sizes(self) -> dict[str, int]:
        return {name: self.labels.count(place) for place, name in enumerate(self.classes)}


def positive_of(classes: Sequence[str]) -> str | None:
    """Only two classes have a positive one."""
    return classes[1] if len(classes) == 2 else None


def comparison_name(classes: Sequence[str]) -> str:
    """Such as "tumour against normal"."""
    if positive := positive_of(classes):
        return f"{positive} against {classes[0]}"
    names = (f"“{name}”" if "," in name else name for name in classes)
    return f"{len(classes)} classes ({listed(names, _MOST_IN_A_NAME)})"


def known_classes(values: Iterable[str]) -> list[str]:
    """Leave out the gaps. A word such as "unknown" is one, unless it is needed as a class."""
    named = [value for value in dict.fromkeys(values) if not is_blank(value)]
    known = [value for value in named if not _NOT_KNOWN.fullmatch(value)]
    return known if len(known) > 1 else named


def class_order(names: Iterable[str]) -> list[str]:
    """Order any classes, from the one that is most like a reference."""
    return _references_first(sorted(names, key=_usual_order))


def choose_labels(
    sheet: dict[str, list[str]], samples: list[str], label: str | None, options: ReadOptions
) -> Labelling | None:
    """Return None if no label is asked for, and raise SpecError if it cannot serve."""
    if label is None:
        if options.classes or options.positive:
            raise refusal("label", "say which column holds these classes", "label")
        return None
    if not sheet:
        raise refusal("label", f"there is no column {label!r}: give a sample sheet", "sheet")
    column = column_name(list(sheet), label, "label")
    values = sheet[column]
    asked = {name.strip().casefold() for name in options.classes or ()}
    known = set(known_classes(values))
    sizes = Counter(value for value in values if value in known or value.casefold() in asked)
    chosen = _asked(sizes, options.classes) if options.classes else _all(column, values, sizes)
    classes = _order(chosen, sizes, options.positive)
    _refuse_small_classes(classes, sizes)
    rows = [row for row, value in enumerate(values) if value in classes]
    positive = positive_of(classes)
    notes = [f"Class 1, the positive class, is {positive!r}."] if positive else []
    if blank := [name for name, value in zip(samples, values, strict=True) if value not in sizes]:
        notes.append(f"Left out, with no value for {column!r}: {listed(blank)}.")
    if others := Counter({name: size for name, size in sizes.items() if name not in classes}):
        notes.append(f"Left out the samples of other classes: {_with_sizes(others)}.")
    labels = [classes.index(values[row]) for row in rows]
    return Labelling(column=column, classes=classes, rows=rows, labels=labels, notes=notes)


def _asked(sizes: Counter[str], names: list[str]) -> list[str]:
    classes = list(dict.fromkeys(_spelling(name, sizes, "classes") for name in names))
    if len(classes) < 2:
        raise refusal("classes", f"name two or more different classes, from: {_with_sizes(sizes)}")
    return classes


def _all(column: str, values: list[str], sizes: Counter[str]) -> list[str]:
    if len(sizes) > MOST_CLASSES:
        message = (
            f"column {column!r} has {len(sizes):,} classes, and the limit is {MOST_CLASSES}: "
            f"{_with_sizes(sizes)}. Take another column, or choose among them."
        )
        raise refusal("classes", message, "classes")
    if len(sizes) < 2:
        found = f"one class only, {_with_sizes(sizes)}" if sizes else "no values"
        message = f"column {column!r} has {found}; at least two classes are needed"
        if sizes and (blank := max(set(values) - set(sizes), default="")):
            message += f". If {blank} is a class and not a gap, name both classes."
            raise refusal("label", message, "classes", [min(sizes), blank])
        raise refusal("label", message)
    return sorted(sizes, key=_usual_order)


def _refuse_small_classes(classes: Sequence[str], sizes: Counter[str]) -> None:
    small = Counter({name: sizes[name] for name in classes if sizes[name] < FEWEST_PER_CLASS})
    if not small:
        return
    if len(small) == 1:
        [(name, size)] = small.items()
        message = f"class {name!r} is too small to validate: it has {size} of the samples, and "
    else:
        message = f"the classes {_with_sizes(small)} are too small to validate: "
    message += f"each class needs at least {FEWEST_PER_CLASS}"
    if len(others := [name for name in classes if name not in small]) < 2:
        raise refusal("label", message)
    message += f". To leave {'it' if len(small) == 1 else 'them'} out, choose the other classes."
    raise refusal("label", message, "classes", others)


def _usual_order(name: str) -> tuple[bool, str]:
    """Put NA before any name, and Day4 before Day10."""
    padded = re.sub(r"(?<![\d.])\d+", lambda digits: digits[0].zfill(20), name.casefold())
    return not is_blank(name), padded


def _order(classes: list[str], sizes: Counter[str], positive: str | None) -> tuple[str, ...]:
    ordered = _references_first(classes)
    if not positive:
        return tuple(ordered)
    chosen = Counter({name: sizes[name] for name in classes})
    last = _spelling(positive, chosen, "positive")
    if not positive_of(classes):
        message = (
            f"only two classes have a positive one, and here are {len(classes)}: "
            f"{_with_sizes(chosen)}. Do without it, or choose two."
        )
        raise refusal("positive", message, "classes")
    return tuple(sorted(ordered, key=last.__eq__))


def _references_first(names: list[str]) -> list[str]:
    def compare(one: str, other: str) -> int:
        own, others = _reference_signs(one, other), _reference_signs(other, one)
        return (own < others) - (own > others)

    return sorted(names, key=cmp_to_key(compare))


def _reference_signs(name: str, other: str) -> list[bool]:
    """Only the words that tell two names apart count: "WT treated" against "WT untreated"."""
    words, others = _words(name), _words(other)
    own = " ".join(word for word in words if word not in others)
    return [
        not _NEGATED_CONTROL.search(" ".join(words)),
        *(bool(sign.search(own)) for sign in _REFERENCE_SIGNS),
        "".join(others) in ("".join(words).removeprefix(no) for no in ("un", "in", "a"))
        and len(other) > 3,
        own in ("c", "n") and len("".join(others)) > len("".join(words)),  # C against AD, not B
    ]


def _words(name: str) -> list[str]:
    name = _CONTROL_IN_SIGNS.sub(" reference ", name)
    if "cre" not in name.casefold():
        name = _FLOXED.sub(" reference ", name)
    name = _MINUS.sub(" minus ", _GENOTYPE.sub(" ", name))
    return _WORD_BREAK.sub(" ", name).casefold().split()


def _spelling(wanted: str, sizes: Counter[str], field: str) -> str:
    for name in sorted(sizes, key=lambda name: name != wanted):
        if name.casefold() == wanted.strip().casefold():
            return name
    raise refusal(field, f"there is no class {wanted!r}. The classes are: {_with_sizes(sizes)}.")


def _with_sizes(sizes: Counter[str]) -> str:
    return listed((f"{name} ({size})" for name, size in sorted(sizes.items())), 30)
