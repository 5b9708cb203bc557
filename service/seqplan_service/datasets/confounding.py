"""What else, besides expression, predicts the label."""

import re
from collections import Counter
from datetime import date

import numpy as np

from seqplan_service.cautions import Caution
from seqplan_service.datasets.description import BatchCheck, Confounder, SheetColumn
from seqplan_service.datasets.donors import DONOR_WORDS, ID_WORDS, donor_columns
from seqplan_workers.arrays import Array, Floats, Indices, Labels, Mask, as_labels
from seqplan_workers.dataset import DatasetFacts, column_name, is_blank
from seqplan_workers.models.resample.cohort import cohort_of, cross_table, number
from seqplan_workers.numerics.keys import derive_key, generator

# A flag needs an association that is both large enough to matter and unlikely to be chance.
_LARGEST_ERROR = 0.45
_LARGEST_P_VALUE = 0.02
_SHUFFLES = 1_000
_MOST_LISTED_VALUES = 30
_FEWEST_NUMERIC_VALUES = 6
_THRESHOLDS = 64


def confounders(facts: DatasetFacts, min_reads: float | str | None = None) -> list[Confounder]:
    """Flag each sheet column, and library size, that predicts the label; the best one first."""
    cohort = cohort_of(facts, min_reads=min_reads)
    labels = cohort.labels == 1
    random = generator(derive_key(0, "confounding"))
    shuffles = random.permuted(np.tile(labels, (_SHUFFLES, 1)), axis=1)
    found = [_flag(None, *_by_threshold(cohort.library_sizes, labels, shuffles))]
    donors = donor_columns(facts.columns, facts.labels)
    for name, column in facts.columns.items():
        if name in donors:
            continue  # they have a caution of their own
        values = [column[row] for row in cohort.rows]
        readings = [_flag(name, *_by_category(number(values), labels, shuffles))]
        if not ID_WORDS.search(name) and (numbers := _measurements(values)) is not None:
            readings.append(_flag(name, *_by_threshold(numbers, labels, shuffles)))
        found.append(min(filter(None, readings), key=_error, default=None))
    return sorted(filter(None, found), key=_error)


def confounder_caution(column: str | None, balanced_error: float) -> Caution:
    """Word a confounder. No column means library size."""
    if column is None:
        option, fix = None, "Check the result with all libraries thinned to one depth."
    elif DONOR_WORDS.search(column):
        option, fix = "group", "Keep each donor's samples together."
    else:
        option, fix = "batch", "If it is not part of the biology, name it as the batch."
    message = (
        f"{'Library size' if column is None else f'Column {column!r}'} alone predicts the label, "
        f"with a balanced error of {balanced_error:.1%} (chance is 50%), so a classifier may be "
        f"learning that instead. {fix}"
    )
    values = {"column": column, "balanced_error": balanced_error}
    return Caution(code="confounder", values=values, message=message, option=option, value=column)


def batch_check(
    facts: DatasetFacts, batch: str, min_reads: float | str | None = None
) -> BatchCheck:
    """Cross class with batch, and find the error from batch alone."""
    column = column_name(list(facts.columns), batch, "data.batch")
    cohort = cohort_of(facts, batch=column, min_reads=min_reads)
    values = [facts.columns[column][row] for row in cohort.rows]
    # In a small, well balanced design, the pair that is left out tilts the rest against itself.
    error = min(error_from_category(number(values), cohort.labels), 0.5)
    message = f"Batch ({column}) alone gives a balanced error of {error:.1%}; chance is 50%."
    if not cohort.separable:
        message += (
            " Class and batch cannot be told apart, because hardly any batch holds both classes:"
            " with batch taken into account, these data show nothing about the classes."
        )
    return BatchCheck(
        column=column,
        table=class_table(values, cohort.labels.tolist(), facts.classes),
        balanced_error=error,
        separable=cohort.separable,
        message=message,
    )


