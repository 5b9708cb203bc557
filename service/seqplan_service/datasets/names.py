"""Names as text: tidied, spelled alike, told apart, and without their folders and endings."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from seqplan_workers.dataset import is_blank

_ENDINGS = re.compile(
    r"([._-](gz|bz2|xz|txt|tsv|csv|tab|out|xlsx?|sf|bam|sam|cram|fastq|fq|gbgout|results|genes"
    r"|isoforms|sorted|markdup|dedup|htseq|(raw_?|read_?)?counts?|feature(counts)?|quant|abundance)"
    r"|[._]?(ReadsPerGene|Aligned(\.sortedByCoord)?))$",
    re.IGNORECASE,
)
_SAME_FOR_ALL = frozenset({"", "quant", "abundance", "counts", "count", "accepted_hits", "rsem"})
_COLOUR = re.compile(r"\x1b\[[\d;]*m")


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


def numbered_repeats(names: list[str]) -> list[str]:
    """Tell repeated names apart, as A and A (2)."""
    taken = set(names)
    if len(taken) == len(names):
        return names
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        seen[numbered := name] += 1
        while seen[name] > 1 and (numbered := f"{name} ({seen[name]})") in taken:
            seen[name] += 1
        distinct.append(numbered)
    return distinct


def short_names(paths: Sequence[str]) -> list[str]:
    """Name samples by their files, or by their folders where the files are all called the same."""
    parts = [path_parts(path) for path in paths]
    for depth in range(1, max(map(len, parts), default=0) + 1):
        names = [own[-min(depth, len(own))] for own in parts]
        if len(set(names)) == len(set(paths)):
            return names
    return list(paths)


def _is_kept(character: str) -> bool:
    return character.isprintable() or character == "\u200d"  # joins some scripts and emoji


@lru_cache(maxsize=1 << 15)
def path_parts(path: str) -> list[str]:
    """The folders and the bare file name, without those that say nothing."""
    *folders, stem = re.split(r"[/\\]", path)
    while (shorter := _ENDINGS.sub("", stem)) != stem:
        stem = shorter
    return [part for part in [*folders, stem] if part.casefold() not in _SAME_FOR_ALL] or [path]
