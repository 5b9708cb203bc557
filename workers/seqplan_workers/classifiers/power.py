"""The power that brings overdispersed counts closest to Poisson (Witten 2011, section 4)."""

import numpy as np

from seqplan_workers.arrays import Floats
from seqplan_workers.compiled import inlined, kernel
from seqplan_workers.numerics.elementary import exp, log

POWERS = np.linspace(0.01, 1, 50)

_TABULATED = 2048  # whole counts below this have their powers worked out once


def best_power(counts: Floats) -> float:
    """Choose the power whose chi-square against independence is nearest its degrees of freedom."""
    samples, genes = counts.shape
    return float(POWERS[np.argmin(np.abs(chi_squares(counts) - (samples - 1) * (genes - 1)))])


def chi_squares(counts: Floats) -> Floats:
    """Return Pearson's statistic at each of POWERS."""
    # It is the same for the transposed table, and few columns keep their totals in the cache.
    tall = counts.T if counts.shape[1] > len(counts) else counts
    return _chi_squares(np.ascontiguousarray(tall))


def raised(counts: Floats, power: float) -> Floats:
    """Return the counts to a power, in the memory order that they came in."""
    if power == 1:
        return counts
    if counts.flags.f_contiguous:
        return _raised(counts.T.ravel(), power).reshape(counts.T.shape).T
    return _raised(counts.ravel(), power).reshape(counts.shape)


@inlined
def _to_the(count: float, power: float) -> float:
    value = exp(power * log(count))
    return value if count > 0 else 0.0


@kernel
def _raised(counts: Floats, power: float) -> Floats:
    values = np.empty(len(counts))
    for index in range(len(counts)):
        values[index] = _to_the(counts[index], power)
    return values


@inlined
def _row_of_powers(table: Floats, count: float) -> np.uint64:
    """Return the table's row for a count, filling it if need be. The last row is scratch space."""
    row = np.uint64(count) if count < _TABULATED and count == int(count) else np.uint64(_TABULATED)
    if row == _TABULATED or table[row, 0] == 0:
        for index in range(len(POWERS)):
            table[row, index] = _to_the(count, POWERS[index])
    return row


@inlined
def _column_totals(counts: Floats, table: Floats) -> Floats:
    rows, columns = counts.shape
    totals = np.zeros((columns, len(POWERS)))
    for row in range(rows):
        for column in range(columns):
            if counts[row, column] > 0:
                found = _row_of_powers(table, counts[row, column])
                for index in range(len(POWERS)):
                    totals[column, index] += table[found, index]
    return totals


@kernel
def _chi_squares(counts: Floats) -> Floats:
    """χ² = total · (Σ x² / (row total · column total) - 1), for all powers side by side."""
    rows, columns = counts.shape
    table = np.zeros((_TABULATED + 1, len(POWERS)))
    by_column = _column_totals(counts, table)
    total, ratios = np.zeros(len(POWERS)), np.zeros(len(POWERS))
    for column in range(columns):
        for index in range(len(POWERS)):
            total[index] += by_column[column, index]
            by_column[column, index] = 1 / by_column[column, index]
    for row in range(rows):
        row_total, squares = np.zeros(len(POWERS)), np.zeros(len(POWERS))
        for column in range(columns):
            if counts[row, column] > 0:
                found = _row_of_powers(table, counts[row, column])
                for index in range(len(POWERS)):
                    value = table[found, index]
                    row_total[index] += value
                    squares[index] += value * value * by_column[column, index]
        for index in range(len(POWERS)):
            ratios[index] += squares[index] / row_total[index] if row_total[index] > 0 else 0.0
    for index in range(len(POWERS)):
        total[index] *= ratios[index] - 1
    return total
