"""Whether numbers are raw counts."""

import math
from collections import defaultdict

import numpy as np

from seqplan_service.datasets.refusal import refusal
from seqplan_service.datasets.vocabulary import NORMALISED
from seqplan_workers.arrays import Array

LARGEST_COUNT = 1e12
_LARGEST_LOGARITHM = 35  # 2³⁵ reads of one gene
_FEW_WHOLE = 0.15  # estimated counts are whole wherever a gene's reads map uniquely
_SAMPLES_TO_JUDGE_BY = 24
_FEWEST_GENES_TO_COMPARE = 20  # fewer expressed genes could agree by chance
_FIX = "Give the raw counts: seqplan normalises them itself, inside each split."


def narrowed(counts: Array) -> Array:
    """Hold whole numbers as integers, in 32 bits where they fit."""
    whole = counts.astype(np.int32 if counts.max(initial=0) < 2**31 else np.int64, copy=False)
    if counts.dtype.kind == "f" and not np.array_equal(whole, counts):
        return counts.astype(np.float64, copy=False)
    return whole


def complaint_about(value: float) -> str:
    """Finish a sentence about a value that cannot be a count."""
    if math.isnan(value):
        return "is a missing count. Write 0 if no reads were counted."
    if value >= 0:
        return "is too large to be a count"
    if value.is_integer():
        return "is negative, which a count cannot be"
    return f"is negative, as logged or scaled values are. {_FIX}"


def checked_matrix(source: str, counts: Array, samples: list[str], genes: list[str]) -> Array:
    """Return a matrix of samples × genes, narrowed, unless it holds what cannot be a count."""
    if counts.shape != (len(samples), len(genes)):
        raise refusal("counts", f"the matrix in {source} does not fit its names")
    if counts.size and not 0 <= counts.min() <= counts.max() <= LARGEST_COUNT:
        sample, gene = np.argwhere(~((counts >= 0) & (counts <= LARGEST_COUNT)))[0]
        value = float(counts[sample, gene])
        where = f"{value:g} in sample {samples[sample]!r} for {genes[gene]!r}"
        raise refusal("counts", f"{source}: {where} {complaint_about(value)}")
    return narrowed(counts)


def check_raw(counts: Array, source: str, vouched: bool) -> list[str]:
    """Refuse normalised or logged values, and return notes on those that pass.

    Counts that a known program `vouched` for, by the name of their column, are not doubted.
    """
    if counts.dtype.kind != "f":
        if not vouched and _are_rounded_per_million(counts):
            reason = "look like rounded TPM or CPM: every sample adds up to almost a million"
            raise refusal("counts", f"the values in {source} {reason}. {_FIX}")
        return []
    notes = ["Some counts are fractional. They were taken as estimated counts, and not rounded."]
    if vouched:
        return notes
    some = counts[:: math.ceil(len(counts) / _SAMPLES_TO_JUDGE_BY)]
    present = some[some > 0]
    whole = float(np.mean(present == np.round(present))) if len(present) else 1.0
    if finding := _normalisation(some[some.any(axis=1)], present, whole, source):
        raise refusal("counts", f"the values in {source} {finding}. {_FIX}")
    if whole < _FEW_WHOLE:
        notes.append("Few counts are whole numbers: make sure that they are not normalised.")
    return notes


def check_distinct(counts: Array, samples: list[str]) -> None:
    """Refuse a library that appears twice, since it would be trained on and then tested on."""
    by_total = defaultdict(list)
    for row, total in enumerate(counts.sum(axis=1).tolist()):
        by_total[total].append(row)
    for rows in by_total.values():
        seen: dict[int, int] = {}
        for row in rows if len(rows) > 1 else ():
            twin = seen.setdefault(hash(counts[row].tobytes()), row)
            if twin != row and np.count_nonzero(counts[row]) >= _FEWEST_GENES_TO_COMPARE:
                message = (
                    f"repeated sample: {samples[twin]} and {samples[row]} have the same count "
                    "for every gene. Leave one out."
                )
                raise refusal("counts", message, "ignore", samples[row])


def _normalisation(counts: Array, present: Array, whole: float, source: str) -> str | None:
    if not len(present):
        return None
    totals = counts.sum(axis=1)
    if np.allclose(totals, 1e6, rtol=2e-3):
        return "are already TPM or CPM: every sample adds up to a million"
    if whole < 0.75 and present.max() <= _LARGEST_LOGARITHM:
        return f"look logged or scaled: they are fractional and end at {present.max():.3g}"
    if whole >= _FEW_WHOLE:
        return None
    if unit := NORMALISED.search(source):
        return f"are already {unit[1].upper()}, as the name says"
    if len(totals) > 2 and totals.min() > 0.8e6 and totals.max() < 1.002e6:
        return "look like TPM or CPM: every sample adds up to nearly a million"
    if _are_rescaled(counts):
        return "look normalised: each sample's are whole numbers times a factor of its own"
    similar = totals.max() < min(5e6, 4 * totals.min())
    if similar and counts.shape[1] >= 500 and np.mean(present < 1) > 0.1:
        return "look like FPKM or TPM: hardly any is a whole number, and many are below 1"
    return None


def _are_rounded_per_million(counts: Array) -> bool:
    """Rounding loses a little of the million, and about as much in every sample.

    Libraries cut down to a million reads have just that many, or scatter around it by 1,000.
    """
    excess = counts.sum(axis=1) - 1e6
    if len(excess) < 2 or not excess.any() or not -30_000 < excess.min() <= excess.max() < 1_000:
        return False
    return bool(excess.std() < 200 or excess.mean() < -3_000 / math.sqrt(len(excess)))


def _are_rescaled(counts: Array) -> bool:
    units = np.where(counts > 0, counts, np.inf).min(axis=1, keepdims=True)
    multiples = counts / units
    low = multiples[(multiples > 1.01) & (multiples < 8)]
    on_steps = len(low) >= 30 and np.mean(np.abs(low - np.round(low)) < 0.06) > 0.9
    return bool(on_steps and np.ptp(units) > 0.02 * units.max())
