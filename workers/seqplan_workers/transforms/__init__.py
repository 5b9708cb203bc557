"""The transforms. A new one is a file and a line in `TRANSFORMS`."""

from seqplan_workers.transforms.base import Transform
from seqplan_workers.transforms.identity import Identity
from seqplan_workers.transforms.log_cpm import LogCpm
from seqplan_workers.transforms.rlog import Rlog
from seqplan_workers.transforms.tmm import Tmm
from seqplan_workers.transforms.vst import Vst

_REGISTERED: list[type[Transform]] = [
    Identity,
    LogCpm,
    Tmm,
    Vst,
    Rlog,
]
TRANSFORMS = {transform.name: transform for transform in _REGISTERED}
