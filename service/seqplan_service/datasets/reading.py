"""From a lab's files to an upload."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from seqplan_service.datasets import limits
from seqplan_service.datasets.delimited import Delimited
from seqplan_service.datasets.files import HDF5, NamedFile, unpack
from seqplan_service.datasets.h5ad import read_h5ad
from seqplan_service.datasets.limits import Allowance
from seqplan_service.datasets.merging import merge
from seqplan_service.datasets.names import short_names, tidy, unify
from seqplan_service.datasets.options import ReadOptions
from seqplan_service.datasets.refusal import listed, refusal
from seqplan_service.datasets.sheet import Annotation, Sheet
from seqplan_service.datasets.table import CountTable, TableReader
from seqplan_service.datasets.upload import Upload
from seqplan_service.datasets.values import check_distinct, check_raw
from seqplan_service.datasets.vocabulary import ALIGNMENTS, COUNT_COLUMN
from seqplan_service.datasets.workbook import is_workbook, worksheets

_COUNTS_TITLE = re.compile(r"^(?!.*norm).*(count|raw)", re.IGNORECASE)
_SHEET_TITLE = re.compile(r"sample|meta|design|coldata|pheno|label|clinical", re.IGNORECASE)
_TCGA_PATIENT = re.compile(r"TCGA[-._]\w\w[-._]\w{4}(?=[-._]\d\d)")


def read_upload(
    counts: Sequence[NamedFile],
    sheet: NamedFile | None,
    options: ReadOptions,
    max_bytes: int = limits.MAX_BYTES,
) -> Upload:
    """Read, match and check everything, or raise SpecError. A name may carry its folders."""
    if not 1 <= len(counts) <= limits.MAX_FILES:
        raise refusal("counts", f"give from 1 to {limits.MAX_FILES:,} files; got {len(counts):,}")
    sample_sheet = read_sheet(sheet, max_bytes) if sheet else None
    reader = TableReader(sample_sheet, options)
    tables = _read_tables(counts, reader, options, max_bytes)
    sample_sheet = sample_sheet or (tables[0].sheet if len(tables) == 1 else None)
    own_files = {table.samples[0]: table.source for table in tables if len(table.samples) == 1}
    table = merge(tables, options.strand)
    del tables
    table, names = _keep_samples(
        table, {name for name, _ in counts}, set(options.ignore) - reader.headings
    )
    notes = table.notes + check_raw(
        table.counts, table.source, table.format in COUNT_COLUMN.values()
    )

    annotation = Annotation({}, [])
    if sample_sheet:
        aliases = [
            [name, written, own_files.get(written, written)] if table.named else []
            for name, written in zip(names, table.samples, strict=True)
        ]
        annotation = sample_sheet.annotate(aliases, options, ordered=len(counts) == 1)
    names = annotation.names or names
    check_distinct(table.counts, names)
    own_columns = {name: unify(list(map(tidy, cells))) for name, cells in table.traits.items()}
    if all(barcodes := list(map(_TCGA_PATIENT.match, names))):
        own_columns.setdefault("patient", [barcode[0] for barcode in barcodes if barcode])
        notes.append("The column 'patient' was taken from the TCGA barcodes.")
    upload = Upload(
        format=table.format,
        counts=np.ascontiguousarray(table.counts),
        gene_names=table.genes,
        sample_names=names,
        sheet={name: cells for name, cells in own_columns.items() if any(cells)}
        | annotation.columns,
        notes=notes + annotation.notes,
    )
    return upload.relabel(options.model_copy(update={"label": options.label or annotation.label}))


def read_sheet(file: NamedFile, max_bytes: int) -> Sheet:
    allowance = Allowance("sheet", min(limits.MAX_SHEET_BYTES, max_bytes))
    data = unpack(file, allowance)
    if not is_workbook(data):
        return Sheet(Delimited.of(file[0], "sheet", data, numeric=False))
    # The workbook may hold the counts as well.
    texts = worksheets(file[0], data, Allowance("sheet", max_bytes))
    text = texts[next(filter(_SHEET_TITLE.search, texts), next(iter(texts)))]
    Allowance("sheet", limits.MAX_SHEET_BYTES).check(file[0], len(text.data))
    return Sheet(text)


def _read_tables(
    files: Sequence[NamedFile], reader: TableReader, options: ReadOptions, max_bytes: int
) -> list[CountTable]:
    allowance = Allowance("counts", max_bytes)
    allowance.check(listed((n for n, _ in files), 2), sum(path.stat().st_size for _, path in files))
    tables: list[CountTable] = []
    samples = 0
    for name, path in files:
        table = _read_table(name, unpack((name, path), allowance), allowance, reader, options)
        if tables and table.genes == tables[0].genes:
            table = replace(table, genes=tables[0].genes)  # hold the names once
        samples += len(table.samples)
        limits.check_cells(name, len(table.genes), samples)
        tables.append(table)
    return tables


def _read_table(
    name: str, data: bytes, allowance: Allowance, reader: TableReader, options: ReadOptions
) -> CountTable:
    if data.startswith(HDF5):
        return read_h5ad(name, data, allowance, options)
    if not is_workbook(data):
        return reader.read(Delimited.of(name, "counts", data, numeric=True))
    texts = worksheets(name, data, allowance)
    titles = list(filter(_COUNTS_TITLE.search, texts)) or list(texts)
    title = max(titles, key=lambda title: texts[title].data.count(b"\t"))
    table = reader.read(texts[title])
    if len(texts) > 1:
        table.notes.append(f"Counts are from the worksheet {title!r}, of: {listed(texts)}.")
    beside = [other for other in texts if other != title and _SHEET_TITLE.search(other)]
    if beside and not reader.sheet:
        sheet = Sheet(texts[beside[0]])
        if sheet.share_named(table.samples) > 0.5:
            table.notes.append(f"The sample sheet is the worksheet {beside[0]!r}.")
            return replace(table, sheet=sheet)
    return table


def _keep_samples(
    table: CountTable, files: set[str], unwanted: set[str]
) -> tuple[CountTable, list[str]]:
    """Name the samples, leave out those to ignore, and check what is left."""
    paths = [name for name in table.samples if name in files or ALIGNMENTS.search(name)]
    shortened = dict(zip(paths, short_names(paths), strict=True))
    names = [shortened.get(sample, sample) for sample in table.samples]
    if unknown := sorted(unwanted - {*names, *table.samples}):
        message = (
            f"there is no sample or column {listed(unknown)}. The samples are: {listed(names)}."
        )
        raise refusal("ignore", message)
    kept = [row for row, name in enumerate(names) if not {name, table.samples[row]} & unwanted]
    if len(kept) < len(names):
        left_out = [name for row, name in enumerate(names) if row not in set(kept)]
        table = replace(
            table,
            counts=table.counts[kept],
            samples=[table.samples[row] for row in kept],
            traits={name: [cells[row] for row in kept] for name, cells in table.traits.items()},
            notes=[*table.notes, f"Left out as asked: {listed(left_out)}."],
        )
        names = [names[row] for row in kept]
    if not names or not table.genes:
        raise refusal("counts", f"{table.source} has no {'genes' if names else 'samples'}")
    if len(names) > limits.MAX_SAMPLES:
        message = f"{table.source} has {len(names):,} samples; the limit is {limits.MAX_SAMPLES:,}"
        raise refusal("counts", message)
    if "" in names:
        raise refusal("counts", f"sample {names.index('') + 1} of {table.source} has no name")
    if repeated := [name for name, times in Counter(names).items() if times > 1]:
        message = (
            f"repeated sample in {table.source}: {listed(repeated)}. "
            "Add up the runs of one library, or give different samples different names."
        )
        raise refusal("counts", message)
    return table, names
