"""Which way round a table lies. The strongest evidence comes first."""

from seqplan_service.datasets import vocabulary as words
from seqplan_service.datasets.limits import MAX_SAMPLES
from seqplan_service.datasets.refusal import refusal
from seqplan_service.datasets.table.layout import Preview
from seqplan_service.datasets.text.delimited import Delimited
from seqplan_service.datasets.vocabulary import plain

_NAMES_TO_TRY = 40
_BYTES_TO_COUNT_LINES_IN = 1 << 24


def has_samples_in_rows(preview: Preview) -> bool:
    text, head, names = preview.text, preview.head, preview.names
    sheet, options = preview.sheet, preview.options
    if options.samples_in != "auto":
        return options.samples_in == "rows"
    across = [name for name, numeric in zip(names, head.numeric, strict=True) if numeric]
    texts = [index for index, numeric in enumerate(head.numeric) if not numeric]
    plains = [plain(names[index]) for index in {0, *texts}]
    lines = text.data.count(b"\n", 0, _BYTES_TO_COUNT_LINES_IN)
    names_genes = any(map(words.is_gene_heading, plains))
    if lines > MAX_SAMPLES + 100 or (names_genes and len(across) < 6):
        return False
    if sheet:
        if sheet.share_named(across[:_NAMES_TO_TRY]) > 0.5:
            return False
        down = (head.column(index)[:_NAMES_TO_TRY] for index in {0, *texts[:20]})
        if any(sheet.share_named(column) > 0.5 for column in down):
            return True
    if _are_genes(across) != _are_genes(head.column(0)):
        return _are_genes(across)
    if names_genes:
        return False
    if options.label and plain(options.label) in map(plain, names):
        return True
    if any(map(words.SAMPLE_TRAIT.fullmatch, plains)) and lines < 30 * len(across):
        return True
    return _is_wide(text, len(across), plains)


def _is_wide(text: Delimited, columns: int, plains: list[str]) -> bool:
    lines = text.data.count(b"\n")
    if columns > lines and any(map(words.SAMPLE_NAME.fullmatch, plains)):
        return True
    if columns > max(lines, 100):
        message = (
            f"{text.name} has {columns:,} columns of numbers and only {lines:,} lines, so it is "
            "unclear which are the samples. Say whether they are in rows or in columns."
        )
        raise refusal("samples_in", message, "samples_in")
    return False


def _are_genes(names: list[str]) -> bool:
    return sum(bool(words.GENE_LIKE.match(name)) for name in names) >= min(len(names) / 2, 3) > 0
