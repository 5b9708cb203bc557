"""Counts and sample sheets as named files, whether they came as paths or as frames."""

import os
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from seqplan.client.errors import InputError

if TYPE_CHECKING:
    from anndata import AnnData
    from pandas import DataFrame

PathLikeText: TypeAlias = str | PathLike[str]
CountsLike: TypeAlias = "PathLikeText | Sequence[PathLikeText] | DataFrame | AnnData"
SheetLike: TypeAlias = "PathLikeText | DataFrame"
NamedFile = tuple[str, Path]


def count_files(counts: CountsLike, scratch: Path) -> list[NamedFile]:
    """A folder stands for the files in it. Names keep the folders that tell the files apart."""
    if hasattr(counts, "write_h5ad"):
        counts.write_h5ad(scratch / "counts.h5ad", convert_strings_to_categoricals=False)
        return [("counts.h5ad", scratch / "counts.h5ad")]
    if hasattr(counts, "to_csv"):
        return [_written(counts, scratch / "counts.csv")]
    given = [counts] if isinstance(counts, str | PathLike) else counts
    files = [file for path in given for file in _files_at(_existing(path))]
    if not files:
        raise InputError("counts: no file was given, or the folder is empty")
    # One folder above the shared one: salmon names a sample only by its folder.
    top = Path(os.path.commonpath([file.parent for file in files])).parent
    return [(file.relative_to(top).as_posix(), file) for file in files]


def sheet_file(sheet: SheetLike, scratch: Path) -> NamedFile:
    if hasattr(sheet, "to_csv"):
        return _written(sheet, scratch / "sheet.csv")
    path = _existing(sheet)
    return path.name, path


def _existing(given: PathLikeText) -> Path:
    path = Path(os.path.abspath(Path(given).expanduser()))  # noqa: PTH100 - a link keeps its name
    if not path.exists():
        raise InputError(f"{given}: there is no such file")
    return path


def _files_at(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    visible = (
        file for file in path.rglob("*") if "/." not in f"/{file.relative_to(path).as_posix()}"
    )
    return sorted(file for file in visible if file.is_file())


def _written(frame: Any, file: Path) -> NamedFile:
    from pandas import RangeIndex

    frame.to_csv(file, index=not isinstance(frame.index, RangeIndex))
    return file.name, file
