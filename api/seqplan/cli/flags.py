"""The service says which option answers an error or a caution. A command names it as a flag."""

import shlex
from collections.abc import Mapping
from typing import Any

from seqplan.client.errors import InputError

# What to show where the service leaves the value to the user.
_CHOICES = {
    "classes": ["A B ..."],
    "decimal": ["point", "comma"],
    "ignore": ["NAME"],
    "min_reads": ["READS"],
    "samples_in": ["rows", "columns"],
    "pilot_reads": ["READS"],
    "sheet": ["FILE"],
    **{option: ["COLUMN"] for option in ("batch", "group", "label", "sample_column")},
}


def with_flag(notice: Mapping[str, Any]) -> str:
    """Return the message of a caution, or of an entry in `errors`, ending with the flag to give."""
    message: str = notice["message"]
    if not (option := notice.get("option")):
        return message
    flag, value = "--" + option.replace("_", "-"), notice.get("value")
    if value is None:
        flags = [f"{flag} {choice}" for choice in _CHOICES.get(option, [])] or [flag]
    else:
        flags = [shlex.join([flag, *value] if isinstance(value, list) else [flag, value])]
    return f"{message.removesuffix('.')} ({' or '.join(flags)})."


def flagged_sentences(answer: Mapping[str, Any]) -> list[str]:
    """An answer, with the flag that answers each caution."""
    return [with_flag(each["caution"] or each) for each in answer["statements"]]


def by_flags(error: InputError, flags: Mapping[str, str]) -> InputError:
    """Call each field at fault by the flag that set it, if one of these did."""

    def renamed(fault: dict[str, Any]) -> dict[str, Any]:
        flag = flags.get(fault["field"].removeprefix("advice.").removeprefix("data."))
        return fault | {"field": flag, "block": None} if flag else fault

    faults = list(map(renamed, error.problem.get("errors", [])))
    return InputError(error.args[0], error.problem | {"errors": faults})
