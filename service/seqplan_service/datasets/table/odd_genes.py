"""Totals and covariates that stand among the genes, told by how they differ from them.

People put them before or after the genes, so only the two ends are doubted. Transgenes and
spike-ins stand there too, and have odd names as well, so the values have a say.
"""

import math
import re
from collections import Counter
from collections.abc import Callable
from enum import IntEnum
from itertools import pairwise, takewhile

import numpy as np

from seqplan_workers.arrays import Array, Floats

_FEWEST_GENES = 10
_FEWEST_SAMPLES = 8  # to tell whether a gene follows their depths
_PEERS = 400  # the genes that the ends are compared with
_MOST_AT_AN_END = 200
_LARGEST_SCORE = 150  # ages, hours, percentages and clinical scores stay below it
# n_cells, not Y_RNA; cells and Braak, not mCherry. Each with the genes' names that are too like it.
_WORDINGS = [
    (
        re.compile(r"(?=.*[a-z]{3}).*[^\W\d_][ _.]+[^\W\d_].*"),
        re.compile(r".*[^\W\d_][ _.][^\W\d_].*"),
    ),
    (re.compile(r"[a-z]{3,}"), re.compile(r"[a-z]+\w{0,3}")),
    (re.compile(r"[A-Z][a-z]{2,}"), re.compile(r"[A-Z][a-z]+\w{0,3}")),
]
_LIKE_AN_ID = re.compile(r"\d{3}|-\d|\w\(\w+\)\w")  # ERCC-00002, Candidate-7, tD(GUC)D


class Oddity(IntEnum):
    """How far a name is from those of the genes."""

    NONE = 0
    MISPLACED = 1  # it breaks their alphabetical order
    FOREIGN = 2  # they are ids of one kind, and it is not
    WORDS = 3  # it is plain words, and they are not


