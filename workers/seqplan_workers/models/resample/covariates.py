"""Columns of the sample sheet as predictors, such as age and sex."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from seqplan_workers.arrays import Floats, Indices
from seqplan_workers.dataset import DatasetFacts, column_name, is_blank
from seqplan_workers.errors import Problem, SpecError

MOST_COVARIATES = 30
_MOST_CATEGORIES = 20
_FIELD = "data.covariates"
# Three digits after a comma could be thousands, so they make no number.
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+|\d+,(?!\d{3}$)\d+)(e[-+]?\d{1,2})?", re.IGNORECASE)


@dataclass(frozen=True)
class Covariate:
    """One column, for the samples that are used."""

    name: str
    values: Floats  # the number, or the category's place in `categories`; NaN where blank
    categories: list[str]  # empty for a column of numbers

    def as_predictors(self) -> Floats:
        """Samples × predictors: the number itself, or 0 and 1 for each category but the first."""
        values = self.values[:, None]
        if not self.categories:
            return values
        return np.where(np.isnan(values), np.nan, values == np.arange(1, len(self.categories)))


def covariates_of(facts: DatasetFacts, columns: Sequence[str], rows: Indices) -> list[Covariate]:
    """Read these columns, or raise SpecError for one that cannot be a predictor."""
    names = dict.fromkeys(column_name(list(facts.columns), each, _FIELD) for each in columns)
    labels = [facts.labels[row] for row in rows]
    return [_read(name, [facts.columns[name][row] for row in rows], labels) for name in names]


def _read(name: str, cells: list[str], labels: list[int]) -> Covariate:
    known = [(cell.casefold(), label) for cell, label in zip(cells, labels, strict=True)]
    known = [(cell, label) for cell, label in known if not is_blank(cell)]
    distinct = sorted({cell for cell, _ in known})
    if len(distinct) < 2:
        raise _refusal(name, "is the same for every sample that has a value")
    if len(distinct) == len(set(known)) == len(set(labels)) == len({own for _, own in known}):
        raise _refusal(name, "only restates the class, so it would predict it perfectly")
    words = [cell for cell in distinct if not _NUMBER.fullmatch(cell)]
    if not words:
        numbers = [np.nan if is_blank(cell) else float(cell.replace(",", ".")) for cell in cells]
        return Covariate(name, np.array(numbers), [])
    if len(words) < len(distinct) - len(words):
        raise _refusal(name, f"holds numbers, but also {words[0]!r}. Correct or empty that cell")
    if len(distinct) > min(_MOST_CATEGORIES, len(known) / 2):
        raise _refusal(name, f"has {len(distinct)} different values, too many for categories")
    places = {cell: place for place, cell in enumerate(distinct)}
    spellings = {cell.casefold(): cell for cell in reversed(cells)}
    values = np.array([places.get(cell.casefold(), np.nan) for cell in cells], dtype=np.float64)
    return Covariate(name, values, [spellings[cell] for cell in distinct])


def _refusal(name: str, reason: str) -> SpecError:
    return SpecError(Problem(_FIELD, f"column {name!r} {reason}."))
