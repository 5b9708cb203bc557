"""What each of the files that a user chose is for, going by its name alone."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Literal

from seqplan_service.datasets.folders import counts_among, is_side_file

Role = Literal["counts", "sheet"]

_TABLE = re.compile(r"\.(csv|tsv|txt|xlsx?|ods|h5ad|rds|rdata|rda|gct|cls)(\.gz)?$", re.IGNORECASE)
_SHEET = re.compile(
    r"(?!.*count).*"
    r"(samples|sheet|meta|coldata|design|pheno|clinical|runtable|series_matrix|\.cls$)",
    re.IGNORECASE,
)
_SYSTEM_FILE = re.compile(r"(^|/)(\.|~\$|__MACOSX/|Thumbs\.db$|desktop\.ini$)")


def roles_of(names: Sequence[str]) -> list[Role | None]:
    """A name has its folders. Of a counting program's files, most have no role."""
    paths = [PurePosixPath(name) for name in names]
    visible = [path for path in paths if not _SYSTEM_FILE.search(str(path))]
    # A table that was chosen by itself is meant, and a sheet lies at the top of its folder.
    tables = [path for path in visible if _TABLE.search(path.name) and not is_side_file(path.name)]
    counts = {*counts_among(visible), *(path for path in tables if len(path.parts) == 1)}
    sheets = [path for path in tables if len(path.parts) <= 2 and _SHEET.match(path.name)]
    sheet = sheets[0] if len(sheets) == 1 and counts - set(sheets) else None
    counts.update(sheets)
    return ["sheet" if path == sheet else "counts" if path in counts else None for path in paths]


def name_for(counts: Sequence[str]) -> str:
    """What to call a dataset of these files: their one folder, if they have one."""
    tops = [name.partition("/")[0] for name in counts]
    if len(counts) < 2:
        return "".join(counts)
    return tops[0] if len(set(tops)) == 1 else f"{tops[0]} and {len(counts) - 1:,} more"
