"""Which columns of a sample sheet name donors, or are otherwise mere ids."""

import re

from seqplan_service.cautions import Caution
from seqplan_workers.dataset import DatasetFacts
from seqplan_workers.models.resample.cohort import is_blank

_DONOR = "donor|patient|subject|individual|participant|person|animal|mouse|rat|pair|case"
_ID = "s|id|no|nr|num|number|code|name|barcode|submitter|uuid|ch1"
# What a heading ends with tells: `mouse_id` names donors, and `mouse_weight` measures them.
DONOR_WORDS = re.compile(rf"(?<![a-z])({_DONOR})([\W_]*({_ID}))*[\W_]*$", re.IGNORECASE)
# Such numbers are mostly handed out class by class, which says nothing about the samples.
ID_WORDS = re.compile(
    rf"{DONOR_WORDS.pattern}|(?<![a-z])(id|accession|alias|(sample|tube|row)([\W_]*({_ID}))?)$"
    r"|^(no|number|index|column \d+)\W*$|(?-i:[a-z]I[Dd])$",
    re.IGNORECASE,
)


def donor_column(columns: dict[str, list[str]]) -> str | None:
    """Return the first column that is named like donors and has values that repeat."""
    for name, values in columns.items():
        known = [value for value in values if not is_blank(value)]
        if DONOR_WORDS.search(name) and 2 < len(set(known)) < len(known):
            return name
    return None


def donor_caution(column: str) -> Caution:
    message = (
        f"Column {column!r} seems to name donors with several samples each. "
        "They are kept together, unless you say that there are no donors."
    )
    return Caution(
        code="donors", values={"column": column}, message=message, option="group", value="none"
    )


def chosen_group(asked: str | None, facts: DatasetFacts) -> str | None:
    """Keep evident donors together unless told not to: splitting them would flatter the errors."""
    if not asked:
        return donor_column(facts.columns)
    return None if asked.strip().lower() == "none" else asked
