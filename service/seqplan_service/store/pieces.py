"""A bundle's results, as they wait in the catalogue for their turn to be stored."""

import io
import json
from dataclasses import dataclass
from typing import Self

import numpy as np

from seqplan_workers.arrays import Array
from seqplan_workers.outcomes import Outcomes


@dataclass(frozen=True, eq=False)
class Piece:
    """Consecutive replicates of some scenarios."""

    scenarios: Array
    start: int
    outcomes: Outcomes

    @property
    def stop(self) -> int:
        return self.start + len(self.outcomes.status)

    def to_bytes(self) -> bytes:
        arrays = dict(vars(self.outcomes))
        notes = arrays["notes"].ravel().tolist()
        arrays["notes"] = np.frombuffer(json.dumps(notes if any(notes) else "").encode(), np.uint8)
        file = io.BytesIO()
        np.savez(file, scenarios=self.scenarios, start=self.start, **arrays)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, body: bytes) -> Self:
        with np.load(io.BytesIO(body)) as file:
            arrays = dict(file)
        notes = np.empty(arrays["recovered"].shape, dtype=object)
        notes.ravel()[:] = json.loads(arrays.pop("notes").tobytes())
        blank = Outcomes.pending(notes.shape, 0, 0)  # a piece of release 0.1.0 has neither
        arrays = {"predictions": blank.predictions, "confusion": blank.confusion} | arrays
        scenarios, start = arrays.pop("scenarios"), int(arrays.pop("start"))
        return cls(scenarios, start, Outcomes(notes=notes, **arrays))
