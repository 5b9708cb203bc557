"""Counts and sample sheets as named files, whether they came as paths or as frames."""

import glob
import os
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from seqplan.client.errors import InputError
from seqplan.client.specs import as_input_error
from seqplan_service.datasets.folders import counts_among
from seqplan_workers.errors import SpecError
from seqplan_workers.trained.size_limit import check_size

if TYPE_CHECKING:
    from anndata import AnnData
    from pandas import DataFrame

PathLikeText: TypeAlias = str | PathLike[str]
CountsLike: TypeAlias = "PathLikeText | Sequence[PathLikeText] | DataFrame | AnnData"
SheetLike: TypeAlias = "PathLikeText | DataFrame"
NamedFile = tuple[str, Path]


def named_files(
    counts: CountsLike, sheet: "SheetLike | None", scratch: Path
) -> tuple[list[NamedFile], NamedFile | None]:
    """Return the count files and the sheet. Frames are written to `scratch`."""
    named_sheet = None if sheet is None else _sheet_file(sheet, scratch)
    return _count_files(counts, named_sheet and named_sheet[1], scratch), named_sheet


def model_file(given: PathLikeText) -> Path:
    """A folder stands for the model in it. One that is too large is refused before it is sent."""
    path = _existing(given, "model")
    path = _existing(Path(given) / "model.json", "model") if path.is_dir() else path
    try:
        check_size(path.stat().st_size)
    except SpecError as error:
        raise as_input_error(error) from None
    return path


def _count_files(counts: CountsLike, sheet: Path | None, scratch: Path) -> list[NamedFile]:
    """A folder stands for the counts in it. Names keep the folders that tell the files apart."""
    if hasattr(counts, "write_h5ad"):
        counts.write_h5ad(scratch / "counts.h5ad", convert_strings_to_categoricals=False)
        return [("counts.h5ad", scratch / "counts.h5ad")]
    if hasattr(counts, "to_csv"):
        return [_written(counts, scratch / "counts.csv")]
    given = [counts] if isinstance(counts, str | PathLike) else counts
    paths = [_existing(path, "counts") for path in given]
    in_folders = [file for path in paths if path.is_dir() for file in _files_in(path)]
    files = [path for path in paths if not path.is_dir()] + counts_among(in_folders)
    # The sheet may lie among the counts, or be a workbook that holds them too.
    files = [file for file in files if file != sheet] or files
    if not files:
        raise InputError("counts: no file was given, or the folder is empty")
    # One folder above the shared one: salmon names a sample only by its folder.
    top = Path(os.path.commonpath([file.parent for file in files])).parent
    return [(file.relative_to(top).as_posix(), file) for file in files]


def _sheet_file(sheet: SheetLike, scratch: Path) -> NamedFile:
    if hasattr(sheet, "to_csv"):
        return _written(sheet, scratch / "sheet.csv")
    path = _existing(sheet, "sheet")
    return path.name, path


def _existing(given: object, field: str) -> Path:
    if not isinstance(given, str | PathLike):
        raise InputError(f"{field}: give a path or a pandas frame; got {type(given).__name__}")
    path = Path(os.path.abspath(Path(given).expanduser()))  # noqa: PTH100 - a link keeps its name
    if not path.exists():
        raise InputError(f"{given}: there is no such file")
    if not (path.is_file() or path.is_dir()):
        raise InputError(f"{given} is a pipe or a device; give the file itself, packed or not")
    return path


def _files_in(folder: Path) -> list[Path]:
    # Unlike Path.rglob, this skips hidden files and follows links, which workflow managers leave.
    names = glob.glob("**", root_dir=folder, recursive=True)  # noqa: PTH207
    return sorted(folder / name for name in names if (folder / name).is_file())


def _written(frame: Any, file: Path) -> NamedFile:
    frame.to_csv(file, index=_index_holds_names(frame))
    return file.name, file


def _index_holds_names(frame: Any) -> bool:
    """Unnamed whole numbers are row numbers, in any order, if the first column has the names."""
    from pandas import RangeIndex
    from pandas.api.types import is_integer_dtype, is_numeric_dtype

    if frame.index.name is not None or not is_integer_dtype(frame.index):
        return True
    if isinstance(frame.index, RangeIndex) and frame.index.start == 0:
        return False
    first = frame if frame.ndim == 1 else frame.iloc[:, 0]
    return bool(is_numeric_dtype(first) or not first.is_unique)
