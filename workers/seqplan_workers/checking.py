"""Checking written values against settings, in messages that name the field and the fix."""

import difflib
import re
import reprlib
from collections.abc import Collection, Mapping
from typing import Any, Literal, TypeVar, get_args, get_origin

from pydantic import ValidationError
from pydantic.fields import FieldInfo
from pydantic_core import ErrorDetails

from seqplan_workers.errors import Problem, SpecError
from seqplan_workers.settings import Part, Settings

AnySettings = TypeVar("AnySettings", bound=Settings)
AnyPart = TypeVar("AnyPart", bound=Part)

_BOUNDS = {"ge": "at least", "gt": "above", "le": "at most", "lt": "below"}
_BOUND_ERRORS = {"greater_than", "greater_than_equal", "less_than", "less_than_equal"}
_EXPECTED = {
    "int": "a whole number",
    "float": "a number",
    "finite": "a finite number",
    "string": "text",
    "bool": "true or false",
    "dict": "a mapping of names to values",
}


def checked(kind: type[AnySettings], written: Mapping[str, Any], place: str) -> AnySettings:
    """Build settings from what was written under `place`, or raise SpecError."""
    refuse_unknown(written, kind.model_fields, place)
    fields = kind.model_fields
    try:
        return kind.model_validate({k: _as_choice(v, fields[k]) for k, v in written.items()})
    except ValidationError as invalid:
        by_field: dict[str, list[ErrorDetails]] = {}
        for error in invalid.errors():
            by_field.setdefault(str(error["loc"][0]) if error["loc"] else "", []).append(error)
        raise SpecError(
            *(
                Problem(_dotted(place, name), _message(errors, fields.get(name)))
                for name, errors in by_field.items()
            )
        ) from None


def checked_part(registry: Mapping[str, type[AnyPart]], written: Any, place: str) -> AnyPart:
    """Build a part from its name, or from a mapping of `name` and its settings."""
    settings = as_mapping(written, place) if isinstance(written, dict) else {"name": written}
    name = chosen_name(settings.pop("name", None), registry, place)
    return checked(registry[name], settings, place)


def chosen_name(written: Any, names: Collection[str], place: str) -> str:
    """Return the one of `names` that was meant, whatever its letter case."""
    if isinstance(written, str) and written.strip().lower() in names:
        return written.strip().lower()
    got = (
        "it is missing"
        if written is None
        else f"got {shown(written)}{nearest_hint(written, names)}"
    )
    raise SpecError(Problem(place, f"must be one of {', '.join(names)}; {got}"))


def as_mapping(written: Any, place: str) -> dict[str, Any]:
    """Return a section's fields with their names in lower case. An empty section has none."""
    if written is None:
        return {}
    if not isinstance(written, Mapping):
        raise SpecError(Problem(place, f"must be a mapping of fields; got {shown(written)}"))
    fields = {str(name).strip().lower(): value for name, value in written.items()}
    if len(fields) < len(written):
        raise SpecError(Problem(place, "gives a field twice, in different letter case; keep one"))
    return fields


def refuse_unknown(written: Collection[str], known: Collection[str], place: str) -> None:
    others = f"; the fields are {', '.join(known)}" if known else "; remove it"
    problems = [
        Problem(
            _dotted(place, name[:80]), f"is not a field here{nearest_hint(name, known) or others}"
        )
        for name in written
        if name not in known
    ]
    if problems:
        raise SpecError(*problems[:20])


def choices_of(annotation: Any) -> list[Any]:
    """The literal values that a field's type allows."""
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    return [choice for inner in get_args(annotation) for choice in choices_of(inner)]


def shown(value: Any) -> str:
    return "nothing" if value is None else reprlib.repr(value)


def _as_choice(value: Any, field: FieldInfo) -> Any:
    if isinstance(value, str) and value.strip().lower() in choices_of(field.annotation):
        return value.strip().lower()
    return value


def nearest_hint(written: Any, names: Collection[str]) -> str:
    spelled = {name.lower(): name for name in names}
    nearest = difflib.get_close_matches(str(written)[:80].lower(), spelled, n=1, cutoff=0.55)
    return f"; did you mean {spelled[nearest[0]]!r}?" if nearest else ""


def _message(errors: list[ErrorDetails], field: FieldInfo | None) -> str:
    """One sentence for a field; a field of several types fails once for each."""
    if errors[0]["type"] == "missing":
        return f"is required. {field.description}" if field and field.description else "is required"
    demands = list(dict.fromkeys(_demand(error, field) for error in errors))
    sentence = ", or ".join([demands[0], *(more.removeprefix("must be ") for more in demands[1:])])
    if field is None:
        return sentence
    words = [choice for choice in choices_of(field.annotation) if isinstance(choice, str)]
    return f"{sentence}; got {shown(errors[0]['input'])}{nearest_hint(errors[0]['input'], words)}"


def _demand(error: ErrorDetails, field: FieldInfo | None) -> str:
    kind, context = error["type"], error.get("ctx", {})
    if kind == "value_error":
        return str(context["error"])
    if kind in _BOUND_ERRORS:
        limits = {
            bound: getattr(rule, bound)
            for bound in _BOUNDS
            for rule in (field.metadata if field else [])
            if hasattr(rule, bound)
        }
        ends = [f"{_BOUNDS[bound]} {limit:,}" for bound, limit in (limits or context).items()]
        return f"must be {' and '.join(ends)}"
    if kind.endswith(("_type", "_parsing", "_float", "_number")):
        return f"must be {_EXPECTED.get(kind.partition('_')[0], 'a single value')}"
    return re.sub(r"^\w+ should", "must", error["msg"])


def _dotted(place: str, name: str) -> str:
    return ".".join(filter(None, (place, name)))
