"""The gene selections. A new one is a file and a line in `SELECTIONS`."""

from seqplan_workers.selections.base import Selection
from seqplan_workers.selections.everything import Everything
from seqplan_workers.selections.expressed import Expressed
from seqplan_workers.selections.gene_list import GeneList
from seqplan_workers.selections.markers import Markers
from seqplan_workers.selections.moderated_t import ModeratedT
from seqplan_workers.selections.t_test import TTest
from seqplan_workers.selections.variance import Variance

_REGISTERED: list[type[Selection]] = [
    Everything,
    Expressed,
    GeneList,
    Markers,
    ModeratedT,
    TTest,
    Variance,
]
SELECTIONS = {selection.name: selection for selection in _REGISTERED}
