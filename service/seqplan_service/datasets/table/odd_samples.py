"""Columns of numbers that are not samples, told by how they differ from the samples.

A column must be odd in both its name and its values, and the sheet must not name it.
"""

import re
from collections import Counter, defaultdict
from itertools import combinations

import numpy as np

from seqplan_service.datasets.table.layout import Preview
from seqplan_service.datasets.text.numbers import read_number
from seqplan_service.datasets.vocabulary import COUNTS_TITLE, NORMALISED
from seqplan_workers.arrays import Array, Floats

_ROWS = 200  # to judge by, from all over the table
_FEWEST_ROWS = 20
_MOST_AT_AN_END = 40
_MOST_PEERS = 12
_MOST_MEASURES = 6  # of one sample, side by side
_WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])|(?<=\d)(?=[^\W\d])")


def not_samples(preview: Preview, columns: list[int], in_sheet: set[str]) -> set[int]:
    """Return those of the columns that hold annotation, statistics or normalised copies."""
    names, sheet = preview.names, preview.sheet
    if len(columns) < 3 or all(names[index] in in_sheet for index in columns):
        return set()
    values = _Values(preview)
    found = _copies({index: names[index] for index in columns}, values)
    rest = [index for index in columns if index not in found]
    found |= _strays(names, rest, in_sheet, values, preview.options.expects_strangers)
    if sheet:  # K01_norm matches K01 loosely too, so only a name that is not a copy's may
        found -= {i for i in found if names[i] in in_sheet}
        # It must be named beside the samples: mean_WT matches the column of classes too.
        samples = [names[index] for index in rest if index not in found][:_MOST_PEERS]
        found -= {i for i in found.intersection(rest) if sheet.names_beside(names[i], samples)}
    return found


class _Values:
    """Some rows of a table, as numbers. Whatever is no number is NaN."""

    def __init__(self, preview: Preview) -> None:
        self._preview = preview
        self._rows: list[list[str]] | None = None
        self._columns: dict[int, Floats] = {}

    def __getitem__(self, index: int) -> Floats:
        text, head = self._preview.text, self._preview.head
        if self._rows is None:
            rows = text.scattered(head.rows[0].line, _ROWS)
            self._rows = [cells for cells in rows if len(cells) == len(head.numeric)]
        if index not in self._columns:
            cells = [row[index].strip() for row in self._rows]
            mark = "," if any(re.fullmatch(r"\d+,(\d\d?|\d{4,})", cell) for cell in cells) else "."
            self._columns[index] = np.array(
                [read_number(cell, mark) for cell in cells], dtype=float
            )
        return self._columns[index]

    def of(self, columns: list[int]) -> Floats:
        return np.array([self[index] for index in columns])


def _copies(names: dict[int, str], values: _Values) -> set[int]:
    """Find the samples that stand there again, normalised: norm.K01, or K01_vst by K01_raw."""
    found: set[int] = set()
    for measures in _measures(names):
        for one, other in combinations(sorted(measures, key=_rawness), 2):
            if one.isdecimal():
                continue  # ctl_1 and ctl_2 are replicates
            cores = list(measures[one])[:_MOST_PEERS]
            first, second = (values.of([measures[m][core] for core in cores]) for m in (one, other))
            # ctl_1 and trt_1 are never one sample's, whichever program counted each.
            is_named = not all(re.fullmatch(r"(rep|r)?\d?\d?", core) for core in cores)
            says_so = NORMALISED.fullmatch(other) and (not one or COUNTS_TITLE.search(one))
            if is_named and _is_fractional(first) != _is_fractional(second):
                found |= set(measures[one if _is_fractional(first) else other].values())
            elif (is_named and says_so) or _are_proportional(first, second):
                found |= set(measures[other].values())
    return found if len(found) < len(names) else set()


def _measures(names: dict[int, str]) -> list[dict[str, dict[str, int]]]:
    """Group the prefixes, or suffixes, that the same names occur with: affix to name to column."""
    groups = []
    for side in (0, 1):
        by_affix: dict[str, dict[str, int]] = defaultdict(dict)
        for index, name in names.items():
            by_affix[""][name.casefold()] = index
            for gap in _WORD_BREAK.finditer(name[:200]):
                parts = name[: gap.start()].casefold(), name[gap.end() :].casefold()
                if not parts[1]:  # a suffix of signs alone, as in "K01 (%)"
                    parts = parts[0], gap[0]
                if all(parts):
                    by_affix[parts[side]][parts[1 - side]] = index
        bare = by_affix.pop("")
        alike: dict[frozenset[str], dict[str, dict[str, int]]] = defaultdict(dict)
        for affix, found in by_affix.items():
            # R calls a second K_2 "K_2.1", which shares its ending with K_1 by chance.
            twins = {core: index for core, index in found.items() if core in bare}
            columns = twins if len(twins) > len(found) / 2 else found
            if len(columns) > 1:
                alike[frozenset(columns)][affix] = columns
        for cores, measures in alike.items():
            if cores <= bare.keys():
                measures[""] = {core: bare[core] for core in next(iter(measures.values()))}
            # A block of copies covers the table; a corner of it is a part of the design.
            if 1 < len(measures) <= _MOST_MEASURES and len(cores) * len(measures) > len(names) / 4:
                groups.append(measures)
    return groups


def _rawness(affix: str) -> tuple[bool, bool]:
    return bool(re.search("norm|scal", affix) or NORMALISED.fullmatch(affix)), bool(affix)


