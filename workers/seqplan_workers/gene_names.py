"""Finding a lab's genes among a table's."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from seqplan_workers.arrays import Indices
from seqplan_workers.errors import Problem, SpecError
from seqplan_workers.wording import first_few

_ENSEMBL_VERSION = re.compile(r"^(ens[a-z]*\d+)\.\d+")
_MOST_NAMED = 50


def gene_matches(wanted: Sequence[str], names: Sequence[str]) -> dict[str, list[int]]:
    """Return the places in `names` that each wanted gene could have.

    A name that is not there as written may differ in letter case and in its Ensembl version.
    """
    exact = {name: place for place, name in enumerate(names)}
    alike: dict[str, list[int]] = defaultdict(list)
    if not exact.keys() >= set(wanted):
        for place, name in enumerate(names):
            alike[_plain(name)].append(place)
    return {gene: [exact[gene]] if gene in exact else alike[_plain(gene)] for gene in wanted}


def find_genes(wanted: Sequence[str], names: Sequence[str], field: str) -> Indices:
    """Return each wanted gene's place in `names`, or raise SpecError naming those at fault."""
    found = gene_matches(wanted, names)
    if missing := [gene for gene in found if not found[gene]]:
        message = (
            f"the counts lack {len(missing):,} of the {len(found):,} listed genes: "
            f"{first_few(missing, _MOST_NAMED)}. Correct or remove them. The counts name their "
            f"genes as in {', '.join(names[:3])}."
        )
        raise SpecError(Problem(field, message))
    askers: dict[int, str] = {}
    for gene, places in found.items():
        if len(places) > 1:
            options = first_few((names[place] for place in places), 5)
            raise SpecError(Problem(field, f"{gene} could be any of {options}. Write one of them."))
        if (other := askers.setdefault(places[0], gene)) != gene:
            raise SpecError(Problem(field, f"{other} and {gene} are the same gene. Keep one."))
    return np.array(list(askers), dtype=np.int64)


def _plain(name: str) -> str:
    return _ENSEMBL_VERSION.sub(r"\1", name.strip().casefold())