def odd_ends(names: list[str]) -> list[dict[int, Oddity]]:
    """Return the odd names at the start and those at the end, from the outside in."""
    if len(names) < _FEWEST_GENES:
        return [{}, {}]
    peers = [names[place] for place in _peers(len(names))]
    reach = min(len(names) // 3, _MOST_AT_AN_END)
    oddity, ends = _judge_of_names(peers), []
    for places, at_start in ((range(reach), True), (range(-1, -reach - 1, -1), False)):
        graded = ((place % len(names), oddity(names[place], at_start)) for place in places)
        run = dict(takewhile(lambda pair: pair[1], graded))
        # So many are a second kind of gene, such as those that have a symbol.
        ends.append(run if len(run) < reach else {})
    return ends


def sum_of_others(values: Array, apart: list[int], nearly: bool = False) -> list[int]:
    """Return the row that adds up the others, with or without those set `apart`, if one does."""
    if len(values) < 4:
        return []
    first = values[:, 0].astype(np.float64)
    extra, first[apart] = first[apart].sum(), 0
    row = int(first.argmax())
    # A total may include a few reads of genes that are not listed. No gene is so steadily half.
    may_differ = nearly and row in (0, len(values) - 1) and values.shape[1] >= _FEWEST_SAMPLES
    slack = 0.05 if may_differ else 1e-6
    for left_out, rest in ((apart, first.sum()), ([], first.sum() + extra)):
        if np.isclose(rest, 2 * first[row], slack, 0.5) and values[row].sum() >= 100:
            totals = values.sum(axis=0) - values[left_out].sum(axis=0)
            if np.allclose(totals, 2.0 * values[row], slack, 0.5):
                return [row]
    return []


def not_genes(names: list[str], by_gene: Array, samples_in_rows: bool) -> list[int]:
    """Return the places of those that describe the samples. `by_gene` is genes × samples."""
    start, end = odd_ends(names)
    if len(names) < _FEWEST_GENES or not (start or end or samples_in_rows):
        return []
    genes = _Genes(by_gene, [*start, *end], samples_in_rows)
    leading = [place for place in start if genes.is_unlike(place, start[place], at_start=True)]
    trailing = [place for place in end if genes.is_unlike(place, end[place], at_start=False)]
    if samples_in_rows:
        leading = list(range(max(leading, default=-1) + 1))  # all that stand before a covariate
        # Among symbols in no order, nothing but its values tells MMSE from a gene.
        unnoticed = range(len(leading), len(names) // 3)
        leading += takewhile(
            lambda at: not _LIKE_AN_ID.search(names[at]) and genes.is_no_count(at), unnoticed
        )
    return sorted({*leading, *trailing})


class _Genes:
    """What the counts of the table's undoubted genes are like."""

    def __init__(self, by_gene: Array, doubted: list[int], samples_in_rows: bool) -> None:
        self._by_gene, self._samples_in_rows = by_gene, samples_in_rows
        self._peers = by_gene[_peers(len(by_gene))].astype(np.float64)
        self._depths = by_gene.sum(axis=0, dtype=np.float64) - by_gene[doubted].sum(axis=0)
        self._log_depths = np.log1p(self._depths)

    def is_unlike(self, place: int, oddity: Oddity, at_start: bool) -> bool:
        values = self._by_gene[place].astype(np.float64)
        if self.is_no_count(place):
            return True
        if oddity is Oddity.WORDS:
            # A transgene's usual place is the last row, so it takes more to be left out there.
            is_pool = values.sum() > self._peers.sum(axis=1).max()
            return at_start or self._samples_in_rows or is_pool or _is_score(values)
        slope, error = self._slope(values)
        ignores_depth = slope < 0.5 and math.isfinite(error)
        if not self._samples_in_rows:
            return at_start and _is_score(values) and values.mean() >= 1 and ignores_depth
        if _is_score(values):  # before the genes, only a clear rise with depth speaks for a gene
            return slope < (max(0.5, 1.3 * error) if at_start else 0.5)
        return at_start and oddity is Oddity.FOREIGN and ignores_depth and not _is_switched(values)

    def is_no_count(self, place: int) -> bool:
        """Whether the values alone rule out a gene."""
        values = self._by_gene[place].astype(np.float64)
        if np.count_nonzero(values % 1) > 1 and not np.any(self._peers % 1):
            return True
        excess = np.log1p(values) - self._log_depths
        if excess.min() > -0.1:
            return True  # as many reads as all the genes have together
        # A gene's count grows with the library, and varies besides.
        slope, error = self._slope(values)
        expressed = self._peers[self._peers.mean(axis=1) >= 5]
        steadiest = np.log1p(expressed).std(axis=1).min() if len(expressed) else 0
        steady = values.mean() >= 5 and np.log1p(values).std() < steadiest
        return bool(steady and _is_score(values) and slope < min(0.3, 1 - 4 * error))

    def _slope(self, values: Floats) -> tuple[float, float]:
        """Regress log count on log depth: return the slope, near 1 for a gene, and its error."""
        depths = self._log_depths - self._log_depths.mean()
        spread = depths @ depths
        if len(values) < _FEWEST_SAMPLES or spread < 1e-6:
            return 0.0, np.inf
        logs = np.log1p(values) - np.log1p(values).mean()
        slope = depths @ logs / spread
        return slope, np.sqrt(np.sum((logs - slope * depths) ** 2) / (len(values) - 2) / spread)


def _is_score(values: Floats) -> bool:
    narrow = values.max() <= 10 or values.std() < 0.6 * values.mean()
    return bool(0 < values.max() <= _LARGEST_SCORE and narrow and len(values) > 1)


def _is_switched(values: Floats) -> bool:
    """On in some samples and off in others, as a transgene or a virus is."""
    return bool(values.max() > max(50 * (values.min() + 1), _LARGEST_SCORE))


def _judge_of_names(peers: list[str]) -> Callable[[str, bool], Oddity]:
    def share(test: Callable[[str], object]) -> float:
        return sum(bool(test(name)) for name in peers) / len(peers)

    all_numbered = share(_has_digit) >= 0.98
    stem, with_stem = Counter(map(_stem, peers)).most_common(1)[0]
    has_stem = with_stem >= 0.9 * len(peers)
    wordings = [words for words, alike in _WORDINGS if has_stem or share(alike.fullmatch) < 0.02]
    ordered = [name.casefold() for name in peers]
    is_sorted = sum(one <= other for one, other in pairwise(ordered)) >= 0.95 * (len(peers) - 1)

    def oddity(name: str, at_start: bool) -> Oddity:
        if (has_stem and _stem(name) == stem) or _LIKE_AN_ID.search(name):
            return Oddity.NONE
        if any(kind.fullmatch(name) for kind in wordings):
            return Oddity.WORDS
        if has_stem or (all_numbered and not _has_digit(name)):
            return Oddity.FOREIGN
        breaks_order = at_start and is_sorted and name.casefold() > ordered[0]
        return Oddity.MISPLACED if breaks_order and not all_numbered else Oddity.NONE

    return oddity


def _peers(genes: int) -> list[int]:
    margin = min(genes // 4, _MOST_AT_AN_END)
    return list(range(margin, genes - margin, max(genes // _PEERS, 1)))


def _stem(name: str) -> str:
    return "0" if name.isdecimal() else name[:3].casefold()


def _has_digit(name: str) -> bool:
    return any(map(str.isdigit, name))
