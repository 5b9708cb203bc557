"""From a lab's files to an upload."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from seqplan_service.datasets import limits
from seqplan_service.datasets.count_files import CountFiles
from seqplan_service.datasets.count_table import CountTable
from seqplan_service.datasets.files import NamedFile, unpack
from seqplan_service.datasets.folders import is_side_file
from seqplan_service.datasets.formats import cls, quantifiers, r_data, series_matrix, workbook
from seqplan_service.datasets.limits import Allowance
from seqplan_service.datasets.merging import merge
from seqplan_service.datasets.names import tidy, unify
from seqplan_service.datasets.options import ReadOptions
from seqplan_service.datasets.refusal import listed, refusal
from seqplan_service.datasets.sample_names import FROM_NAME, classes_in, keep_samples, tcga_patients
from seqplan_service.datasets.sheets.annotation import Annotation
from seqplan_service.datasets.sheets.sheet import Sheet
from seqplan_service.datasets.text.delimited import Delimited
from seqplan_service.datasets.values import check_distinct, check_raw
from seqplan_service.datasets.vocabulary import SHEET_TITLE

if TYPE_CHECKING:
    from seqplan_service.datasets.upload import Upload


def read_upload(
    counts: Sequence[NamedFile],
    sheet: NamedFile | None,
    options: ReadOptions,
    max_bytes: int = limits.MAX_BYTES,
) -> "Upload":
    """Read, match and check everything, or raise SpecError. A name may carry its folders."""
    upload, label = read_samples(counts, sheet, options, max_bytes)
    check_distinct(upload.counts, upload.sample_names)
    return upload.relabel(options.model_copy(update={"label": label}))


def read_samples(
    counts: Sequence[NamedFile],
    sheet: NamedFile | None,
    options: ReadOptions,
    max_bytes: int = limits.MAX_BYTES,
) -> tuple["Upload", str | None]:
    """Return the samples without classes, and the label that is given or that the sheet implies."""
    if not 1 <= len(counts) <= limits.MAX_FILES:
        raise refusal("counts", f"give from 1 to {limits.MAX_FILES:,} files; got {len(counts):,}")
    files = [file for file in counts if not is_side_file(file[0])] or counts
    sample_sheet = read_sheet(sheet, max_bytes) if sheet else None
    tables, headings = _read_tables(files, sample_sheet, options, max_bytes)
    sample_sheet = sample_sheet or (tables[0].sheet if len(tables) == 1 else None)
    own_files = {table.samples[0]: table.source for table in tables if len(table.samples) == 1}
    table = merge(tables, options.strand)
    del tables
    table, names = keep_samples(table, {name for name, _ in files}, set(options.ignore) - headings)
    vouched = table.format in quantifiers.PROGRAMS.values()
    notes = table.notes + check_raw(table.counts, table.source, vouched)
    if len(files) < len(counts):
        left_out = listed((name for name, _ in counts if is_side_file(name)), 4)
        notes.append(f"Files that hold no counts, left out: {left_out}.")

    annotation = Annotation({}, [])
    if sample_sheet:
        aliases = [
            [name, written, own_files.get(written, written)] if table.named else []
            for name, written in zip(names, table.samples, strict=True)
        ]
        annotation = sample_sheet.annotate(aliases, options, ordered=len(files) == 1)
    names = annotation.names or names
    own_columns = {name: unify(list(map(tidy, cells))) for name, cells in table.traits.items()}
    columns = {
        name: cells for name, cells in own_columns.items() if any(cells)
    } | annotation.columns
    from_names, name_notes = _columns_from(names if table.named else [], columns, options.label)

    from seqplan_service.datasets.upload import Upload  # slow, and no refusal should wait for it

    upload = Upload(
        format=table.format,
        counts=np.ascontiguousarray(table.counts),
        gene_names=table.genes,
        sample_names=names,
        sheet=from_names | columns,
        notes=notes + name_notes + annotation.notes,
    )
    return upload, options.label or annotation.label


def read_sheet(file: NamedFile, max_bytes: int) -> Sheet:
    name, data = file[0], unpack(file, Allowance("sheet", min(limits.MAX_SHEET_BYTES, max_bytes)))
    if r_data.is_r_data(data):
        texts = r_data.read_frames(name, data)
    elif workbook.is_workbook(data):  # it may hold the counts as well
        texts = workbook.worksheets(name, data, Allowance("sheet", max_bytes))
    else:
        text = Delimited.of(name, "sheet", data)
        return Sheet(series_matrix.as_sheet(text) or cls.as_sheet(text) or text)
    text = texts[next(filter(SHEET_TITLE.search, texts), next(iter(texts)))]
    Allowance("sheet", limits.MAX_SHEET_BYTES).check(name, len(text.data))
    return Sheet(text)


def _read_tables(
    files: Sequence[NamedFile], sheet: Sheet | None, options: ReadOptions, max_bytes: int
) -> tuple[list[CountTable], set[str]]:
    """Return each file's table, and the headings of all their columns."""
    allowance = Allowance("counts", max_bytes)
    allowance.check(listed((n for n, _ in files), 2), sum(path.stat().st_size for _, path in files))
    reader = CountFiles(sheet, options, allowance)
    tables: list[CountTable] = []
    samples = 0
    for file in files:
        table = reader.read(file)
        if tables and table.genes == tables[0].genes:
            table = replace(table, genes=tables[0].genes)  # hold the names once
        samples += len(table.samples)
        limits.check_cells(file[0], len(table.genes), samples)
        tables.append(table)
    return tables, reader.headings


def _columns_from(
    names: list[str], given: dict[str, list[str]], label: str | None
) -> tuple[dict[str, list[str]], list[str]]:
    """Return the columns that the samples' names yield, and a note on each."""
    if not names:
        return {}, []
    if patients := tcga_patients(names):
        return {"patient": patients}, ["The column 'patient' was taken from the TCGA barcodes."]
    has_classes = any(1 < len(set(cells)) <= len(cells) / 2 for cells in given.values())
    if (label == FROM_NAME or not (has_classes or label)) and (classes := classes_in(names)):
        return {FROM_NAME: classes}, [
            f"The column {FROM_NAME!r} was taken from the samples' names."
        ]
    return {}, []
