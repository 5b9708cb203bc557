"""A description of every field of a spec, from which the web form and the manual are made."""

import inspect
from collections.abc import Mapping
from functools import cache
from typing import Any, get_args

from pydantic.fields import FieldInfo

from seqplan_workers.checking import choices_of
from seqplan_workers.classifiers.base import Classifier
from seqplan_workers.engine.pipeline import PARTS, PipelineSettings
from seqplan_workers.evaluation import Evaluation
from seqplan_workers.metrics import metrics_for
from seqplan_workers.models import MODELS
from seqplan_workers.quantities import format_reads
from seqplan_workers.settings import Part, Settings
from seqplan_workers.spec import limits
from seqplan_workers.spec.header import Header

_BOUNDS = {"ge": "minimum", "gt": "above", "le": "maximum", "lt": "below"}
_TYPES = {
    dict: "mapping",
    tuple: "reads",
    bool: "boolean",
    float: "number",
    int: "integer",
    str: "text",
}


@cache
def spec_schema(classes: int = 2) -> dict[str, Any]:
    """Each field has a name, help, type, choices, default, whether it is required, and bounds.

    `type` is what it takes besides its `choices`: integer, number, reads, boolean or text; or
    choice if nothing else; or part, for a name from `parts` with that part's own fields. A
    mapping, or a list of names, is one value and never an axis.
    """
    return {
        "study": _fields(Header),
        "models": [
            _part(model) | {"kind": model.kind, "defaults": dict(model.defaults)}
            for model in MODELS.values()
        ],
        "analysis": _fields(PipelineSettings),
        "parts": {field: list(map(_part, registry.values())) for field, registry in PARTS.items()},
        "evaluation": _fields(Evaluation),
        "metrics": [
            {
                name: getattr(metric, name)
                for name in (
                    "name",
                    "title",
                    "help",
                    "higher_is_better",
                    "is_share",
                    "target_above",
                    "undefined_when",
                )
            }
            for metric in metrics_for(classes).values()
        ],
        "limits": {name.lower(): value for name, value in vars(limits).items() if name.isupper()},
    }


def _part(part: type[Part]) -> dict[str, Any]:
    summary = (inspect.getdoc(part) or "").split("\n\n")[0]
    return {
        "name": part.name,
        "title": part.title,
        "help": _line(summary),
        "fields": _fields(part),
    }


def _fields(settings: type[Settings]) -> list[dict[str, Any]]:
    fields = [_field(name, field) for name, field in settings.model_fields.items()]
    if issubclass(settings, Part):
        # A part's own settings come before those that all of its kind have.
        fields.sort(key=lambda field: field["name"] in Classifier.model_fields)
        for field in fields:
            if choices := settings.choices(field["name"]):
                field |= {"type": "choice", "choices": choices}
            if field["name"] in settings.verbatim:
                field["type"] = "mapping" if field["type"] == "mapping" else "names"
    return fields


def _field(name: str, field: FieldInfo) -> dict[str, Any]:
    parts: Mapping[str, Any] = PARTS[name] if _is_part(field.annotation) else {}
    default = None if field.is_required() or field.default_factory else field.default
    return {
        "name": name,
        "help": _line(field.description or ""),
        "type": "part" if parts else _type(field.annotation),
        "choices": list(parts) or choices_of(field.annotation),
        "default": format_reads(*default) if isinstance(default, tuple) else default,
        "required": field.is_required(),
        **{
            word: getattr(rule, bound)
            for bound, word in _BOUNDS.items()
            for rule in field.metadata
            if hasattr(rule, bound)
        },
    }


def _is_part(annotation: Any) -> bool:
    return inspect.isclass(annotation) and issubclass(annotation, Part)


def _type(annotation: Any) -> str:
    found = _plain_types(annotation)
    return next((word for kind, word in _TYPES.items() if kind in found), "choice")


def _plain_types(annotation: Any) -> list[Any]:
    inner = [kind for argument in get_args(annotation) for kind in _plain_types(argument)]
    return [getattr(annotation, "__origin__", annotation), *inner]


def _line(text: str) -> str:
    return " ".join(text.split())
