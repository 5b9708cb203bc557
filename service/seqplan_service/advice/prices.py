"""What a study costs."""

from typing import Any, NamedTuple

from seqplan_service.advice.types import CostLine, Design, Item
from seqplan_workers.spec.advice import AdviceRequest


class Order(NamedTuple):
    """What one study buys, or columns of that for many."""

    samples: Any
    donors: Any
    sequenced: Any  # reads for each sample; 0 where depth is not priced
    genes: Any = 0
    screened: Any = 0

    @classmethod
    def of(cls, design: Design) -> "Order":
        donors = design.donors or design.samples
        return cls(design.samples, donors, design.sequenced_reads or 0, design.genes or 0)

    def cost(self, request: AdviceRequest) -> Any:
        return sum(quantity * price for quantity, price in self._lines(request).values())

    def bill(self, request: AdviceRequest) -> list[CostLine]:
        """The lines that cost anything."""
        return [
            CostLine(item=item, quantity=quantity, price=price, cost=round(quantity * price, 6))
            for item, (quantity, price) in self._lines(request).items()
            if quantity * price
        ]

    def _lines(self, request: AdviceRequest) -> dict[Item, tuple[Any, float]]:
        return {
            "screened": (self.screened, request.cost_per_screened),
            "donors": (self.donors, request.cost_per_donor),
            "samples": (self.samples, request.cost_per_sample),
            "million_reads": (self.samples * self.sequenced / 1e6, request.cost_per_million_reads),
            "genes": (self.genes, request.cost_per_gene),
        }
