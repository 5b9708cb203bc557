"""What import-linter cannot see: who may know a flag, and who may know a model by name."""

import ast
import re

import pytest
from typer.main import get_command

from seqplan.cli import app
from seqplan_workers.models import MODELS
from tests.manual import ROOT


def flags_of(command):
    own = {flag for option in command.params for flag in option.opts if flag.startswith("--")}
    return own.union(*map(flags_of, getattr(command, "commands", {}).values()))


FLAG = re.compile(rf"(?<![\w-])({'|'.join(flags_of(get_command(app)))})(?![\w-])")
MODEL_CLASSES = {model.__name__ for model in MODELS.values()}
QUOTED_MODEL = rf"""["'`]({"|".join(MODELS)})["'`]"""
MODEL_TEST_IN_JAVASCRIPT = re.compile(
    rf"(==|case|includes\(|has\() ?{QUOTED_MODEL}|{QUOTED_MODEL}( ?[!=]=|:|[^\[]*\]\.includes)"
)


def files(folders, *endings):
    found = [file for folder in folders for file in (ROOT / folder).rglob("*")]
    return [file for file in found if file.suffix in endings and "vendor" not in file.parts]


def lines_with(pattern, text):
    return [number for number, line in enumerate(text.splitlines(), 1) if pattern.search(line)]


def model_tests(code):
    """The lines that compare with a model, or list models. Writing one into a spec is allowed."""

    def tested(node):
        match node:
            case ast.Compare() | ast.Call(func=ast.Name("isinstance" | "issubclass")):
                return ast.walk(node)
            case ast.Tuple(elts=parts) | ast.List(elts=parts) | ast.Set(parts) | ast.Dict(parts):
                return parts if all(map(is_model, parts)) else []  # "pilot" is also a word
            case ast.MatchValue(part) | ast.MatchClass(part):
                return [part]
        return []

    def is_model(node):
        match node:
            case ast.Constant(value):
                return value in MODELS
            case ast.Name(name) | ast.Attribute(ast.Name(name), "name"):
                return name in MODEL_CLASSES
        return False

    parts = (part for node in ast.walk(ast.parse(code)) for part in tested(node))
    return sorted({part.lineno for part in parts if is_model(part)})


def places(found_in, files):
    return [
        f"{file.relative_to(ROOT)}:{line}"
        for file in files
        for line in found_in(file.read_text(encoding="utf-8"))
    ]


def test_no_flag_is_named_outside_the_commands_and_the_page():
    outside = files(["service", "workers"], ".py", ".typ", ".yaml", ".sql")
    assert places(lambda text: lines_with(FLAG, text), outside) == []


def test_no_model_is_tested_by_name_outside_the_workers():
    found = places(model_tests, files(["api", "service"], ".py"))
    found += places(lambda text: lines_with(MODEL_TEST_IN_JAVASCRIPT, text), files(["api"], ".js"))
    assert found == []


@pytest.mark.parametrize(
    "code",
    [
        "model == 'pilot'",
        "model in ('pilot', 'x')",
        "{'resample': 1}[model]",
        "isinstance(model, Pilot | int)",
        "name != Resample.name",
    ],
)
def test_these_checks_find_what_they_look_for(code):
    assert model_tests(code) == [1]
    assert model_tests("spec = {'model': 'pilot'}") == []
    assert lines_with(FLAG, "a --min-reads-x\nuse --min-reads 1M") == [2]
    script = 'model: "pilot"\nm === "pilot"\n["pilot", "x"].includes(m)'
    assert lines_with(MODEL_TEST_IN_JAVASCRIPT, script) == [2, 3]
