"""Which column of a sample sheet names donors: by its heading, or else by its structure."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

from seqplan_service.cautions import Caution
from seqplan_service.datasets.vocabulary import is_trait
from seqplan_workers.dataset import FEWEST_PER_CLASS, DatasetFacts, is_blank
from seqplan_workers.models.resample.cohort import means_no_group

_DONOR = "donor|patient|subject|individual|participant|volunteer|person|animal|mouse|rat|pair|case"
_ID = "s|id|no|nr|num|number|code|name|barcode|submitter|uuid|ch1"
# What a heading ends with tells: `mouse_id` names donors, and `mouse_weight` measures them.
DONOR_WORDS = re.compile(rf"(?<![a-z])({_DONOR})([\W_]*({_ID}))*[\W_]*$", re.IGNORECASE)
# Such numbers are mostly handed out class by class, which says nothing about the samples.
ID_WORDS = re.compile(
    rf"{DONOR_WORDS.pattern}|(?<![a-z])([ps]?id|accession|alias)$"
    rf"|(?<![a-z])((bio)?sample|specimen|tube|row)([\W_]*({_ID}))?$"
    r"|^(no|number|index|column \d+)\W*$|(?-i:[a-z]I[Dd])$",
    re.IGNORECASE,
)
# What several donors share, by design or in the lab. Only its heading tells it from a donor.
_SHARED = re.compile(
    r"(?<![a-z])(genotype|strain|mutation|allele|drug|compound|tp|[dhw]pi|passage|score|date|cage"
    r"|tank|flow[\W_]?cell|run|pool|index|well)s?(?![a-z])",
    re.IGNORECASE,
)
# 2 h, 5 ng/ml, 2024-03-11, 1-Mar-21
_QUANTITY = re.compile(
    r"[-+<>≤≥]?[\d.,]+([-–/:T ]([\d.,:]+|[A-Z][a-z]{2}))*(%| ?[a-zµμ][A-Za-zµμ/]{0,7}\d?)?"
)
_LETTERED_NUMBER = re.compile(r"(\d+)([a-z])")
_UNITS = "dghmswxy"
_INITIALS = re.compile(r"([A-Z]\.?){2,3}")
_REPLICATE = re.compile(
    r"(?<![a-z])(bio|tech)?(r|rep|repl|replicate|repeat)(?![a-z])", re.IGNORECASE
)
_MOST_KINDS = 9  # of tissues, treatments and the like; more words than this name donors
_MOST_PER_DONOR = 12  # larger groups are batches or kinds, unless the heading says that it is an id
_MOST_BLANK = 0.1
_LARGEST_CHANCE = 0.05


def donor_column(columns: dict[str, list[str]], labels: Sequence[Hashable] = ()) -> str | None:
    """Return the column whose samples are to be kept together, if there is one."""
    return next(iter(donor_columns(columns, labels)), None)


def donor_columns(columns: dict[str, list[str]], labels: Sequence[Hashable] = ()) -> list[str]:
    """Return every column that names donors, the best first. Without labels, only headings tell."""
    named = {name: _groups(columns[name]) for name in columns if _says_donors(name)}
    if any(len(groups) == len(labels) for groups in named.values()):
        labels = ()  # each sample has a donor of its own
    repeating = [
        name for name, groups in named.items() if len(groups) > 2 and max(map(len, groups)) > 1
    ]
    nested = [name for name in columns if labels and _is_nested_id(name, columns[name], labels)]
    nested.sort(key=lambda name: len(set(columns[name])))  # organs before their libraries
    paired = [name for name in columns if labels and _is_paired_id(name, columns[name], labels)]
    return list(dict.fromkeys(repeating + nested + paired))


def possible_donor_column(columns: dict[str, list[str]], labels: Sequence[Hashable]) -> str | None:
    """Return a column that is built like donors, but whose words could name treatments as well."""
    for name, values in columns.items():
        groups = _groups(values)
        is_worded = not any(re.search(r"\d", value) for value in values)
        is_nested = _is_repeating(name, groups, labels) and _are_small_and_nested(groups, labels)
        if is_worded and is_nested and _is_beyond_chance(groups, labels):
            return name
    return None


def chosen_group(asked: str | None, facts: DatasetFacts) -> str | None:
    """Keep evident donors together unless told not to: splitting them would flatter the errors."""
    if not asked:
        return donor_column(facts.columns, facts.labels)
    return None if means_no_group(asked) else asked


def donor_caution(column: str) -> Caution:
    message = (
        f"Column {column!r} seems to name donors with several samples each. "
        "They are kept together, unless you say that there are no donors."
    )
    return Caution(
        code="donors", values={"column": column}, message=message, option="group", value="none"
    )


def possible_donor_caution(column: str) -> Caution:
    message = (
        f"Column {column!r} parts each class into small groups. If it names donors, and not "
        "conditions, keep their samples together, or the errors will be too low."
    )
    return Caution(
        code="possible_donors",
        values={"column": column},
        message=message,
        option="group",
        value=column,
    )


def _says_donors(name: str) -> bool:
    """`age of patient` ends like `id of patient`, but measures them."""
    subject, *owner = re.split(r"[\W_]of[\W_]", name)
    return bool(DONOR_WORDS.search(name)) and not (owner and _is_condition(subject))


def _groups(values: list[str]) -> list[list[int]]:
    rows = defaultdict(list)
    for row, value in enumerate(values):
        if not is_blank(value):
            rows[value].append(row)
    return list(rows.values())


def _is_repeating(name: str, groups: list[list[int]], labels: Sequence[Hashable]) -> bool:
    """Whether nearly all samples have a value, some share theirs, and it is no condition."""
    named = sum(map(len, groups))
    is_full = named >= (1 - _MOST_BLANK) * len(labels)
    return is_full and len(groups) < named and not _is_condition(name)


def _are_small_and_nested(groups: list[list[int]], labels: Sequence[Hashable]) -> bool:
    is_small = max(map(len, groups)) <= _MOST_PER_DONOR
    is_nested = _share_in_one_class(groups, labels) == 1
    return is_small and is_nested and _fewest_per_class(groups, labels) >= FEWEST_PER_CLASS


def _share_in_one_class(groups: list[list[int]], labels: Sequence[Hashable]) -> float:
    repeated = [rows for rows in groups if len(rows) > 1]
    return sum(len({labels[row] for row in rows}) == 1 for rows in repeated) / len(repeated)


def _fewest_per_class(groups: list[list[int]], labels: Sequence[Hashable]) -> int:
    per_class = Counter(labels[rows[0]] for rows in groups)
    return min(per_class[label] for label in set(labels))


def _is_nested_id(name: str, values: list[str], labels: Sequence[Hashable]) -> bool:
    """Whether ids part the samples into small groups, each of which lies within one class."""
    groups = _groups(values)
    if not _is_repeating(name, groups, labels):
        return False
    if ID_WORDS.search(name):
        needed = 2 if max(map(len, groups)) <= _MOST_PER_DONOR else FEWEST_PER_CLASS
        is_nested = _share_in_one_class(groups, labels) >= 0.8
        return is_nested and _fewest_per_class(groups, labels) >= needed
    if not _are_small_and_nested(groups, labels):
        return False
    ids = [values[rows[0]] for rows in groups]
    beyond_chance = _is_beyond_chance(groups, labels)
    # A score that follows the class nests too, but its ties are uneven and lie scattered.
    is_even = len(set(map(len, groups))) == 1
    by_design = is_even or all(rows[-1] - rows[0] < len(rows) for rows in groups)
    if all(map(str.isdecimal, ids)):
        are_ids = _are_serial(ids, lowest=0 if is_even else 1) or _are_scattered(ids)
        return beyond_chance and by_design and are_ids
    if beyond_chance and by_design and _are_names(ids):
        return True
    # K7 and HB-2231 are handed out, but codes such as T2N0 or a well's B7 can tie by chance.
    stems = {re.sub(r"\d+\D?$|.*\d{3}.*", "", value) for value in ids}
    return sum(map(_is_code, ids)) >= len(ids) / 2 and (beyond_chance or len(stems) <= 2)


def _is_paired_id(name: str, values: list[str], labels: Sequence[Hashable]) -> bool:
    """Whether ids cross the classes, as when each donor is sampled in each condition."""
    groups = _groups(values)
    if not _is_repeating(name, groups, labels) or len(groups) < FEWEST_PER_CLASS:
        return False
    ids = [values[rows[0]] for rows in groups]
    if _REPLICATE.search(name) or all(map(_REPLICATE.match, ids)):
        return False  # each class counts its replicates from 1
    classes = [{labels[row] for row in rows} for rows in groups]
    if all(len(own) == 1 for own in classes):
        return False
    once_in_each = all(len(own) == len(rows) for own, rows in zip(classes, groups, strict=True))
    if ID_WORDS.search(name):
        # Machines and kits have ids too, but are few and serve many samples each.
        return once_in_each or max(map(len, groups)) <= min(len(groups), _MOST_PER_DONOR)
    is_complete = sum(len(own) > 1 for own in classes) >= 0.8 * len(groups)
    return once_in_each and is_complete and all(map(_is_code, ids))


def _are_names(ids: list[str]) -> bool:
    """Initials, numbers with a letter that is no unit (11b), or more words than there are kinds."""
    lettered = list(filter(None, map(_LETTERED_NUMBER.fullmatch, ids)))
    if any(found[2] not in _UNITS for found in lettered):
        return all(value.isdecimal() or _LETTERED_NUMBER.fullmatch(value) for value in ids)
    are_many_words = len(ids) > _MOST_KINDS and all(map(str.isalpha, ids))
    return are_many_words or all(map(_INITIALS.fullmatch, ids))


def _is_code(value: str) -> bool:
    """LV-3, SAMN0042 and pig_B are ids. Words and E3/E4 name kinds of things; 12 h is a measure."""
    if "/" in value or _QUANTITY.fullmatch(value) or _is_condition(value.rstrip("0123456789")):
        return False
    is_lettered = len(value) <= 2 or re.search(r"[\W_][A-Za-z]$", value)
    return bool(is_lettered) or any(map(str.isdigit, value))


def _is_condition(name: str) -> bool:
    """Times, doses, subtypes and batches can lie within classes too."""
    rest = re.sub(
        r"donor|patient|subject|replicate|study.?(id|n[ou])", "", name, flags=re.IGNORECASE
    )
    return is_trait(rest) or bool(_SHARED.search(name))


def _are_serial(ids: list[str], lowest: int) -> bool:
    """Ids are handed out in a run, or have many digits each."""
    numbers = list(map(float, ids))
    is_run = min(numbers) >= lowest and max(numbers) - min(numbers) < 1.25 * len(numbers)
    return is_run or (len(set(map(len, ids))) == 1 and len(ids[0]) >= 3)


def _are_scattered(ids: list[str]) -> bool:
    """Doses and times are round: they are products of 2, 3, 5 and 7. Many ids are not."""
    numbers = [int(value[-18:]) for value in ids]
    uneven = [number for number in numbers if number and pow(2 * 3 * 5 * 7, 64, number)]
    return len(uneven) >= len(numbers) / 3


def _is_beyond_chance(groups: list[list[int]], labels: Sequence[Hashable]) -> bool:
    """Whether groups of these sizes would hardly all lie within classes by chance."""
    shares = [size / len(labels) for size in Counter(labels).values()]
    chance = math.prod(sum(share ** len(rows) for share in shares) for rows in groups)
    return chance < _LARGEST_CHANCE
