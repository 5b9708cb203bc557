"""What each column of a count table is."""

from bisect import bisect
from dataclasses import dataclass
from itertools import groupby

from seqplan_service.datasets import vocabulary as words
from seqplan_service.datasets.delimited import Delimited
from seqplan_service.datasets.header import Head
from seqplan_service.datasets.options import ReadOptions
from seqplan_service.datasets.orientation import has_samples_in_rows
from seqplan_service.datasets.refusal import listed, refusal
from seqplan_service.datasets.sheet import Sheet
from seqplan_service.datasets.vocabulary import plain
from seqplan_workers.models.resample.cohort import is_blank

STAR = "STAR"
_SHARE_IN_BLOCK = 0.8


@dataclass(frozen=True)
class Layout:
    """Columns by their position in the file."""

    format: str
    names: list[str]  # of every column
    key: int | None  # the column that names the rows, if any
    counts: list[int]
    one_sample: bool = False  # the file's name is the sample's
    samples_in_rows: bool = False

    @property
    def others(self) -> list[int]:
        return sorted(set(range(len(self.names))) - {self.key, *self.counts})


def find_layout(text: Delimited, head: Head, sheet: Sheet | None, options: ReadOptions) -> Layout:
    if head.names is None:
        return _without_header(text, head)
    names = head.names
    plains = [plain(name) for name in names]
    if set(words.STRAND_COLUMNS) <= set(plains):
        strands = [plains.index(name) for name in words.STRAND_COLUMNS]
        return Layout(STAR, names, _gene_column(head, names, sheet), strands, one_sample=True)
    if (count := _count_column(head, plains)) is not None:
        _refuse_long_form(text, plains)
        program = words.COUNT_COLUMN.get(plains[count], "one file per sample")
        return Layout(program, names, _gene_column(head, names, sheet), [count], one_sample=True)
    if has_samples_in_rows(text, head, names, sheet, options):
        return _samples_in_rows(head, names, sheet, options)
    return _samples_in_columns(text, head, names, sheet, options)


def _count_column(head: Head, plains: list[str]) -> int | None:
    """Find the column of counts in a file for one sample, beside its lengths and TPMs."""
    numeric = [index for index, is_numeric in enumerate(head.numeric) if is_numeric]
    found = [index for index in numeric if plains[index] in words.COUNT_COLUMN]
    if not found and sum(not _is_annotation(plains[index]) for index in numeric[:50]) <= 3:
        found = [index for index in numeric if words.ANY_COUNT_COLUMN.fullmatch(plains[index])]
    return found[0] if len(found) == 1 else None


def _without_header(text: Delimited, head: Head) -> Layout:
    counts = [index for index, numeric in enumerate(head.numeric) if numeric and index]
    names = [""] * len(head.numeric)
    if len(counts) == 3 and any(name.startswith("N_") for name in head.column(0)[:4]):
        return Layout(STAR, names, 0, counts, one_sample=True)
    if len(counts) == 1:
        return Layout("HTSeq", names, 0, counts, one_sample=True)
    message = (
        "holds numbers where the samples' names should be. Add a header: gene, then each name."
    )
    raise text.refusal(head.rows[0].line, message)


def _refuse_long_form(text: Delimited, plains: list[str]) -> None:
    if any(map(words.SAMPLE_NAME.fullmatch, plains[1:] if len(plains) == 2 else plains)):
        message = f"{text.name} has a row for each gene and sample. Give each sample a column."
        raise refusal("counts", message)


def _samples_in_columns(
    text: Delimited, head: Head, names: list[str], sheet: Sheet | None, options: ReadOptions
) -> Layout:
    key = _gene_column(head, names, sheet)
    in_sheet = sheet.holds(names) - set(options.ignore) if sheet else set()
    likely = {i for i in _may_hold_counts(head, names, options) if not _is_annotation(names[i])}
    counts = [
        index
        for index, name in enumerate(names)
        if index != key and (index or name) and (index in likely or name in in_sheet)
    ]
    is_feature_counts = {"geneid", "chr", "start", "end", "strand"} <= set(map(plain, names))
    if is_feature_counts:  # extra attributes stand between Length and the first alignment file
        first = next((index for index in counts if words.ALIGNMENTS.search(names[index])), 0)
        counts = [index for index in counts if index >= first]
    scaled = [i for i in counts if words.NORMALISED.search(names[i]) and names[i] not in in_sheet]
    if scaled != counts:  # whole numbers under CPM_1 are a treatment's counts
        scaled = [index for index in scaled if not "".join(head.column(index)).isdecimal()]
    raw = sorted(set(counts) - set(scaled))
    if not raw and counts:
        message = (
            f"{text.name} holds normalised values ({listed((names[i] for i in counts), 3)}), "
            "such as TPM or FPKM. Give the raw counts."
        )
        raise refusal("counts", message)
    if not raw:
        raise refusal("counts", f"{text.name} has no column of counts, only {listed(names)}")
    if unnamed := [index for index in raw if not names[index]]:
        message = (
            f"column {unnamed[0] + 1} of {text.name} holds counts but has no sample name. "
            "Name it, or move the header one cell to the right if it is out of step."
        )
        raise refusal("counts", message)
    return Layout("featureCounts" if is_feature_counts else "table", names, key, raw)


