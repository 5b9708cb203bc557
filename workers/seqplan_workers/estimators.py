"""The estimators that a spec may name: scikit-learn's, and those that the operator installed.

A spec gives only a name from these two sets, so it can never point at other code.
"""

from functools import cache
from importlib.metadata import EntryPoint, entry_points
from inspect import Parameter, signature
from typing import Any

PLUG_IN_GROUP = "seqplan.estimators"


def estimator_names() -> list[str]:
    return sorted({*_of_scikit_learn(), *_plug_ins()}, key=str.casefold)


def estimator_class(name: str) -> Any:
    return _of_scikit_learn().get(name) or _plug_ins()[name].load()


def plug_in_versions() -> dict[str, str]:
    """Each plug-in's code and its package's version, without importing it."""
    return {
        f"plug-in {name}": f"{point.value} {point.dist.version if point.dist else ''}".strip()
        for name, point in sorted(_plug_ins().items())
    }


@cache
def _plug_ins() -> dict[str, EntryPoint]:
    return {point.name: point for point in entry_points(group=PLUG_IN_GROUP)}


@cache
def _of_scikit_learn() -> dict[str, Any]:
    """Its classifiers, but for those that must be handed another estimator."""
    from sklearn.utils import all_estimators  # slow to import

    return {
        name: kind
        for name, kind in all_estimators("classifier")
        if all(each.default is not Parameter.empty for each in signature(kind).parameters.values())
    }
