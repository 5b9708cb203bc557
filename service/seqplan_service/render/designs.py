"""One design's size, chance and prices in words, the same wherever they stand."""

from seqplan_service.advice.types import Advice, Design, PanelAdvice
from seqplan_service.words import label, listed, money, price, score, short_number


def priced(design: Design, currency: str | None) -> str:
    size = f"{design.samples:,} samples"
    if design.donors and design.donors != design.samples:
        size = f"{design.donors:,} donors ({size})"
    return f"{size}{_depth(design)}, at a cost of {money(design.cost, currency)}"


def classes_text(classes: dict[str, int]) -> str:
    """Such as "45 “tumour” and 45 “normal”", with the positive class first."""
    sizes = list(classes.values())
    if len(sizes) > 2 and len(set(sizes)) == 1:
        return f"{sizes[0]:,} in each of the {len(sizes)} classes"
    named = [f"{size:,} “{label(name, 30)}”" for name, size in classes.items()]
    return listed(reversed(named) if len(named) == 2 else named, len(named))


def percent(share: float) -> str:
    """A share that the user gave, with all its digits."""
    return f"{100 * share:g}%"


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


def level_text(advice: Advice, value: float) -> str:
    name = advice.request.metric
    side = "more" if advice.measure.higher_is_better else "less"
    return f"{advice.measure.title} of {score(value, name)} or {side}"


def aim_text(advice: Advice) -> str:
    request = advice.request
    if request.sensitivity and request.specificity:
        found, cleared = percent(request.sensitivity), percent(request.specificity)
        return f"both {found} sensitivity and {cleared} specificity"
    return level_text(advice, request.target_error or 0)


def panel_text(panel: PanelAdvice) -> str:
    return f"a panel of {panel.genes:,} genes" if panel.is_panel else "all genes"


def prices_text(advice: Advice, opening: str = "At") -> str:
    """Only those that were charged."""
    request = advice.request
    charged = {
        "donor": request.cost_per_donor,
        "sample": request.cost_per_sample,
        "million reads": request.cost_per_million_reads * advice.covers_depth,
        "gene": request.cost_per_gene,
    }
    named = [
        f"{price(amount, request.currency)} per {unit}"
        for unit, amount in charged.items()
        if amount
    ]
    return f"{opening} {listed(named)}." if named else ""
