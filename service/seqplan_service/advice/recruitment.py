"""From a validation study's usable samples to the people that it takes, and their cost."""

import math
from dataclasses import dataclass
from typing import Any

from seqplan_service.advice.prices import Order
from seqplan_workers.evaluation import ClassSizes
from seqplan_workers.spec.advice import AdviceRequest


@dataclass(frozen=True)
class Recruitment:
    """Each person gives one sample, or in a paired study one of each class."""

    request: AdviceRequest
    sizes: ClassSizes
    is_paired: bool

    @property
    def collected(self) -> ClassSizes:
        return tuple(_whole(size / (1 - self.request.dropout)) for size in self.sizes)

    @property
    def enrolled(self) -> int:
        return max(self.collected) if self.is_paired else sum(self.collected)

    def screened(self, sizes: ClassSizes) -> int | None:
        """The people among whom so many of each class are expected."""
        if (prevalence := self.request.prevalence) is None or self.is_paired:
            return None
        return _whole(max(sizes[0] / (1 - prevalence), sizes[1] / prevalence))

    def order(self, sequenced: Any) -> Order:
        """A sample may be lost as late as after sequencing, so all are paid for in full."""
        screened = self.screened(self.collected) or 0
        return Order(sum(self.collected), self.enrolled, sequenced, screened=screened)

    def cost(self, sequenced: Any) -> Any:
        return self.order(sequenced).cost(self.request)


def _whole(people: float) -> int:
    return math.ceil(round(people, 6))