def error_from_category(codes: Indices, labels: Labels) -> float:
    """Return the balanced error of predicting the class from a category, such as batch, alone.

    One sample of each class is left out at a time, over all such pairs. Leaving out single
    samples would tilt the rest against them, and make an unrelated category look worse than chance.
    """
    table = cross_table(codes, labels)
    size_0, size_1 = table.sum(axis=0)
    zeros, ones = table.T

    def called_one(rest_0: Array, rest_1: Array) -> Floats:
        return (np.sign(rest_1 * (size_0 - 1) - rest_0 * (size_1 - 1)) + 1) / 2

    # The other sample of the pair is either in the same category or elsewhere.
    together = called_one(zeros - 1, ones - 1)
    wrong_0 = zeros * (ones * together + (size_1 - ones) * called_one(zeros - 1, ones))
    right_1 = ones * (zeros * together + (size_0 - zeros) * called_one(zeros, ones - 1))
    return float(0.5 + (wrong_0.sum() - right_1.sum()) / (2 * size_0 * size_1))


def class_table(
    values: list[str], labels: list[int], classes: tuple[str, ...]
) -> dict[str, dict[str, int]]:
    """Value to class to samples."""
    cells = Counter(zip(values, labels, strict=True))
    return {
        value: {classes[0]: cells[value, False], classes[1]: cells[value, True]}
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


def _by_category(codes: Indices, labels: Mask, shuffles: Mask) -> tuple[float, float]:
    """Return the cross-validated error, and the permutation p-value of Pearson's chi-square."""
    error = error_from_category(codes, as_labels(labels))
    if error > _LARGEST_ERROR:
        return error, 1.0
    order, sizes = np.argsort(codes), np.bincount(codes)
    everything = np.vstack([labels, shuffles])[:, order]
    ones = np.add.reduceat(everything, np.cumsum(sizes) - sizes, axis=1, dtype=np.int32)
    return error, _p_value((ones**2 / sizes).sum(axis=1))


def _by_threshold(values: Floats, labels: Mask, shuffles: Mask) -> tuple[float, float]:
    """Return the left-one-out error of the best cut, and the permutation p-value of such a cut."""
    distinct = np.unique(values)
    if len(distinct) < 2:
        return 0.5, 1.0
    cuts = (distinct[1:] + distinct[:-1]) / 2
    cuts = cuts[np.unique(np.linspace(0, len(cuts) - 1, _THRESHOLDS).round().astype(int))]
    above = (values[:, None] > cuts).astype(np.float64)
    size_1, size_0 = labels.sum(), (~labels).sum()
    ones = np.vstack([labels, shuffles]) @ above
    zeros = above.sum(axis=0) - ones
    p_value = _p_value(np.abs(ones / size_1 - zeros / size_0).max(axis=1))

    own = labels[:, None]
    gaps = (ones[0] - above * own) / (size_1 - own) - (zeros[0] - above * ~own) / (size_0 - ~own)
    # Nearly equal cuts vote, so that one sample at the edge does not decide.
    best = np.abs(gaps) >= np.abs(gaps).max(axis=1, keepdims=True) - 1 / min(size_0, size_1) + 1e-9
    called_one = (((above > 0) == (gaps > 0)) * best).sum(axis=1) / best.sum(axis=1)
    return float(called_one[~labels].mean() + 1 - called_one[labels].mean()) / 2, p_value


def _p_value(statistics: Floats) -> float:
    """The first statistic is that of the real labels."""
    return float(np.mean(statistics >= statistics[0] - 1e-9))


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


def _flag(column: str | None, error: float, p_value: float) -> Confounder | None:
    # With a handful of samples even a perfect match can be chance, but it confounds all the same.
    perfect = error < 1e-9 and column is not None
    if not perfect and (error > _LARGEST_ERROR or p_value > _LARGEST_P_VALUE):
        return None
    message = confounder_caution(column, error).message
    return Confounder(column=column, balanced_error=error, p_value=p_value, message=message)


def _error(flag: Confounder) -> float:
    return flag.balanced_error
