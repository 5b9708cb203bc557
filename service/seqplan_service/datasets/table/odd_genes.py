"""Totals and covariates that stand among the genes, told by how they differ from them.

People put them before or after the genes, so only the two ends are doubted. Transgenes and
spike-ins stand there too, and have odd names as well, so the values have a say.
"""

from itertools import takewhile

import numpy as np

from seqplan_service.datasets.table.odd_names import (
    FEWEST_GENES,
    Oddity,
    is_abbreviation,
    names_a_gene,
    odd_ends,
    peer_places,
    worded_early,
)
from seqplan_workers.arrays import Array, Floats

_FEWEST_SAMPLES = 8  # to tell whether a gene follows their depths
_FEWEST_OF_A_KIND = 8  # odd names that, together, can show that they do
_LARGEST_SCORE = 150  # ages, hours, percentages and clinical scores stay below it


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
    first, last = _suspects(names, start, end)
    if len(names) < FEWEST_GENES or not (first or last or samples_in_rows):
        return []
    genes = _Genes(names, by_gene, [*start, *end], samples_in_rows)
    leading, trailing = genes.unlike(start, at_start=True), genes.unlike(end, at_start=False)
    trailing += takewhile(genes.is_no_count, (at for at in last if at not in trailing))
    if not samples_in_rows:
        leading += takewhile(genes.is_no_count, (at for at in first if at not in leading))
    else:
        leading += [place for place in worded_early(names) if genes.is_flat(place)]
        leading = list(range(max(leading, default=-1) + 1))  # all that stand before a covariate
        # Among symbols in no order, nothing but its values tells MMSE from a gene.
        unnoticed = range(by_name := len(leading), len(names) // 3)
        leading += takewhile(
            lambda at: not names_a_gene(names[at]) and genes.is_no_count(at), unnoticed
        )
        if (done := len(leading)) > by_name:  # they may have hidden odd names
            leading += [done + at for at in not_genes(names[done:], by_gene[done:], True)]
    return sorted({*leading, *trailing})


def doubtful_genes(names: list[str], by_gene: Array) -> list[int]:
    """Return the places of those that neither name nor values show to be genes, or not to be."""
    start, end = odd_ends(names)
    ends = _suspects(names, start, end)
    if len(names) < FEWEST_GENES or not any(ends):
        return []
    genes = _Genes(names, by_gene, [*start, *end], samples_in_rows=False)
    return sorted(place for places in ends for place in takewhile(genes.may_be_trait, places))


def _suspects(names: list[str], *ends: dict[int, Oddity]) -> list[list[int]]:
    """Return the places at each end, from the outside in, whose names a covariate could have."""
    odd = {place for end in ends for place in end}

    def is_suspect(at: int) -> bool:
        return at in odd or (is_abbreviation(names[at]) and not names_a_gene(names[at]))

    places, reach = range(len(names)), len(names) // 3
    return [list(takewhile(is_suspect, side[:reach])) for side in (places, places[::-1])]


class _Genes:
    """What the counts of the table's undoubted genes are like."""

    def __init__(
        self, names: list[str], by_gene: Array, doubted: list[int], samples_in_rows: bool
    ) -> None:
        self._names, self._by_gene, self._samples_in_rows = names, by_gene, samples_in_rows
        self._peers = by_gene[peer_places(len(by_gene))].astype(np.float64)
        self._depths = by_gene.sum(axis=0, dtype=np.float64) - by_gene[doubted].sum(axis=0)
        self._log_depths = np.log1p(self._depths)

    def unlike(self, end: dict[int, Oddity], at_start: bool) -> list[int]:
        """Return those of the oddly named at one end whose values do not speak for a gene."""
        slopes = [self._slope(self._by_gene[place].astype(np.float64))[0] for place in end]
        if len(end) >= _FEWEST_OF_A_KIND and np.median(slopes) > 0.6:  # a second kind of gene
            end = dict(takewhile(lambda pair: pair[1] is Oddity.WORDS, end.items()))
        return [place for place in end if self._is_unlike(place, end[place], at_start)]

    def _is_unlike(self, place: int, oddity: Oddity, at_start: bool) -> bool:
        """Covariates usually stand before columns of genes, and added genes in the last rows."""
        values = self._by_gene[place].astype(np.float64)
        if self.is_no_count(place):
            return True
        if oddity is Oddity.WORDS:
            is_pool = values.sum() > self._peers.sum(axis=1).max()
            return at_start or self._samples_in_rows or is_pool or _is_score(values)
        if self.grows(place) or _is_switched(values):
            return False
        if self._samples_in_rows and at_start:
            return True
        if oddity is Oddity.MISPLACED and not at_start:
            return _is_score(values) and self.is_flat(place)
        is_score = _is_score(values) and (self._samples_in_rows or values.mean() >= 1)
        is_marker = oddity is Oddity.FOREIGN and is_abbreviation(self._names[place])
        return is_score or (is_marker and self.is_flat(place))

    def may_be_trait(self, place: int) -> bool:
        """Whether nothing in the values speaks for a gene. A stray read or two does."""
        values = self._by_gene[place].astype(np.float64)
        return bool(np.mean(values > 0) >= 0.25 and not (self.grows(place) or _is_switched(values)))

    def grows(self, place: int) -> bool:
        """Whether the values clearly grow with the library."""
        slope, error = self._slope(self._by_gene[place].astype(np.float64))
        return slope > max(0.5, 2.5 * error)

    def is_flat(self, place: int) -> bool:
        """Whether the values clearly do not. A gene with hardly a read cannot show that."""
        values = self._by_gene[place].astype(np.float64)
        slope, error = self._slope(values)
        return bool(values.mean() >= 2 and not self.grows(place) and slope < 1 - 2 * error)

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
    # Days of survival range as widely, but few are near nothing and they leave no gap.
    ordered = np.sort(values) + 1
    is_off = np.mean(values <= 1) >= 0.2 or np.any(ordered[1:] > 20 * ordered[:-1])
    return bool(is_off and values.max() > max(50 * ordered[0], _LARGEST_SCORE))
