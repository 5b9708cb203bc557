"""The classes' shares of a study, as a spec writes them: `[0.5, 0.3, 0.2]` or `2:1:1`."""

import math
from typing import Annotated, Any

from pydantic import BeforeValidator

from seqplan_workers.dataset import MOST_CLASSES
from seqplan_workers.errors import Problem, SpecError
from seqplan_workers.evaluation import ClassSizes, class_sizes

_MOST_PARTS = 1e9


def as_ratio(written: Any) -> Any:
    """Write a list of numbers as one ratio, so that it is not taken for an axis."""
    if not isinstance(written, list | tuple):
        return written
    if written and all(type(share) in (int, float) for share in written):
        return ":".join(map(str, written))
    return [as_ratio(each) for each in written]


def parse_shares(written: Any) -> list[float]:
    try:
        shares = [float(share) for share in str(as_ratio(written)).split(":")]
    except ValueError:
        shares = [math.nan]
    if not (2 <= len(shares) <= MOST_CLASSES and all(0 < s <= _MOST_PARTS for s in shares)):
        raise ValueError(
            f"must give a share above 0 to each of 2 to {MOST_CLASSES} classes, such as "
            "[0.5, 0.3, 0.2] or 2:1:1"
        )
    return shares


def _canonical(written: Any) -> str:
    return ":".join(f"{share:.12g}" for share in parse_shares(written))


ClassShares = Annotated[str, BeforeValidator(_canonical)]


def study_sizes(samples: int, classes: int, share: float, shares: str | None) -> ClassSizes:
    """Divide a study by the fields `class_share` and `class_shares`, or raise SpecError."""
    if share != 0.5 and (classes > 2 or shares):
        message = "is for two classes, in place of class_shares; remove it, and give those alone"
        raise SpecError(Problem("data.class_share", message))
    parts = [1 - share, share] if classes == 2 else [1.0] * classes
    if len(parts := parse_shares(shares) if shares else parts) != classes:
        message = f"gives {len(parts)} shares for {classes} classes; give one for each"
        raise SpecError(Problem("data.class_shares", message))
    if 0 not in (sizes := class_sizes(samples, parts)):
        return sizes
    if shares:
        message = f"{shares} of {samples} samples leaves a class empty; even them, or raise samples"
        raise SpecError(Problem("data.class_shares", message))
    if classes > 2:
        message = f"{samples} samples leave one of {classes} classes empty; raise samples"
        raise SpecError(Problem("data.samples", message))
    message = (
        f"{share:g} of {samples} samples leaves a class empty; "
        "move it towards 0.5, or raise samples"
    )
    raise SpecError(Problem("data.class_share", message))
