"""Names at either end of the genes that are unlike theirs."""

import re
from collections import Counter
from collections.abc import Callable
from enum import IntEnum
from itertools import pairwise, takewhile

from seqplan_service.datasets.vocabulary import GENE_LIKE, REPORTER

FEWEST_GENES = 10
MOST_AT_AN_END = 200
_FIRST_FEW = 10
_PEERS = 400  # the genes that the ends are compared with
# n_cells, not Y_RNA; nCells, cells and Braak, not snoU13. Each with names too like it.
_WORDINGS = [
    (
        re.compile(r"(?=.*[a-z]{3}).*[^\W\d_][ _.]+[^\W\d_].*"),
        re.compile(r".*[^\W\d_][ _.][^\W\d_].*"),
    ),
    (re.compile(r".*[a-z]{4}\D*"), re.compile(r".*[a-z]{4}.*")),
    (re.compile(r"[a-z]{3,}"), re.compile(r"[a-z]+\w{0,3}")),
    (re.compile(r"[A-Z][a-z]{2,}"), re.compile(r"[A-Z][a-z]+\w{0,3}")),
]
_CAPITALS = re.compile(r"[A-Z]{2,}\d{0,3}")
# PSA, CA125 and CA19-9 are too short to be ids. Clinics and geneticists both abbreviate so.
_ABBREVIATION = re.compile(r"[A-Z]{2,5}|[A-Za-z]{2,3}([-_. ]?\d{3}|\d\d-\d)")
_LIKE_AN_ID = re.compile(r"\d{3}|-\d|\w\(\w+\)\w")  # ERCC-00002, Candidate-7, tD(GUC)D


class Oddity(IntEnum):
    """How far a name is from those of the genes."""

    NONE = 0
    MISPLACED = 1  # it breaks their alphabetical order, or follows them in another case
    FOREIGN = 2  # they are ids of one kind or spelled in one way, and it is not
    WORDS = 3  # it is plain words, and they are not


def odd_ends(names: list[str]) -> list[dict[int, Oddity]]:
    """Return the odd names at the start and those at the end, from the outside in."""
    if len(names) < FEWEST_GENES:
        return [{}, {}]
    reach = min(len(names) // 3, MOST_AT_AN_END)
    oddity, ends = _judge_of_names(names, reach), []
    for places, at_start in ((range(reach), True), (range(-1, -reach - 1, -1), False)):
        graded = ((place % len(names), oddity(names[place], at_start)) for place in places)
        run = dict(takewhile(lambda pair: pair[1], graded))
        # So many are a second kind of gene, such as those that have a symbol.
        ends.append(run if len(run) < reach else {})
    return ends


def worded_early(names: list[str]) -> list[int]:
    """Return the first few places that hold plain words, whatever stands before them."""
    reach = min(len(names) // 3, _FIRST_FEW)
    oddity = _judge_of_names(names, reach)
    return [place for place in range(reach) if oddity(names[place], True) is Oddity.WORDS]


def names_a_gene(name: str) -> bool:
    is_id = _LIKE_AN_ID.search(name) and not is_abbreviation(name)
    return bool(is_id or GENE_LIKE.match(name) or REPORTER.search(name))


def is_abbreviation(name: str) -> bool:
    return bool(_ABBREVIATION.fullmatch(name))


def _judge_of_names(names: list[str], reach: int) -> Callable[[str, bool], Oddity]:
    peers = [names[place] for place in peer_places(len(names))]

    def share(test: Callable[[str], object]) -> float:
        return sum(bool(test(name)) for name in peers) / len(peers)

    all_numbered = share(_has_digit) >= 0.98
    stem, with_stem = Counter(map(_stem, peers)).most_common(1)[0]
    has_stem = with_stem >= 0.9 * len(peers)
    wordings = [words for words, alike in _WORDINGS if has_stem or share(alike.fullmatch) < 0.02]
    shuns_capitals = share(_CAPITALS.fullmatch) < 0.02  # as the symbols of mice and flies do
    ordered = [name.casefold() for name in peers]
    is_sorted = sum(one <= other for one, other in pairwise(ordered)) >= 0.95 * (len(peers) - 1)
    # Programs sort punctuation differently, so any of the first few may come first.
    early = sorted(name.casefold() for name in names[:reach])[2]
    late = sorted(name.casefold() for name in names[-reach:])[reach // 2]

    def oddity(name: str, at_start: bool) -> Oddity:
        if (has_stem and _stem(name) == stem) or names_a_gene(name):
            return Oddity.NONE
        if any(kind.fullmatch(name) for kind in wordings):
            return Oddity.WORDS
        if has_stem or (all_numbered and not _has_digit(name)):
            return Oddity.FOREIGN
        # Yeast's few RNA genes, such as HRA1, have symbols and are sorted in before its ids.
        sorted_in = at_start and is_sorted and name.casefold() <= ordered[0]
        is_symbol = sorted_in and _has_digit(name) and not is_abbreviation(name)
        if shuns_capitals and _CAPITALS.fullmatch(name) and not is_symbol:
            return Oddity.FOREIGN if at_start else Oddity.MISPLACED  # a mouse's COX1 comes last
        breaks_order = is_sorted and (
            name.casefold() > early if at_start else name.casefold() < late
        )
        return Oddity.MISPLACED if breaks_order and not all_numbered else Oddity.NONE

    return oddity


def peer_places(genes: int) -> list[int]:
    margin = min(genes // 4, MOST_AT_AN_END)
    return list(range(margin, genes - margin, max(genes // _PEERS, 1)))


def _stem(name: str) -> str:
    return "0" if name.isdecimal() else name[:3].casefold()


def _has_digit(name: str) -> bool:
    return any(map(str.isdigit, name))
