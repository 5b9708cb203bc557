"""A shared job as colleagues see it: the same results, with nothing of any one sample."""

import json
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from seqplan_service.store.committed import Committed
from seqplan_workers.arrays import Array
from seqplan_workers.study import Study


@dataclass
class Redacted(Committed):
    """Its samples are numbered and have no predictions, and notes do not list those left out."""

    def __post_init__(self) -> None:
        self.study = _numbered(self.study)

    def read(self, field: str, rows: range | None = None, metric: int | None = None) -> Array:
        found = super().read(field, rows, metric)
        if field == "notes" and self.has_notes:
            found[...] = np.frompyfunc(cache(_without_names), 1, 1)(found)
        return found


def shared_spec(spec: dict[str, Any]) -> dict[str, Any]:
    """Leave out the sheet's columns that the owner called biology."""
    if "advice" not in spec:
        return spec
    return spec | {"advice": {k: v for k, v in spec["advice"].items() if k != "biology"}}


def _numbered(study: Study) -> Study:
    datasets = {
        name: facts.model_copy(
            update={"samples": [f"sample {n + 1}" for n in range(len(facts.samples))]}
        )
        for name, facts in study.datasets.items()
    }
    return study.model_copy(update={"datasets": datasets, "predicted_replicates": 0})


def _without_names(note: str) -> str:
    entries = json.loads(note or "{}")
    if "dropped" not in entries:
        return note
    entries["dropped"] = "some samples were left out for having too few reads"
    return json.dumps(entries, ensure_ascii=False)