def _samples_in_rows(
    head: Head, names: list[str], sheet: Sheet | None, options: ReadOptions
) -> Layout:
    label = plain(options.label or "")
    counts = [
        index
        for index in _may_hold_counts(head, names, options)
        if (name := plain(names[index]))
        and name != label
        and not words.is_trait(names[index])
        and not words.SAMPLE_NAME.fullmatch(name)
        and not words.SUMMARY_ROW.fullmatch(names[index])
        and not (index == 0 and words.ANY_NAME.fullmatch(name))
    ]
    counts = _block_of_genes(counts, head, names)
    others = [index for index in set(range(len(names))) - set(counts) if any(head.column(index))]

    def fitness(index: int) -> tuple[float, bool, bool, int]:
        named = sheet.share_named(head.column(index)) if sheet else 0
        says_so = bool(words.SAMPLE_NAME.fullmatch(plain(names[index])))
        return named, says_so, not head.numeric[index], -index

    keys = [
        index
        for index in others
        if words.SAMPLE_NAME.fullmatch(plain(names[index]))
        or len(set(head.column(index))) > 0.75 * len(head.rows)
    ]
    key = max(keys, key=fitness, default=None)
    return Layout("table with samples in rows", names, key, counts, samples_in_rows=True)


def _block_of_genes(counts: list[int], head: Head, names: list[str]) -> list[int]:
    """A few numbers that a column of text parts from all the others describe the samples.

    Taken for genes, they could give away the label.
    """
    texts = [i for i, name in enumerate(names) if name and not head.numeric[i] and i not in counts]
    blocks = [list(block) for _, block in groupby(counts, lambda index: bisect(texts, index))]
    largest = max(blocks, key=len, default=[])
    return largest if len(largest) >= _SHARE_IN_BLOCK * len(counts) else counts


def _may_hold_counts(head: Head, names: list[str], options: ReadOptions) -> list[int]:
    """A named column with no values counts too, so that its missing counts are refused."""
    ignored = set(options.ignore)
    return [
        index
        for index, name in enumerate(names)
        if name not in ignored
        and (head.numeric[index] or (name and all(map(is_blank, head.column(index)))))
    ]


def _is_annotation(name: str) -> bool:
    kinds = (words.ANNOTATION, words.GENE_ID, words.GENE_NAME, words.ANY_NAME)
    return bool(name) and any(kind.fullmatch(plain(name)) for kind in kinds)


def _gene_column(head: Head, names: list[str], sheet: Sheet | None) -> int | None:
    used = [index for index in range(len(names)) if head.numeric[index] or any(head.column(index))]
    for kind in (words.GENE_ID, words.GENE_NAME):
        if named := [index for index in used if kind.fullmatch(plain(names[index]))]:
            # Row names come first, and are ids, unless they merely number the rows.
            unnamed = not names[used[0]] and not head.numeric[used[0]]
            return used[0] if unnamed else named[0]
    texts = [index for index in used if not head.numeric[index]]
    first, values = used[0], head.column(used[0])
    if first in texts:
        return first
    stem = names[first].rstrip("0123456789")
    is_sample = not words.ANY_NAME.fullmatch(plain(names[first])) and (
        len(set(values)) < 0.9 * len(values)
        or (sheet is not None and sheet.share_named([names[first]]) == 1)
        or any(stem == name.rstrip("0123456789") for name in names[first + 1 :] if names[first])
    )
    numbers_rows = values[:3] in (["0", "1", "2"], ["1", "2", "3"]) and first + 1 in texts
    if numbers_rows or is_sample:
        return texts[0] if texts else None
    return first
