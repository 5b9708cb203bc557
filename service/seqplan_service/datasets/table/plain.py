"""The layout of a table that no known program wrote."""

from bisect import bisect
from itertools import groupby

from seqplan_service.datasets import vocabulary as words
from seqplan_service.datasets.refusal import listed, refusal
from seqplan_service.datasets.table.head import Head
from seqplan_service.datasets.table.layout import Layout, Preview
from seqplan_service.datasets.table.odd_names import MOST_AT_AN_END, Oddity, odd_ends
from seqplan_service.datasets.table.odd_samples import not_samples
from seqplan_service.datasets.table.orientation import has_samples_in_rows
from seqplan_service.datasets.text.numbers import looks_numeric
from seqplan_service.datasets.vocabulary import plain
from seqplan_workers.dataset import is_blank

_SHARE_IN_BLOCK = 0.8
_MOST_BEFORE_A_TRAIT = 10


def plain_layout(preview: Preview) -> Layout:
    if preview.head.names is None:
        message = (
            "holds numbers where the samples' names should be. Add a header: gene, then each name."
        )
        raise preview.text.refusal(preview.head.rows[0].line, message)
    return (
        _samples_in_rows(preview) if has_samples_in_rows(preview) else samples_in_columns(preview)
    )


def samples_in_columns(preview: Preview) -> Layout:
    names, sheet, source = preview.names, preview.sheet, preview.text.name
    key = gene_column(preview)
    in_sheet = sheet.holds(names) - set(preview.options.ignore) if sheet else set()
    likely = {i for i in _may_hold_counts(preview) if not words.is_annotation(names[i])}
    counts = [
        index
        for index, name in enumerate(names)
        if index != key and (index or name) and (index in likely or name in in_sheet)
    ]
    if not counts:
        raise refusal("counts", f"{source} has no column of counts, only {listed(names)}")
    scaled = [i for i in counts if words.NORMALISED.search(names[i]) and names[i] not in in_sheet]
    if scaled == counts:
        message = (
            f"{source} holds normalised values ({listed((names[i] for i in counts), 3)}), "
            "such as TPM or FPKM. Give the raw counts."
        )
        raise refusal("counts", message)
    # Whole numbers under CPM_1 are a treatment's counts.
    others = {index for index in scaled if not "".join(preview.head.column(index)).isdecimal()}
    others |= not_samples(preview, [index for index in counts if index not in others], in_sheet)
    raw = [index for index in counts if index not in others]
    if unnamed := [index for index in raw if not names[index]]:
        message = (
            f"column {unnamed[0] + 1} of {source} holds counts but has no sample name. "
            "Name it, or move the header one cell to the right if it is out of step."
        )
        raise refusal("counts", message)
    return Layout("table", names, key, raw)


def gene_column(preview: Preview) -> int | None:
    head, names, sheet = preview.head, preview.names, preview.sheet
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


def _samples_in_rows(preview: Preview) -> Layout:
    head, names, sheet = preview.head, preview.names, preview.sheet
    label = plain(preview.options.label or "")
    ends = {*names[:MOST_AT_AN_END], *names[-MOST_AT_AN_END:]}  # further in, `rin` is a fly's gene
    traits = {name for name in ends if words.is_trait(name)}
    counts = [
        index
        for index in _may_hold_counts(preview)
        if (name := plain(names[index]))
        and name != label
        and names[index] not in traits
        and not words.is_sample_heading(name)
        and not words.SUMMARY_ROW.fullmatch(names[index])
        and not (index == 0 and words.ANY_NAME.fullmatch(name))
    ]
    counts = _without_uncountable(_block_of_genes(counts, head, names), head, names)
    others = [index for index in set(range(len(names))) - set(counts) if any(head.column(index))]

    def fitness(index: int) -> tuple[float, bool, bool, int]:
        named = sheet.share_named(head.column(index)) if sheet else 0
        return named, words.is_sample_heading(names[index]), not head.numeric[index], -index

    keys = [
        index
        for index in others
        if words.is_sample_heading(names[index])
        or len(set(head.column(index))) > 0.75 * len(head.rows)
        # Donors' names repeat, and the sheet has a row for each.
        or (sheet and not head.numeric[index] and sheet.has_row_for_each(head.column(index)))
    ]
    key = max(keys, key=fitness, default=None)
    return Layout("table with samples in rows", names, key, counts, samples_in_rows=True)


def _block_of_genes(counts: list[int], head: Head, names: list[str]) -> list[int]:
    """A few numbers that text, or an early trait, parts from all the others describe the samples.

    Taken for genes, they could give away the label.
    """
    others = sorted(set(range(len(names))).difference(counts))
    walls = [
        index
        for index in others
        if (names[index] and not head.numeric[index])
        or (words.is_trait(names[index]) and bisect(counts, index) <= _MOST_BEFORE_A_TRAIT)
    ]
    blocks = [list(block) for _, block in groupby(counts, lambda index: bisect(walls, index))]
    largest = max(blocks, key=len, default=[])
    return largest if len(largest) >= _SHARE_IN_BLOCK * len(counts) else counts


def _without_uncountable(counts: list[int], head: Head, names: list[str]) -> list[int]:
    """Gaps and negative numbers are a fault in a gene, but usual in an oddly named covariate."""
    covariates = {
        counts[place]
        for end in odd_ends([names[index] for index in counts])
        for place, oddity in end.items()
        if oddity >= Oddity.FOREIGN
        and any(not looks_numeric(cell) or cell[0] == "-" for cell in head.column(counts[place]))
    }
    return [index for index in counts if index not in covariates]


def _may_hold_counts(preview: Preview) -> list[int]:
    """A named column with no values counts too, so that its missing counts are refused."""
    head, ignored = preview.head, set(preview.options.ignore)
    return [
        index
        for index, name in enumerate(preview.names)
        if name not in ignored
        and (head.numeric[index] or (name and all(map(is_blank, head.column(index)))))
    ]
