"""Matching the names of samples, as pipelines write them, to the names that people type."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from seqplan_service.datasets.vocabulary import ANY_NAME, SAMPLE_NAME, plain
from seqplan_workers.models.resample.cohort import is_blank

_ENDINGS = re.compile(
    r"([._-](gz|bz2|xz|txt|tsv|csv|tab|out|xlsx?|sf|bam|sam|cram|fastq|fq|gbgout|results|genes"
    r"|isoforms|sorted|markdup|dedup|htseq|(raw_?|read_?)?counts?|feature(counts)?|quant|abundance)"
    r"|[._]?(ReadsPerGene|Aligned(\.sortedByCoord)?))$",
    re.IGNORECASE,
)
_SAME_FOR_ALL = frozenset({"", "quant", "abundance", "counts", "count", "accepted_hits", "rsem"})
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_MOST_WORDS = 40


class Matching(NamedTuple):
    rows: dict[int, int]  # sample to the first sheet row with its name
    looseness: int  # 0 if every name is as written


def tidy(text: str) -> str:
    """Drop what cannot be seen: control characters, stray spaces and Unicode's two spellings."""
    if _is_plain(text):
        return text
    words = unicodedata.normalize("NFC", _COLOUR.sub("", text)).split()
    return " ".join(filter(None, ("".join(filter(_is_kept, word)) for word in words)))


def tidy_all(texts: list[str]) -> list[str]:
    """Nearly always, one look at the whole list shows that nothing needs doing."""
    return texts if _is_plain("".join(texts)) else list(map(tidy, texts))


def _is_plain(text: str) -> bool:
    return text.isascii() and text.isprintable() and " " not in text


def unify(values: list[str]) -> list[str]:
    """Spell "Tumor", "tumor" and "tumor." alike: as the commonest of them."""
    keys = {v: unicodedata.normalize("NFKC", v).casefold().rstrip(".") for v in set(values)}
    known = [key for key in keys.values() if not is_blank(key)]
    if len(known) > 1 and len(set(known)) == 1:
        return values  # the genotypes AA and aa
    spellings: dict[str, str] = {}
    for value, _ in Counter(values).most_common():
        spellings.setdefault(keys[value], value)
    return [spellings[keys[value]] for value in values]


def short_names(paths: Sequence[str]) -> list[str]:
    """Name samples by their files, or by their folders where the files are all called the same."""
    parts = [_parts(path) for path in paths]
    for depth in range(1, max(map(len, parts), default=0) + 1):
        names = [own[-min(depth, len(own))] for own in parts]
        if len(set(names)) == len(set(paths)):
            return names
    return list(paths)


def match(samples: Sequence[Sequence[str]], entries: Sequence[str]) -> Matching:
    """Give each sample, known by several aliases, the one entry that can mean it.

    Stricter readings go first. A sample with two candidates, or one that shares its candidate
    with another, stays unmatched.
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
            if not others and claims[row] == 1:
                rows[sample], looseness = row, level
        waiting -= rows.keys()
        if not waiting:
            break
    return Matching(rows, looseness)


def _is_kept(character: str) -> bool:
    return character.isprintable() or character == "\u200d"  # joins some scripts and emoji


@lru_cache(maxsize=1 << 15)
def _parts(path: str) -> list[str]:
    """The folders and the bare file name, without those that say nothing."""
    *folders, stem = re.split(r"[/\\]", path)
    while (shorter := _ENDINGS.sub("", stem)) != stem:
        stem = shorter
    return [part for part in [*folders, stem] if part.casefold() not in _SAME_FOR_ALL] or [path]


@lru_cache(maxsize=1 << 15)
def _words(name: str) -> tuple[str, ...]:
    """What survives R's make.names, which also puts an X before a leading digit."""
    name = re.sub(r"^[Xx](?=[\d._])", "", unicodedata.normalize("NFKC", name))
    return tuple(re.findall(r"[^\W_]+|\+", name.casefold()))[:_MOST_WORDS]


def _bare(name: str) -> tuple[str, ...]:
    """Also without folders, file endings, and the zeros that spreadsheets drop or add."""
    name = re.sub(r"^(\d+)\.0$", r"\1", name)
    words = re.findall(r"\d+|[^\d +]+", " ".join(_words(_parts(name)[-1])))
    return tuple(word.lstrip("0") or "0" for word in words)


def _as_run(entry: str) -> tuple[str, ...]:
    """A column's heading is among its entries, but sample_7 does not mean "sample"."""
    is_heading = SAMPLE_NAME.fullmatch(plain(entry)) or ANY_NAME.fullmatch(plain(entry))
    return () if is_heading else _words(_parts(entry)[-1])


def _runs(name: str) -> Iterable[tuple[str, ...]]:
    """Every run of words in a name. A lone number counts only where it starts the file's name."""
    words = _words(name[-200:])
    yield _words(_parts(name)[-1])[:1]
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
