"""A spec from wherever the user has it, with changes applied."""

import json
from collections.abc import Callable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from seqplan.client.errors import InputError
from seqplan_service.presets import presets
from seqplan_workers.errors import SpecError

SpecLike = Mapping[str, Any] | str | PathLike[str]

_PART_FIELDS = ("transform", "selection", "classifier")
_KEEP_CASE = ("settings", "grid")  # an estimator's own names
_RULES_OUT = {"holdout": ("test_samples", "prevalence"), "test_samples": ("holdout",)}


def load_spec(spec: SpecLike, changes: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """Take a mapping, a file, a preset's name or YAML text. `changes` are by dotted field name."""
    from seqplan_workers.spec.text import read_spec

    if isinstance(spec, Mapping):
        document = as_json(dict(spec))
    else:
        document = parsed(read_spec, _text_of(spec))
    for field, value in (changes or {}).items():
        document = _with_change(document, field.split("."), as_json(value), field)
    return document


def parsed(read: Callable[[str | bytes], Any], text: str | bytes) -> Any:
    """Run one of the server's own readers here, with its errors as the server would send them."""
    try:
        return read(text)
    except SpecError as error:
        raise as_input_error(error) from None


def as_input_error(error: SpecError) -> InputError:
    return InputError(str(error), {"errors": [problem.as_dict() for problem in error.problems]})


def _text_of(spec: str | PathLike[str]) -> str | bytes:
    if isinstance(spec, str) and any(mark in spec for mark in ("\n", "{", ": ")):
        return spec
    path = Path(spec).expanduser()
    if path.exists() and not path.is_dir():
        return path.read_bytes()
    if str(spec).lower() in presets():
        return presets()[str(spec).lower()].text
    raise InputError(
        f"{spec} is neither a file nor a preset; the presets are {', '.join(presets())}"
    )


def as_json(value: Any) -> Any:
    """Copy a value, turning NumPy's numbers and arrays, ranges, sets and paths into plain ones."""

    def plain(item: Any) -> Any:
        if isinstance(item, range | set):
            return list(item)
        if isinstance(item, PathLike):
            return str(item)
        if hasattr(item, "tolist"):
            return item.tolist()
        raise InputError(f"give text, numbers, lists or mappings; got {item!r}")

    return json.loads(json.dumps(value, default=plain))


def _with_change(
    section: Any,
    names: list[str],
    value: Any,
    field: str,
    spelled: Callable[[str], str] = str.lower,
) -> Any:
    """Return the section with one field set, in every block of a list. None removes the field."""
    if isinstance(section, list):
        return [_with_change(block, names, value, field) for block in section]
    if not isinstance(section, dict | None):
        raise InputError(f"{field}: cannot be set, since what holds it is {section!r}")
    changed = {spelled(str(name)): inner for name, inner in (section or {}).items()}
    name, deeper = spelled(names[0]), names[1:]
    if deeper:
        inner = _with_settings(changed.get(name)) if name in _PART_FIELDS else changed.get(name)
        spelled = str if name in _KEEP_CASE else spelled
        return changed | {name: _with_change(inner, deeper, value, field, spelled)}
    dropped = (name,) if value is None else _RULES_OUT.get(name, ())
    return {k: v for k, v in (changed | {name: value}).items() if k not in dropped}


def _with_settings(part: Any) -> Any:
    if isinstance(part, list):
        return [_with_settings(one) for one in part]
    return {"name": part} if isinstance(part, str) else part
