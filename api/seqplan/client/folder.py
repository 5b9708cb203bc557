"""Putting a job's files into a folder without losing anything of the user's."""

import itertools
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

# seqplan's own corner of an output folder: the list of what it wrote, and a local run's state.
STATE = ".seqplan"


@contextmanager
def replacing_results(folder: Path) -> Iterator[Path]:
    """Yield an empty folder to fill. Its files then replace those that seqplan wrote before.

    Any other file in their way is kept, as NAME.1, NAME.2 and so on.
    """
    manifest = folder / STATE / "written.json"
    manifest.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with TemporaryDirectory(dir=manifest.parent) as name:
        staging = Path(name)
        yield staging
        for earlier in json.loads(manifest.read_text()) if manifest.exists() else []:
            if (folder / earlier).resolve().parent.is_relative_to(folder.resolve()):
                _remove(folder / earlier)
        entries = [path.relative_to(staging) for path in _entries(staging)]
        for entry in entries:
            _set_aside(folder / entry)
        manifest.write_text(json.dumps([entry.as_posix() for entry in entries]))
        for entry in entries:
            (folder / entry).parent.mkdir(exist_ok=True)
            (staging / entry).rename(folder / entry)


def _entries(staging: Path) -> list[Path]:
    """Figures are listed one by one, since users keep their own beside them."""
    return [
        *(path for path in staging.iterdir() if path.name != "figures"),
        *staging.glob("figures/*"),
    ]


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _set_aside(path: Path) -> None:
    if path.exists():
        names = (path.with_name(f"{path.name}.{number}") for number in itertools.count(1))
        path.rename(next(name for name in names if not name.exists()))
