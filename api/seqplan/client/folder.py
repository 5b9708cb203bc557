"""Putting a job's files into a folder without losing anything of the user's."""

import hashlib
import itertools
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from seqplan.client.errors import InputError

# seqplan's own corner of an output folder: the list of what it wrote, and a local run's state.
STATE = ".seqplan"


def state_of(folder: Path) -> Path:
    """Make an output folder if need be, and return seqplan's corner of it."""
    if folder.is_file():
        raise InputError(f"{folder} is a file; the results need a folder")
    try:
        (folder / STATE).mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot write to {folder}: {error.strerror}") from None
    return folder / STATE


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def replacing_results(folder: Path, kind: str = "files") -> Iterator[Path]:
    """Yield an empty folder to fill. Its files then replace those of that kind written before.

    Any other file in their way, or one edited since, is kept as NAME.1, NAME.2 and so on.
    """
    manifest = state_of(folder) / f"{kind}.json"
    with TemporaryDirectory(dir=manifest.parent) as name:
        staging = Path(name)
        yield staging
        for earlier in json.loads(manifest.read_text()) if manifest.exists() else []:
            path = folder / earlier["path"]
            is_inside = path.resolve().parent.is_relative_to(folder.resolve())
            if is_inside and earlier == _record(folder, Path(earlier["path"])):
                _remove(path)
        entries = [path.relative_to(staging) for path in _entries(staging)]
        for entry in entries:
            _set_aside(folder / entry)
        manifest.write_text(json.dumps([_record(staging, entry) for entry in entries]))
        for entry in entries:
            (folder / entry).parent.mkdir(exist_ok=True)
            (staging / entry).rename(folder / entry)


def _entries(staging: Path) -> list[Path]:
    """Figures are listed one by one, since users keep their own beside them."""
    return [
        *(path for path in staging.iterdir() if path.name != "figures"),
        *staging.glob("figures/*"),
    ]


def _record(folder: Path, entry: Path) -> dict[str, str | None]:
    path = folder / entry
    return {"path": entry.as_posix(), "hash": file_hash(path) if path.is_file() else None}


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _set_aside(path: Path) -> None:
    if path.exists():
        names = (path.with_name(f"{path.name}.{number}") for number in itertools.count(1))
        path.rename(next(name for name in names if not name.exists()))
