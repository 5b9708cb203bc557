"""Columns of a sample sheet that fix the class, judged by their values and not by their names."""

import re
from collections.abc import Sequence
from dataclasses import replace

from scipy.special import chdtrc

from seqplan_workers.arrays import Array
from seqplan_workers.dataset import DatasetFacts, is_blank
from seqplan_workers.models.resample.cohort import Cohort, cross_table, number

_LARGEST_P_VALUE = 0.02
_NO_OR_YES = ({"0", "1"}, {"no", "yes"}, {"n", "y"}, {"false", "true"}, {"f", "t"})
_STEM = 4  # letters: enough for tumor and tumour, or control and controls


def fixing_columns(facts: DatasetFacts, cohort: Cohort) -> list[str]:
    """Name those that, as batches, could not be told from the class, and do not just restate it."""
    found = []
    for name, column in facts.columns.items():
        values = ["" if is_blank(column[row]) else column[row] for row in cohort.rows]
        codes = number(values)
        by_class = [
            {v for v, own in zip(values, cohort.labels, strict=True) if own == label}
            for label in range(len(facts.classes))
        ]
        if (
            not replace(cohort, batches=codes).separable
            and _divides_beyond_chance(cross_table(codes, cohort.labels), cohort)
            and {""} not in by_class  # it describes one class alone, as a tumour's stage does
            and not _restates(name, by_class, facts.classes)
        ):
            found.append(name)
    return found


def _divides_beyond_chance(table: Array, cohort: Cohort) -> bool:
    """Ids, and values that few samples share, such as ages, fix the class by chance."""
    if not 1 < len(table) <= len(cohort.donor_classes) / 2:
        return False
    expected = table.sum(axis=1, keepdims=True) * table.sum(axis=0) / table.sum()
    chi_square = ((table - expected) ** 2 / expected).sum()
    is_exact = (table > 0).sum(axis=1).max() == 1
    degrees = (table.shape[0] - 1) * (table.shape[1] - 1)
    return is_exact or chdtrc(degrees, chi_square) <= _LARGEST_P_VALUE


def _restates(name: str, by_class: list[set[str]], classes: Sequence[str]) -> bool:
    """Its values spell the classes' names, or it says yes or no to a class that it is named for."""
    named = zip(by_class, classes, strict=True)
    if all(_spells(name, value, own) for values, own in named for value in values):
        return True
    answers = {value.casefold() for values in by_class for value in values}
    return answers in _NO_OR_YES and any(_alike(name, each) for each in classes)


def _spells(column: str, value: str, class_name: str) -> bool:
    """A value may need its heading to do so, as 7 under "day" does."""
    return _alike(value, class_name) or _stems(f"{column} {value}") == _stems(class_name)


def _alike(text: str, class_name: str) -> bool:
    """Whether one is the other's initial, or all words of one have their stems in the other.

    A letter or a number in common is not enough: site A need have nothing to do with type A.
    """
    first, second = sorted(
        (_stems(text), _stems(class_name)), key=lambda stems: len("".join(stems))
    )
    if not first:
        return False
    has_word = any(len(stem) > 1 and stem.isalpha() for stem in first)
    return first in (second, [second[0][0]]) or (has_word and set(first) <= set(second))


def _stems(text: str) -> list[str]:
    return [word[:_STEM] for word in re.findall(r"[^\W\d_]+|\d+", text.casefold())]
