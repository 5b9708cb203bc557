"""What else, besides expression, predicts the label."""

import re
from collections import Counter
from collections.abc import Callable
from datetime import date

import numpy as np

from seqplan_service.cautions import Caution
from seqplan_service.datasets import association
from seqplan_service.datasets.description import BatchCheck, Confounder, SheetColumn
from seqplan_service.datasets.donors import DONOR_WORDS, ID_WORDS, donor_columns
from seqplan_workers.arrays import Floats, Indices, Labels
from seqplan_workers.dataset import DatasetFacts, column_name, is_blank
from seqplan_workers.models.resample.cohort import cohort_of, number
from seqplan_workers.numerics.keys import derive_key, generator

# A flag needs an association that is both large enough to matter and unlikely to be chance.
_LEAST_GAIN = 1.1  # in balanced accuracy, as a multiple of a guess's
_LARGEST_P_VALUE = 0.02
_SHUFFLES = 1_000
_MOST_LISTED_VALUES = 30
_FEWEST_NUMERIC_VALUES = 6


def confounders(facts: DatasetFacts, min_reads: float | str | None = None) -> list[Confounder]:
    """Flag each sheet column, and library size, that predicts the label; the best one first."""
    cohort = cohort_of(facts, min_reads=min_reads)
    labels = cohort.labels
    random = generator(derive_key(0, "confounding"))
    labellings = np.vstack([labels, random.permuted(np.tile(labels, (_SHUFFLES, 1)), axis=1)])
    found = [_as_measurement(None, cohort.library_sizes, labellings)]
    donors = donor_columns(facts.columns, facts.labels)
    for name, column in facts.columns.items():
        if name in donors:
            continue  # they have a caution of their own
        values = [column[row] for row in cohort.rows]
        readings = [_as_category(name, number(values), labellings)]
        if not ID_WORDS.search(name) and (numbers := _measurements(values)) is not None:
            readings.append(_as_measurement(name, numbers, labellings))
        found.append(min(filter(None, readings), key=_error, default=None))
    return sorted(filter(None, found), key=_error)


def matters(balanced_error: float, classes: int) -> bool:
    """Whether an error is far enough below chance. With two classes, that is 45% or less."""
    return balanced_error <= round(1 - _LEAST_GAIN / classes, 12)


def confounder_caution(flag: Confounder) -> Caution:
    values = {"column": flag.column, "balanced_error": flag.balanced_error}
    option, _ = _remedy(flag.column)
    return Caution(
        code="confounder", values=values, message=flag.message, option=option, value=flag.column
    )


def batch_check(
    facts: DatasetFacts, batch: str, min_reads: float | str | None = None
) -> BatchCheck:
    """Cross class with batch, and find the error from batch alone."""
    column = column_name(list(facts.columns), batch, "data.batch")
    cohort = cohort_of(facts, batch=column, min_reads=min_reads)
    values = [facts.columns[column][row] for row in cohort.rows]
    chance = _chance(len(facts.classes))
    # In a small, well balanced design, the samples left out tilt the rest against themselves.
    error = min(association.error_from_category(number(values), cohort.labels), chance)
    message = (
        f"Batch ({column}) alone gives a balanced error of {error:.1%}; "
        f"chance is {100 * chance:.3g}%."
    )
    if not cohort.separable:
        message += (
            " Class and batch cannot be told apart, because some classes hardly ever share a"
            " batch with the others: with batch taken into account, these data do not show that"
            " they differ."
        )
    return BatchCheck(
        column=column,
        table=class_table(values, cohort.labels.tolist(), facts.classes),
        balanced_error=error,
        separable=cohort.separable,
        message=message,
    )


def class_table(
    values: list[str], labels: list[int], classes: tuple[str, ...]
) -> dict[str, dict[str, int]]:
    """Value to class to samples."""
    cells = Counter(zip(values, labels, strict=True))
    return {
        value: {name: cells[value, label] for label, name in enumerate(classes)}
        for value in sorted(set(values))
    }


def sheet_columns(columns: dict[str, list[str]], facts: DatasetFacts | None) -> list[SheetColumn]:
    described = []
    for name, values in columns.items():
        tally = Counter(values)
        few = len(tally) <= _MOST_LISTED_VALUES and len(tally) < len(values)
        described.append(
            SheetColumn(
                name=name,
                distinct=len(tally),
                values=dict(sorted(tally.items())) if few else {},
                by_class=class_table(values, facts.labels, facts.classes) if few and facts else {},
            )
        )
    return described


def _as_category(column: str, codes: Indices, labellings: Labels) -> Confounder | None:
    error = association.error_from_category(codes, labellings[0])
    return _flag(column, error, codes, labellings, association.category_p_value)


def _as_measurement(column: str | None, values: Floats, labellings: Labels) -> Confounder | None:
    if values.min() == values.max():
        return None
    steps = association.between_cuts(values)
    error = association.error_from_cuts(steps, labellings[0])
    return _flag(column, error, steps, labellings, association.cut_p_value)


def _measurements(values: list[str]) -> Floats | None:
    """Read a column such as age, RIN or a date, with the median for its blanks."""
    try:
        numbers = np.array([np.nan if is_blank(value) else _measured(value) for value in values])
    except ValueError:
        return None
    known = np.isfinite(numbers)
    distinct = np.unique(numbers[known])
    is_row_number = len(distinct) == len(values) and np.all(np.diff(distinct) == 1)
    if len(distinct) < _FEWEST_NUMERIC_VALUES or is_row_number:
        return None
    return np.where(known, numbers, np.median(numbers[known]))


def _measured(value: str) -> float:
    if re.match(r"\d{4}-\d\d-\d\d", value):
        return date.fromisoformat(value[:10]).toordinal()
    return float(value.replace(",", "."))


def _flag(
    column: str | None,
    error: float,
    codes: Indices,
    labellings: Labels,
    test: Callable[[Indices, Labels], float],
) -> Confounder | None:
    """No column means library size."""
    classes = int(labellings[0].max()) + 1
    if not matters(error, classes):
        return None
    # With a handful of samples even a perfect match can be chance, but it confounds all the same.
    perfect = error < 1e-9 and column is not None
    if (p_value := test(codes, labellings)) > _LARGEST_P_VALUE and not perfect:
        return None
    message = (
        f"{'Library size' if column is None else f'Column {column!r}'} alone predicts the label, "
        f"with a balanced error of {error:.1%} (chance is {100 * _chance(classes):.3g}%), so a "
        f"classifier may be learning that instead. {_remedy(column)[1]}"
    )
    return Confounder(column=column, balanced_error=error, p_value=p_value, message=message)


def _remedy(column: str | None) -> tuple[str | None, str]:
    """The option that answers a confounder, and what to do in words."""
    if column is None:
        return None, "Check the result with all libraries thinned to one depth."
    if DONOR_WORDS.search(column):
        return "group", "Keep each donor's samples together."
    return "batch", "If it is not part of the biology, name it as the batch."


def _chance(classes: int) -> float:
    return 1 - 1 / classes


def _error(flag: Confounder) -> float:
    return flag.balanced_error
