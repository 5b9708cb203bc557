"""The server's answers as dicts whose fields are attributes too."""

from collections.abc import Iterable, Mapping
from functools import cache
from types import UnionType
from typing import TYPE_CHECKING, Any, Union, get_args, get_origin, get_type_hints


class Record(dict[str, Any]):
    """`record.name` is `record["name"]`. A subclass declares its fields' types.

    Nothing is checked or left out, so a server of another release can be used.
    """

    def __init__(self, fields: Mapping[str, Any] | Iterable[tuple[str, Any]] = ()) -> None:
        types = _types_of(type(self))
        super().__init__(
            (name, _typed(value, types.get(name))) for name, value in dict(fields).items()
        )

    if not TYPE_CHECKING:  # so that a type checker finds a misspelled field

        def __getattr__(self, name: str) -> Any:
            if name not in self:
                message = f"{type(self).__name__} has no {name!r}; it has: {', '.join(self)}"
                raise AttributeError(message)
            return self[name]

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self]


@cache
def _types_of(record: type) -> dict[str, Any]:
    return get_type_hints(record)


def _typed(value: Any, declared: Any) -> Any:
    """Make records of the dicts within a value, where its type says so."""
    if not isinstance(value, dict | list):
        return value
    choices = get_args(declared) if get_origin(declared) in (Union, UnionType) else [declared]
    for choice in choices:
        if get_origin(choice) is type(value):
            inner = get_args(choice)[-1]
            if isinstance(value, list):
                return [_typed(item, inner) for item in value]
            return {name: _typed(item, inner) for name, item in value.items()}
    records = [c for c in choices if isinstance(c, type) and issubclass(c, Record)]
    if not (records and isinstance(value, dict)):
        return value
    return min(records, key=lambda record: len(_types_of(record).keys() ^ value.keys()))(value)
