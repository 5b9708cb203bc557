"""Matching the names of samples, as pipelines write them, to the names that people type."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import lru_cache
from os.path import commonprefix
from typing import NamedTuple

from seqplan_service.datasets.names import path_parts
from seqplan_service.datasets.vocabulary import names_samples

Aliases = Sequence[Sequence[str]]  # for each sample, its short name and then any others

_MOST_WORDS = 40
_FASTQ = r"\.f(ast)?q(\.gz|\.bz2)?$"
# As Illumina names files of reads, and as the archives do.
_READ_FILES = [
    re.compile(rf"(_S\d+)?(_L\d+)?[._]R[12](_001)?{_FASTQ}"),
    re.compile(rf"[._][12]{_FASTQ}"),
]


class Matching(NamedTuple):
    rows: dict[int, int]  # sample to the first sheet row with its name
    looseness: int  # 0 if every name is as written


def match(samples: Aliases, entries: Sequence[str], sharing: bool = False) -> Matching:
    """Give each sample, known by several aliases, the one entry that can mean it.

    Stricter readings go first. A sample with two candidates, or one that shares its candidate
    with another, stays unmatched, unless `sharing` is allowed.
    """
    rows: dict[int, int] = {}
    waiting = set(range(len(samples)))
    looseness = 0
    first_rows = {entry: row for row, entry in reversed(list(enumerate(entries))) if entry}
    for level, (entry_key, sample_keys) in enumerate(_READINGS):
        index = defaultdict(list)
        for entry, row in first_rows.items():
            index[entry_key(entry)].append(row)
        found = {}
        for sample in waiting:
            keys = (key for alias in samples[sample] for key in sample_keys(alias))
            if hits := {key: index[key] for key in keys if key and key in index}:
                found[sample] = {row for key in _longest(hits) for row in hits[key]}
        claims = Counter([*rows.values(), *(row for own in found.values() for row in own)])
        for sample, (row, *others) in found.items():
            if not others and (sharing or claims[row] == 1):
                rows[sample], looseness = row, level
        waiting -= rows.keys()
        if not waiting:
            break
    return Matching(rows, looseness)


def shortenings(names: list[str]) -> Iterator[list[str]]:
    """Yield the names without the endings of FASTQ files, then without what they all end in."""
    for ending in _READ_FILES:
        if any(map(ending.search, names)):
            yield [ending.sub("", re.split(r"[/\\]", name)[-1]) for name in names]
    # The first names may be a title and a heading.
    backwards = [name[::-1] for name in names[len(names) // 4 + 1 :] if name]
    common = commonprefix(backwards)[::-1] if len(set(backwards)) > 1 else ""  # noqa: RUF071
    for start in list(re.finditer(r"[\W_]+|(?<![^\W\d_])[^\W\d_]", common))[:4]:
        yield [name.removesuffix(common[start.start() :]) for name in names]


def names_within(entries: list[str], names: list[str]) -> list[str]:
    """Put in each entry's place the one name that it holds: WT_1 for "liver, rep 1 [WT_1]"."""
    held = match([[entry] for entry in entries], names, sharing=True).rows
    return [names[held[row]] if row in held else entry for row, entry in enumerate(entries)]


@lru_cache(maxsize=1 << 15)
def _words(name: str) -> tuple[str, ...]:
    """What survives R's make.names, which also puts an X before a leading digit."""
    name = re.sub(r"^[Xx](?=[\d._])", "", unicodedata.normalize("NFKC", name))
    return tuple(re.findall(r"[^\W_]+|\+", name.casefold()))[:_MOST_WORDS]


def _bare(name: str) -> tuple[str, ...]:
    """Also without folders, file endings, and the zeros that spreadsheets drop or add."""
    name = re.sub(r"^(\d+)\.0$", r"\1", name)
    words = re.findall(r"\d+|[^\d +]+", " ".join(_words(path_parts(name)[-1])))
    return tuple(word.lstrip("0") or "0" for word in words)


def _as_run(entry: str) -> tuple[str, ...]:
    """A column's heading is among its entries, but sample_7 does not mean "sample"."""
    return () if names_samples(entry) else _words(path_parts(entry)[-1])


def _runs(name: str) -> Iterable[tuple[str, ...]]:
    """Every run of words in a name. A lone number counts only where it starts the file's name."""
    words = _words(name[-200:])
    yield _words(path_parts(name)[-1])[:1]
    for start in range(len(words)):
        for end in range(start + 1, len(words) + 1):
            if not "".join(words[start:end]).isdecimal():
                yield words[start:end]


def _longest(keys: Iterable[Hashable]) -> list[Hashable]:
    """Drop a run that is part of a longer one: in WT_1_b.bam, WT_1_b beats WT_1."""
    spelled = {key: f" {' '.join(key)} " if isinstance(key, tuple) else "" for key in keys}
    return [
        key
        for key, own in spelled.items()
        if not any(own != other and own in other for other in spelled.values())
    ]


_READINGS: list[tuple[Callable[[str], Hashable], Callable[[str], Iterable[Hashable]]]] = [
    (str, lambda name: [name]),
    (_words, lambda name: [_words(name)]),
    (_bare, lambda name: [_bare(name)]),
    (_as_run, _runs),
]
