"""A `curl` command for each call in /docs, made from the call's own examples."""

import json
import shlex
from typing import Any

from fastapi import FastAPI

DESCRIPTION = """
How many samples, how many reads and which classifier an RNA-seq study needs.

Press **Authorize** and paste your token to try a call here. To run the commands instead, set
`SEQPLAN_URL` and `SEQPLAN_TOKEN`, and `JOB_ID`, `DATASET_ID` or `TOKEN_ID` where they appear.
"""

_FORM = {
    "model": "@model.json",
    "counts": "@counts.csv",
    "sheet": "@samples.csv",
    "label": "condition",
}


def add_examples(app: FastAPI) -> None:
    """Have the app describe itself with commands. Nothing is built until someone asks."""
    describe = app.openapi
    described: dict[str, Any] = {}

    def describe_with_examples() -> dict[str, Any]:
        if not described:
            described.update(describe())
            for path, operations in described["paths"].items():
                for method, operation in operations.items():
                    command = f"```sh\n{_command(method, path, operation)}\n```"
                    operation["description"] = f"{operation.get('description', '')}\n\n{command}"
        return described

    app.openapi = describe_with_examples  # type: ignore[method-assign]


def _command(method: str, path: str, operation: dict[str, Any]) -> str:
    values = {
        parameter["name"]: parameter["schema"].get("examples", [f"${parameter['name'].upper()}"])[0]
        for parameter in operation.get("parameters", [])
    }
    verb = "" if method == "get" else f"-X {method.upper()} "
    lines = [f'curl {verb}"$SEQPLAN_URL{path.format(**values)}"']
    if "security" in operation:
        lines.append('-H "Authorization: Bearer $SEQPLAN_TOKEN"')
    bodies = operation.get("requestBody", {}).get("content", {})
    if "application/json" in bodies:
        lines.append(f"-d {shlex.quote(json.dumps(bodies['application/json']['example']))}")
    elif bodies:
        fields = bodies["multipart/form-data"]["schema"]["properties"]
        lines += [f"-F {name}={value}" for name, value in _FORM.items() if name in fields]
    if path.endswith((".pdf", ".zip", ".{suffix}")):
        lines.append("-O")
    return " \\\n  ".join(lines)
