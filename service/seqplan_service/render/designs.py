"""One design's size, chance and prices in words, the same wherever they stand."""

from seqplan_service.advice.types import Advice, Design, PanelAdvice
from seqplan_service.words import listed, money, price, score, short_number
from seqplan_workers.metrics import metric_of


def priced(design: Design) -> str:
    size = f"{design.samples:,} samples"
    if design.donors and design.donors != design.samples:
        size = f"{design.donors:,} donors ({size})"
    return f"{size}{_depth(design)}, at a cost of {money(design.cost)}"


def _depth(design: Design) -> str:
    multiple = design.times_pilot_depth and f"{times_text(design)} the pilot’s depth"
    if not (design.reads and design.sequenced_reads):
        return f" at {multiple}" if multiple else ""
    is_all = design.sequenced_reads == design.reads
    asides = [not is_all and f"{short_number(design.sequenced_reads)} sequenced", multiple]
    aside = "; ".join(each for each in asides if each)
    return f" at {short_number(design.reads)} assigned reads each" + (
        f" ({aside})" if aside else ""
    )


def times_text(design: Design) -> str:
    return f"{float(f'{design.times_pilot_depth:.2g}'):,g}×"


def chance_text(design: Design) -> str:
    """Of meeting the target. No number of replicates makes that certain."""
    most = min(1 - 1 / design.replicates, 0.99)
    chance = design.probability or 0
    return f"{most:.0%} or more" if chance > most else f"{chance:.0%}"


def level_text(name: str, value: float) -> str:
    metric = metric_of(name)
    side = "more" if metric.higher_is_better else "less"
    return f"{metric.title} of {score(value, name)} or {side}"


def panel_text(panel: PanelAdvice) -> str:
    return f"a panel of {panel.genes:,} genes" if panel.is_panel else "all genes"


def prices_text(advice: Advice) -> str:
    """Only those that were charged."""
    request = advice.request
    charged = {
        "donor": request.cost_per_donor,
        "sample": request.cost_per_sample,
        "million reads": request.cost_per_million_reads * advice.covers_depth,
        "gene": request.cost_per_gene,
    }
    named = [f"{price(amount)} per {unit}" for unit, amount in charged.items() if amount]
    return f"At {listed(named)}." if named else ""
