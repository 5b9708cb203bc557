"""recount3's and StringTie's files hold coverage. It is no count of reads, so they are refused."""

import re

from seqplan_service.datasets.refusal import refusal
from seqplan_service.datasets.table.layout import Preview

_RECOUNT = re.compile(rb'"?##annotation=\w+.*\n"?##date\.generated=')
_STRINGTIE = ({"tname", "cov", "fpkm"}, {"reference", "coverage", "fpkm"}, {"eid", "rcount", "cov"})


def layout(preview: Preview) -> None:
    name = preview.text.name
    if _RECOUNT.match(preview.text.data):
        message = (
            f"{name} holds recount3's coverage sums, which count bases and not reads. "
            "Turn them into reads with compute_read_counts() in R, and save the result."
        )
        raise refusal("counts", message)
    if any(headings <= set(preview.plain_names) for headings in _STRINGTIE):
        message = (
            f"{name} holds normalised values from StringTie (coverage and FPKM), not counts. "
            "Make a table of counts with StringTie's prepDE.py."
        )
        raise refusal("counts", message)
