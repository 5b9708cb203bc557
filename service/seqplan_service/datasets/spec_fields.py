"""The fields of a spec's `data` that say which samples of a dataset are used, and how."""

from collections.abc import Callable, Mapping
from typing import Any

from seqplan_service.datasets.donors import chosen_group
from seqplan_workers.dataset import DatasetFacts
from seqplan_workers.models.resample.cohort import NO_GROUP
from seqplan_workers.spec.expand import expand
from seqplan_workers.study import Study


def cohort_fields(
    dataset_id: str,
    facts: DatasetFacts,
    group: str | None,
    batch: str | None,
    min_reads: float | str | None,
) -> dict[str, Any]:
    """Having no group is spelled out where the dataset's donors would otherwise be taken."""
    group = group or (chosen_group(None, facts) and NO_GROUP)
    given = {"dataset": dataset_id, "group": group, "batch": batch, "min_reads": min_reads}
    return {name: value for name, value in given.items() if value}


def expand_with_donors(
    document: Mapping[str, Any], facts_of: Callable[[str], DatasetFacts]
) -> Study:
    """Expand a spec, with each dataset's donors as the group of the blocks that name none.

    They are written into the spec, so that it reruns the same whatever a later release finds.
    """
    study = expand(document, facts_of)
    found = {name: chosen_group(None, facts) for name, facts in study.datasets.items()}
    written = _as_list(study.spec["data"])
    blocks = [filled for block in written for filled in _with_group(block, found)]
    if blocks == written:
        return study
    return expand(
        {**document, "data": blocks if len(blocks) > 1 else blocks[0]}, study.datasets.__getitem__
    )


def _with_group(block: dict[str, Any], found: dict[str, str | None]) -> list[dict[str, Any]]:
    groups = {name: found.get(name) for name in _as_list(block.get("dataset", []))}
    if "group" in block or not any(groups.values()):
        return [block]
    if len(set(groups.values())) == 1:
        return [block | {"group": next(iter(groups.values()))}]
    return [block | {"dataset": name, "group": own or NO_GROUP} for name, own in groups.items()]


def _as_list(written: Any) -> list[Any]:
    return written if isinstance(written, list) else [written]
