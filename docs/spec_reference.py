"""Writes the spec reference from the schema: run `make docs` after changing a field or a part."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from seqplan_workers.spec.schema import spec_schema
from seqplan_workers.spec.text import write_spec

PAGE = Path(__file__).parent / "reference" / "spec-reference.md"

_KINDS = {
    "integer": "a whole number",
    "number": "a number",
    "reads": "reads, or a range",
    "boolean": "`true`, `false`",
    "text": "text",
    "names": "a list of names",
    "mapping": "a mapping",
}
_BOUNDS = {"minimum": "≥", "above": ">", "maximum": "≤", "below": "<"}


def page() -> str:
    schema = spec_schema()
    described: dict[str, str] = {}
    blocks = [
        "# Spec reference",
        "Every field of a [spec](spec.md). `make docs` writes this page from the schema.",
        "## The study",
        _fields(schema["study"]),
        "## `data`",
        "`model` names one of these. Each brings its own defaults for the other sections.",
    ]
    for model in schema["models"]:
        defaults = f"```yaml\n{write_spec(model['defaults'])}```"
        blocks += _part(model, "model", described)
        blocks += ["Its defaults for the rest of the spec:", defaults]
    blocks += ["## `analysis`", _fields(schema["analysis"])]
    for field, parts in schema["parts"].items():
        blocks += [block for part in parts for block in _part(part, field, described)]
    blocks += ["## `evaluation`", _fields(schema["evaluation"])]
    metrics = _names(schema["metrics"])
    blocks += ["## `metrics`", f"Any of these [metrics](../methods/metrics.md): {metrics}."]
    blocks += ["## `advice`", "A target and prices: see [advice](advice.md#what-you-can-ask)."]
    return "\n\n".join(blocks) + "\n"


def _part(part: dict[str, Any], field: str, described: dict[str, str]) -> list[str]:
    """Describe a field once. `described` keeps, for each, a link to the first part that had it."""
    link = f"[`{part['name']}`](#{field}-{part['name']})"
    homes: dict[str, list[dict[str, Any]]] = {}
    for setting in part["fields"]:
        homes.setdefault(described.setdefault(_fields([setting]), link), []).append(setting)
    table = [_fields(homes.pop(link))] if link in homes else []
    shared = [f"As for {home}: {_names(settings)}." for home, settings in homes.items()]
    return [f"### `{field}: {part['name']}`", part["help"], *table, *shared]


def _names(fields: list[dict[str, Any]]) -> str:
    return ", ".join(f"`{field['name']}`" for field in fields)


def _fields(fields: list[dict[str, Any]]) -> str:
    rows = ([f"`{f['name']}`", _takes(f), _default(f), f["help"]] for f in fields)
    return _table(["Field", "Takes", "Default", "Meaning"], rows)


def _takes(field: dict[str, Any]) -> str:
    limits = " and ".join(
        f"{sign} {_number(field[b])}" for b, sign in _BOUNDS.items() if b in field
    )
    kind = f"{_KINDS.get(field['type'], '')} {limits}".strip()
    return ", ".join(filter(None, [kind, *(f"`{choice}`" for choice in field["choices"])]))


def _number(value: float) -> str:
    return f"{int(value):,}" if value == int(value) else f"{value:g}"


def _default(field: dict[str, Any]) -> str:
    if field["default"] is None:
        return "required" if field["required"] else ""
    return f"`{json.dumps(field['default']).strip(chr(34))}`"


def _table(header: list[str], rows: Iterable[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(c.replace('|', '&#124;') for c in line)} |" for line in lines)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
