"""R data (.rds, .rda): a matrix, a data frame, or one of Bioconductor's containers."""

import math
import re
from collections.abc import Mapping
from typing import NamedTuple

import pyarrow as pa
import pyarrow.csv

from seqplan_service.datasets.count_table import CountTable
from seqplan_service.datasets.formats.r_objects import RObject, parse
from seqplan_service.datasets.limits import MAX_SAMPLES, check_cells
from seqplan_service.datasets.names import tidy_all
from seqplan_service.datasets.refusal import listed, refusal
from seqplan_service.datasets.text.delimited import Delimited
from seqplan_service.datasets.values import checked_matrix
from seqplan_service.datasets.vocabulary import COUNTS_TITLE

_START = re.compile(rb"RD[XAB][23]\r?\n|[XB]\n\0\0|A\r?\n[23]\r?\n\d{6}")
# rdata checks a file's structure with assertions, and lets any of these out.
_DAMAGE = (AssertionError, AttributeError, LookupError, RuntimeError, TypeError, ValueError)


class _Container(NamedTuple):
    """Matrices of genes × samples, with a table of the samples."""

    assays: Mapping[str, RObject]
    sample_data: Mapping[str, RObject]
    genes: list[str]  # where the matrices do not hold the names
    samples: list[str]


def is_r_data(data: bytes) -> bool:
    return bool(_START.match(data))


def read_counts(name: str, data: bytes) -> CountTable | dict[str, Delimited]:
    """Return a container's table, or else a matrix or frame as text, with any sheets after it."""
    try:
        objects = dict(parse(name, data).walk())
        if containers := {key: held for key in objects if (held := _container(objects[key]))}:
            title = _choose(
                name,
                {key: max(1, *map(_cells, own.assays.values())) for key, own in containers.items()},
            )
            return _read_container(name, objects[title].classes[0], containers[title])
        tables = {
            key: item for key, item in objects.items() if _cells(item) and not item.is_text_matrix
        }
        texts = {key: item for key, item in objects.items() if item.is_text_matrix}
        # Text is mostly annotation, unless it is called counts or there is nothing else.
        tables |= {key: texts[key] for key in texts if not tables or COUNTS_TITLE.search(key)}
        title = _choose(name, {key: _cells(item) for key, item in tables.items()})
        sheets = [key for key in tables if key != title and _may_be_sheet(tables[key])]
        return {key: _as_text(name, "counts", tables[key]) for key in [title, *sheets]}
    except _DAMAGE as error:
        raise _unreadable(name, "counts", error) from error


def read_frames(name: str, data: bytes) -> dict[str, Delimited]:
    """Return the data frames that could be a sample sheet, by name."""
    try:
        frames = {key: item for key, item in parse(name, data).walk() if _may_be_sheet(item)}
        if not frames:
            raise refusal("sheet", f"{name} holds no data frame with a row for each sample")
        return {key: _as_text(name, "sheet", item) for key, item in frames.items()}
    except _DAMAGE as error:
        raise _unreadable(name, "sheet", error) from error


def _unreadable(name: str, field: str, error: Exception) -> Exception:
    message = f"{name} cannot be read as R data ({error!r:.80}). Export the table with write.csv()."
    return refusal(field, message)


def _choose(name: str, cells: dict[str, int]) -> str:
    """Take what is called counts, and otherwise the largest."""
    titles = list(filter(COUNTS_TITLE.search, cells)) or list(cells)
    most = max((cells[title] for title in titles), default=0)
    if not most:
        message = (
            f"{name} holds no matrix, data frame, DGEList or SummarizedExperiment with counts. "
            "Save the matrix of counts itself, with saveRDS()."
        )
        raise refusal("counts", message)
    largest = [title for title in titles if cells[title] == most]
    largest = [title for title in largest if title.rpartition("$")[2] == "counts"] or largest
    if len(largest) > 1:
        message = (
            f"{name} holds several tables that could be the counts: {listed(largest)}. "
            "Save the raw counts alone, with saveRDS()."
        )
        raise refusal("counts", message)
    return largest[0]


