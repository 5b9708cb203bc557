"""Write the client's types from the server's: `python -m support.client_records`.

The client cannot import the server's models, which would load pydantic and the science.
"""

import json
import keyword
import subprocess
import sys
from pathlib import Path
from typing import Any

from pydantic.json_schema import models_json_schema

from seqplan.http.routes.users import Me
from seqplan.http.study import StudyOutline
from seqplan_service.advice.types import Advice
from seqplan_service.classifying.types import ModelSummary, PredictionFindings
from seqplan_service.datasets.description import Description
from seqplan_service.findings.types import Findings
from seqplan_service.users import NewToken, Token
from seqplan_service.views import Estimate, Event, Job

FILE = Path(__file__).parents[1] / "api/seqplan/records.py"

_ANSWERS = [
    Advice,
    Description,
    Estimate,
    Event,
    Findings,
    Job,
    Me,
    ModelSummary,
    NewToken,
    PredictionFindings,
    StudyOutline,
    Token,
]
_RENAMED = {"Job": "JobStatus"}  # the client's `Job` is the one with methods
_PLAIN = {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "null": "None"}
_HEAD = '''"""The types of what the client returns. Each is a dict whose fields are attributes too.

Written from the server's models by `python -m support.client_records`; do not edit.
"""

from __future__ import annotations

from typing import Any, Literal

from seqplan.record import Record
'''

Schema = dict[str, Any]


def source() -> str:
    _, whole = models_json_schema([(model, "serialization") for model in _ANSWERS])
    known = whole["$defs"]
    classes = (_class(name, known) for name in known if "properties" in known[name])
    text = "\n".join([_HEAD, *classes])
    for tidying in (["check", "--fix-only"], ["format"]):
        command = [sys.executable, "-m", "ruff", *tidying, "-q", "--stdin-filename", str(FILE)]
        text = subprocess.check_output(command, input=text, encoding="utf-8")
    return text


def _class(name: str, known: dict[str, Schema]) -> str:
    lines = [f"class {_RENAMED.get(name, name)}(Record):"]
    if about := known[name].get("description"):
        summary = about.split("\n\n")[0].replace("\n", "\n    ")
        lines.append(f'    """{summary}"""')
    lines += (
        f"    {field}: {_type(schema, known)}"
        for field, schema in known[name]["properties"].items()
        if not (hasattr(dict, field) or keyword.iskeyword(field))  # those are reached by index
    )
    return "\n".join(lines)


def _type(schema: Schema, known: dict[str, Schema]) -> str:
    match schema:
        case {"$ref": reference}:
            name = reference.rpartition("/")[2]
            is_record = "properties" in known[name]
            return _RENAMED.get(name, name) if is_record else _type(known[name], known)
        case {"anyOf": choices} | {"oneOf": choices}:
            return " | ".join(dict.fromkeys(_type(choice, known) for choice in choices))
        case {"enum": values}:
            return f"Literal{json.dumps(values)}"
        case {"const": value}:
            return f"Literal[{value!r}]"
        case {"type": "array"}:
            items = schema.get("items") or {"anyOf": schema.get("prefixItems", [{}])}
            return f"list[{_type(items, known)}]"
        case {"type": "object"}:
            return f"dict[str, {_type(schema.get('additionalProperties', {}), known)}]"
        case {"type": plain}:
            return _PLAIN[plain]
    return "Any"


if __name__ == "__main__":
    FILE.write_text(source(), encoding="utf-8")
