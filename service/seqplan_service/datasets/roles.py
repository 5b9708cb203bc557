"""What each of the files that a user chose is for, going by its name alone."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from seqplan_service.datasets.folders import counts_among

Role = Literal["counts", "sheet"]

_TABLE = re.compile(r"\.(csv|tsv|txt|xlsx?|ods|h5ad|rds|rdata|rda)(\.gz)?$", re.IGNORECASE)
_SHEET = re.compile(
    r"(?!.*count).*(samples|sheet|meta|coldata|design|pheno|clinical)", re.IGNORECASE
)
_SYSTEM_FILE = re.compile(r"(^|/)(\.|~\$|__MACOSX/|Thumbs\.db$|desktop\.ini$)")


def roles_of(names: Sequence[str]) -> list[Role | None]:
    """A name has its folders. Of a counting program's files, most have no role."""
    paths = [Path(name) for name in names]
    visible = [path for path in paths if not _SYSTEM_FILE.search(str(path))]
    # A table that was chosen by itself is meant, and a sheet lies at the top of its folder.
    loose = {path for path in visible if len(path.parts) == 1 and _TABLE.search(path.name)}
    named_so = [path for path in visible if _TABLE.search(path.name) and _SHEET.match(path.name)]
    counts = set(counts_among(visible)) | loose
    sheets = [path for path in named_so if len(path.parts) <= 2]
    sheet = sheets[0] if len(sheets) == 1 and counts - set(sheets) else None
    counts.update(sheets)
    return ["sheet" if path == sheet else "counts" if path in counts else None for path in paths]


def name_for(counts: Sequence[str]) -> str:
    """What to call a dataset of these files: their one folder, if they have one."""
    tops = [name.partition("/")[0] for name in counts]
    if len(counts) < 2:
        return "".join(counts)
    return tops[0] if len(set(tops)) == 1 else f"{tops[0]} and {len(counts) - 1:,} more"
