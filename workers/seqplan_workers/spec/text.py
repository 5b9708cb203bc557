"""Reading and writing a spec's text, in YAML or JSON."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

import yaml

from seqplan_workers.errors import Problem, SpecError
from seqplan_workers.spec.limits import DEEPEST_NESTING, MOST_SPEC_BYTES, MOST_SPEC_VALUES


def read_spec(text: str | bytes) -> dict[str, Any]:
    """Parse a spec into plain data, without checking its fields."""
    document = read_value(text)
    if not isinstance(document, dict):
        raise _refusal("must be a mapping of fields, such as `data: {model: gaussian-poisson}`")
    return document


def read_value(text: str | bytes) -> Any:
    """Parse any YAML or JSON value, within the limits on a spec."""
    if len(text) > MOST_SPEC_BYTES:
        raise _refusal(f"is larger than the limit of {MOST_SPEC_BYTES:,} bytes")
    try:
        value = _parse(text.decode("utf-8-sig") if isinstance(text, bytes) else text)
    except UnicodeDecodeError:
        raise _refusal("is not UTF-8 text; save it as UTF-8") from None
    except RecursionError:
        raise _too_deep() from None
    except yaml.MarkedYAMLError as error:
        line = f" at line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise _refusal(f"is not valid YAML or JSON{line}: {error.problem}{_hint(text)}") from None
    except (yaml.YAMLError, ValueError) as error:
        raise _refusal(f"is not valid YAML or JSON: {str(error).splitlines()[0]}") from None
    _check_limits(value)
    return value


def write_spec(document: dict[str, Any]) -> str:
    """Write a spec as YAML that `read_spec` and any other reader take the same way."""
    return yaml.dump(document, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100)


def _parse(text: str) -> Any:
    try:
        # JSON goes first because YAML refuses the tabs that JSON is often indented with.
        return json.loads(text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError:
        return yaml.load(text, _Loader)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    _refuse_repeats(name for name, _ in pairs)
    return dict(pairs)


def _refuse_repeats(names: Iterable[str]) -> None:
    for name, times in Counter(names).items():
        if times > 1:
            raise _refusal(f"gives {name!r} twice; keep one, with a list for several values")


def _check_limits(document: Any) -> None:
    """Walk the document as if its aliases were written out, stopping at the first limit."""
    waiting, seen, letters = [(document, 0)], 0, 0
    while waiting:
        value, depth = waiting.pop()
        if depth > DEEPEST_NESTING:
            raise _too_deep()
        if isinstance(value, dict | list):
            seen += len(value)
            inner = [*value, *value.values()] if isinstance(value, dict) else value
            waiting += [(item, depth + 1) for item in inner]
        elif isinstance(value, str):
            letters += len(value)
            if re.search("[\0\ud800-\udfff]", value):
                raise _refusal("holds a character that is not text; remove it")
        if seen > MOST_SPEC_VALUES:
            raise _too_many_values()
        if letters > MOST_SPEC_BYTES:
            raise _refusal(f"is over {MOST_SPEC_BYTES:,} bytes, with its aliases written out")


class _Loader(yaml.SafeLoader):
    """YAML 1.2's scalars: in PyYAML's own, `060` is 48, `no` is false and `1e-2` is text."""

    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012
    merged_values = 0

    def flatten_mapping(self, node: yaml.MappingNode) -> None:
        super().flatten_mapping(node)
        # Merges are copied while parsing, before `_check_limits` could count them.
        self.merged_values += len(node.value)
        if self.merged_values > MOST_SPEC_VALUES:
            raise _too_many_values()

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        _refuse_repeats(key.value for key, _ in node.value if isinstance(key, yaml.ScalarNode))
        return node

    def parse_node(self, block: bool = False, indentless_sequence: bool = False) -> Any:
        if len(self.states) > DEEPEST_NESTING + 2:
            raise _too_deep()
        event = super().parse_node(block, indentless_sequence)
        if getattr(event, "tag", None) not in (None, "tag:yaml.org,2002:str"):
            raise _refusal("may hold only text, numbers, lists and mappings; remove its `!` tags")
        return event


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_list(self, data: Any) -> yaml.SequenceNode:
        is_axis = not any(isinstance(item, dict) for item in data)
        return self.represent_sequence("tag:yaml.org,2002:seq", data, flow_style=is_axis)


_SCALARS = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?[0-9][0-9_]*",
    "float": r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?|[-+]?\.(inf|Inf|nan|NaN)",
    "merge": r"<<",
}
for _kind, _pattern in _SCALARS.items():
    for _side in (_Loader, _Dumper):
        _side.add_implicit_resolver(
            f"tag:yaml.org,2002:{_kind}", re.compile(f"({_pattern})$"), None
        )
_Loader.add_constructor("tag:yaml.org,2002:int", lambda _, node: int(node.value))
_Dumper.add_representer(list, _Dumper.represent_list)


def _hint(text: str | bytes) -> str:
    """Name the usual causes that the parser's own message hides."""
    raw = text if isinstance(text, bytes) else text.encode(errors="replace")
    causes = {
        rb"\xc2\xa0": "it holds a no-break space: retype the spaces",
        rb"(?m)^\t": "indent with spaces, not tabs",
        rb"(?m)(^|\s)//": "start a comment with #, not //",
    }
    return "".join(f"; {words}" for pattern, words in causes.items() if re.search(pattern, raw))


def _refusal(message: str) -> SpecError:
    return SpecError(Problem("spec", message))


def _too_deep() -> SpecError:
    return _refusal(f"is nested more than {DEEPEST_NESTING} levels deep")


def _too_many_values() -> SpecError:
    return _refusal(f"holds more than {MOST_SPEC_VALUES:,} values, with its aliases written out")
