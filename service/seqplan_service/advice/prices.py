"""What a design costs."""

from typing import Any, Literal

from seqplan_service.advice.types import CostLine, Design
from seqplan_workers.spec.advice import AdviceRequest

_Item = Literal["donors", "samples", "million_reads", "genes"]


def cost_of(request: AdviceRequest, samples: Any, donors: Any, sequenced: Any, genes: Any) -> Any:
    """Price one design, or columns of them. `sequenced` is 0 where depth is not priced."""
    lines = _lines(request, samples, donors, sequenced, genes)
    return sum(quantity * price for quantity, price in lines.values())


def bill(request: AdviceRequest, design: Design) -> list[CostLine]:
    """The lines that cost anything."""
    lines = _lines(
        request,
        design.samples,
        design.donors or design.samples,
        design.sequenced_reads or 0,
        design.genes or 0,
    )
    return [
        CostLine(item=item, quantity=quantity, price=price, cost=round(quantity * price, 6))
        for item, (quantity, price) in lines.items()
        if quantity * price
    ]


def _lines(
    request: AdviceRequest, samples: Any, donors: Any, sequenced: Any, genes: Any
) -> dict[_Item, tuple[Any, float]]:
    return {
        "donors": (donors, request.cost_per_donor),
        "samples": (samples, request.cost_per_sample),
        "million_reads": (samples * sequenced / 1e6, request.cost_per_million_reads),
        "genes": (genes, request.cost_per_gene),
    }