def _container(item: RObject) -> _Container | None:
    slots = item.attributes
    if "DGEList" in item.classes:
        frame = item.members["samples"].members
        # edgeR adds these to every object.
        own = {name: frame[name] for name in frame if name not in ("lib.size", "norm.factors")}
        return _Container({"counts": item.members["counts"]}, own, [], [])
    if {"assays", "colData"} <= slots.keys():  # a SummarizedExperiment, such as a DESeqDataSet
        held, frame = slots["assays"].attributes, slots["colData"].attributes
        assays = held["data"] if "data" in held else held[".xData"].members["data"]
        ranges = slots["rowRanges"].attributes if "rowRanges" in slots else {}
        named = (ranges.get("ranges") or ranges.get("partitioning") or item).attributes["NAMES"]
        own = {k: v for k, v in frame["listData"].members.items() if k != "sizeFactor"}
        return _Container(
            assays.attributes["listData"].members, own, named.texts(), frame["rownames"].texts()
        )
    if {"assayData", "phenoData"} <= slots.keys():  # an ExpressionSet
        frame = slots["phenoData"].attributes["data"].members
        return _Container(slots["assayData"].members, frame, [], [])
    return None


def _read_container(name: str, kind: str, container: _Container) -> CountTable:
    assays = [title for title, assay in container.assays.items() if assay.is_matrix]
    if not assays:
        message = f"the {kind} in {name} holds no plain matrix. Save as.matrix() of its counts."
        raise refusal("counts", message)
    title = next(filter(COUNTS_TITLE.search, assays), assays[0])
    assay = container.assays[title]
    check_cells(name, *assay.shape)
    genes, samples = assay.dimnames()
    genes, samples = container.genes or genes, container.samples or samples
    is_named = bool(samples)
    genes = tidy_all(genes) or [f"gene {row + 1}" for row in range(assay.shape[0])]
    samples = tidy_all(samples) or [f"sample {row + 1}" for row in range(assay.shape[1])]
    columns = {key: item.texts() for key, item in container.sample_data.items() if item.is_vector}
    traits = {key: cells for key, cells in columns.items() if len(cells) == len(samples)}
    counts = checked_matrix(name, assay.matrix(), samples, genes)
    notes = [f"Counts are from the assay {title!r}, of: {listed(assays)}."] * (len(assays) > 1)
    return CountTable(name, kind, counts, genes, samples, traits, notes, is_named)


def _frame(item: RObject) -> dict[str, RObject]:
    columns = item.members if "data.frame" in item.classes else {}
    return {name: column for name, column in columns.items() if column.is_vector}


def _cells(item: RObject) -> int:
    """How many numbers a matrix or a data frame holds."""
    if item.is_matrix or item.is_text_matrix:
        return math.prod(item.shape)
    return sum(len(column.numbers()) for column in _frame(item).values() if column.is_numbers)


def _may_be_sheet(item: RObject) -> bool:
    columns = _frame(item).values()
    return any(not own.is_numbers and len(own.texts()) <= MAX_SAMPLES for own in columns)


def _only_number(row_names: RObject, frame: Mapping[str, RObject]) -> bool:
    """Entrez ids start at 1 too. They have gaps, and no column of text names the rows instead."""
    if not row_names.is_numbers:
        return False
    names = row_names.texts()
    has_text = not all(column.is_numbers for column in frame.values())
    return names[:1] == [""] or (names[:1] == ["1"] and (has_text or names[-1] == str(len(names))))


def _text_columns(matrix: RObject) -> list[list[str]]:
    """as.matrix() pads numbers with spaces."""
    cells, (rows, columns) = [cell.strip() for cell in matrix.texts()], matrix.shape
    return [cells[column * rows : (column + 1) * rows] for column in range(columns)]


def _as_text(name: str, field: str, item: RObject) -> Delimited:
    """Write what write.table() would."""
    if item.is_matrix or item.is_text_matrix:
        check_cells(name, *item.shape, field)
        rows, headings = item.dimnames()
        if not headings:
            raise refusal(field, f"the matrix in {name} has no column names. Set its colnames().")
        columns = list(item.matrix()) if item.is_matrix else _text_columns(item)
    else:
        frame, row_names = _frame(item), item.attributes["row.names"]
        rows, headings = [] if _only_number(row_names, frame) else row_names.texts(), list(frame)
        columns = [own.numbers() if own.is_numbers else own.texts() for own in frame.values()]
    if rows:
        headings, columns = ["", *headings], [rows, *columns]
    table = pa.table([pa.array(column, from_pandas=True) for column in columns], headings)
    text = pa.BufferOutputStream()
    pyarrow.csv.write_csv(table, text, pyarrow.csv.WriteOptions(delimiter="\t"))
    return Delimited(name, field, text.getvalue().to_pybytes(), from_workbook=True)
