"""From a spec's `data` section to its distinct scenarios."""

from collections.abc import Hashable
from typing import Any, NamedTuple

from seqplan_workers.checking import checked, chosen_name, refuse_unknown
from seqplan_workers.errors import Problem, SpecError
from seqplan_workers.models import MODELS, build_model
from seqplan_workers.models.base import DataModel
from seqplan_workers.models.class_shares import as_ratio
from seqplan_workers.quantities import format_reads
from seqplan_workers.spec.axes import (
    Block,
    blocks_of,
    combinations,
    in_block,
    numbered,
    values_of,
    with_verbatim,
)
from seqplan_workers.spec.limits import MOST_SCENARIOS
from seqplan_workers.study import Scenario, Study, Written


class WrittenModel(NamedTuple):
    """A scenario's model, and its fields as the tables show them."""

    model: DataModel
    fields: dict[str, Written]
    block: int | None


def distinct_models(section: Any) -> list[WrittenModel]:
    """Multiply out the axes, keeping the first of the combinations that mean the same."""
    verbatim = {name for kind in MODELS.values() for name in kind.verbatim}
    blocks = [with_verbatim(_with_one_ratio(each), verbatim) for each in blocks_of(section, "data")]
    for number, block in numbered(blocks):
        with in_block("data", number):
            _refuse_fields_of_no_model(block)
    distinct: dict[Hashable, WrittenModel] = {}
    for number, written in combinations(blocks, "data", MOST_SCENARIOS, "scenarios"):
        kind = MODELS[chosen_name(written["model"], MODELS, "data.model")]
        with in_block("data", number):
            _refuse_more_classes(kind, written)
            own = {name: value for name, value in written.items() if name in kind.model_fields}
            model = checked(kind, own, "data")
        idle = model.without_effect()
        meaning = (kind, *((name, value) for name, value in model if name not in idle))
        fields = {
            name: None if name in idle else _shown(own.get(name), value) for name, value in model
        }
        distinct.setdefault(meaning, WrittenModel(model, {"model": kind.name, **fields}, number))
    # Where `model` is itself an axis, every scenario still gets every column.
    columns = dict.fromkeys(name for each in distinct.values() for name in each.fields)
    return [each._replace(fields=columns | each.fields) for each in distinct.values()]


def _with_one_ratio(block: Block) -> Block:
    shares = block.get("class_shares")
    return block if shares is None else block | {"class_shares": as_ratio(shares)}


def _refuse_more_classes(kind: type[DataModel], written: Block) -> None:
    others = " or ".join(name for name, each in MODELS.items() if "classes" in each.model_fields)
    for field, allowed in (("classes", 2), ("class_shares", None)):
        if kind.has_two_classes and written.get(field, allowed) != allowed:
            message = f"{kind.name} has two classes, shared by class_share; for more, use {others}"
            raise SpecError(Problem(f"data.{field}", message))


def _refuse_fields_of_no_model(block: Block) -> None:
    if "model" not in block:
        every_field = {name: None for kind in MODELS.values() for name in kind.model_fields}
        refuse_unknown(block, ["model", *every_field], "data")
    written = values_of(block.get("model"), "data.model")
    kinds = [MODELS[chosen_name(name, MODELS, "data.model")] for name in written]
    known = {name: None for kind in kinds for name in kind.model_fields}
    if any(kind.has_two_classes for kind in kinds):  # these have a refusal of their own
        known |= dict.fromkeys(block.keys() & {"classes", "class_shares"})
    refuse_unknown(block, ["model", *known], "data")


def _shown(written: Any, value: Any) -> Written:
    """A depth keeps its spelling, such as 25M, and a number its form, such as 1 for 1.0."""
    if isinstance(value, tuple) and isinstance(value[0], str):
        return ", ".join(value)
    if isinstance(value, tuple):
        if isinstance(written, float) and written.is_integer():
            return int(written)
        return format_reads(*value) if written is None else written
    return written if isinstance(value, float) and isinstance(written, int | str) else value


def resized(study: Study, scenario: Scenario, **design: float) -> Scenario:
    """The scenario with other `samples` or `reads`. It shares its family's fit and draws."""
    model = build_model(scenario.settings | design)
    return Scenario(
        fields=scenario.fields | design,
        settings={"model": model.name, **model.model_dump(mode="json")},
        shape=model.shape(study.evaluation, study.datasets.get(model.dataset_id or "")),
        family=scenario.family,
    )
