"""The service says which option answers an error or a caution. A command names it as a flag."""

import shlex
from collections.abc import Mapping
from typing import Any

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
        flags = [f"{flag} {value if option == 'classes' else shlex.quote(value)}"]
    return f"{message.removesuffix('.')} ({' or '.join(flags)})."