def _is_fractional(values: Floats) -> bool:
    """Estimated counts are mostly whole, and normalised ones hardly ever."""
    present = values[np.nan_to_num(values) != 0]
    return bool(len(present)) and bool(np.mean(present % 1 != 0) > 0.7)


def _are_proportional(first: Floats, second: Floats) -> bool:
    """Whether each column is its twin times a factor, but for rounding. Equal ones are a fault."""
    if np.count_nonzero(first > 10) < _FEWEST_ROWS or np.array_equal(first, second):
        return False
    first, second = np.nan_to_num(first), np.nan_to_num(second)
    factors = second.sum(axis=1, keepdims=True) / np.maximum(first.sum(axis=1, keepdims=True), 1)
    return bool(np.all(np.abs(second - factors * first) <= 4 + 4 * factors + 1e-6 * second))


def _strays(
    names: list[str],
    columns: list[int],
    in_sheet: set[str],
    values: _Values,
    expects_strangers: bool,
) -> set[int]:
    """Find the columns that are named unlike the samples, and do not follow them over the genes."""
    shapes = {index: _shape(names[index]) for index in columns}
    sizes = Counter(shapes.values())
    commonest = sizes.most_common(1)[0][0]
    peers = [index for index in columns if names[index] in in_sheet]
    peers = peers or [index for index in columns if shapes[index] == commonest]
    if len(peers) < min(3, max(len(columns) / 2, 2)):  # the names are of no one kind
        peers = columns[len(columns) // 4 : len(columns) - len(columns) // 4]
    usual = {shapes[index] for index in peers}
    ends = {*columns[:_MOST_AT_AN_END], *columns[-_MOST_AT_AN_END:]}
    doubted = [index for index in sorted(ends) if shapes[index] not in usual]
    if not doubted or len(values[peers[0]]) < _FEWEST_ROWS:
        return set()
    samples = np.nan_to_num(values.of(peers[:: -(-len(peers) // _MOST_PEERS)]))
    agreement = _correlations(samples, samples)
    typical = np.median(agreement[np.triu_indices(len(samples), 1)])
    spread = np.median(samples.std(axis=1) / np.maximum(samples.mean(axis=1), 1e-9))
    named_alike = [index for index in columns if index in peers or sizes[shapes[index]] > 2]

    def is_stray(index: int) -> bool:
        own = np.nan_to_num(values[index])
        kin = [other for other in doubted if shapes[other] == shapes[index] and other != index]
        parts = [other for other in named_alike if shapes[other] != shapes[index]]
        if len(parts) < len(own) and _is_mixture(own, values.of(parts)):
            return True
        families = [[other for other in parts if shapes[other] == shape] for shape in usual]
        if any(_is_picked(own, values.of(some)) for some in (parts, *families) if len(some) > 2):
            return True
        if len(kin) < 2 and own.std() < 0.7 * own.mean() and spread > 1.5:
            return True  # ranks, places and flags lack the few very large values of counts
        follows = _correlations(own[None], samples).mean() >= typical / 2
        is_computed = _is_fractional(own) and not _is_fractional(samples)
        # Another tissue's samples follow each other, and another program's may be fractional.
        if kin and (follows or _correlations(own[None], values.of(kin)).max() >= typical / 2):
            return is_computed and not follows
        stands_out = typical >= 0.5 and not follows and not peers[0] < index < peers[-1]
        return is_computed or (stands_out and not expects_strangers)

    return set(filter(is_stray, doubted))


def _is_mixture(own: Floats, samples: Floats) -> bool:
    """Whether a column is a sum or mean of samples, but for rounding. A real one has more noise."""
    samples = np.nan_to_num(samples)
    if np.count_nonzero(own >= 20) < len(samples) + 10:
        return False
    weights = np.linalg.lstsq(samples.T, own)[0]
    mixes = weights.min() > -0.01 and np.count_nonzero(weights > 0.005) > 1
    return bool(mixes and np.abs(own - weights @ samples).max() < 1.5)


def _is_picked(own: Floats, samples: Floats) -> bool:
    """Whether a column is the samples' least, middle or greatest value, but for rounding."""
    picks = np.quantile(np.nan_to_num(samples), [0, 0.5, 1], axis=0)
    is_a_repeat = (samples == own).all(axis=1).any()  # that is a fault, to be named as one
    fits = (np.abs(picks - own) <= 0.5).all(axis=1).any()
    return bool(fits and not is_a_repeat and np.count_nonzero(own >= 20) >= 10)


def _shape(name: str) -> str:
    """S1 and S12 have one shape, as do WT_a and WT_b."""
    return re.sub(r"\d+|(?<=[\W_\d])[A-Za-z](?![A-Za-z])", "0", name)


def _correlations(some: Floats, others: Floats) -> Array:
    """Spearman's correlations, with 0 for a column that is constant."""
    ranks = np.array([_ranks(column) for column in np.nan_to_num(np.vstack([some, others]))])
    ranks -= ranks.mean(axis=1, keepdims=True)
    ranks /= np.maximum(np.linalg.norm(ranks, axis=1, keepdims=True), 1e-9)
    return ranks[: len(some)] @ ranks[len(some) :].T


def _ranks(values: Floats) -> Floats:
    ordered = np.sort(values)
    return (ordered.searchsorted(values, "left") + ordered.searchsorted(values, "right")) / 2
