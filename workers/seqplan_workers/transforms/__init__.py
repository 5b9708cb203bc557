"""The transforms. A new one is a file and a line in `TRANSFORMS`."""

from seqplan_workers.transforms.base import Transform
from seqplan_workers.transforms.identity import Identity

_REGISTERED: list[type[Transform]] = [
    Identity,
]
TRANSFORMS = {transform.name: transform for transform in _REGISTERED}
