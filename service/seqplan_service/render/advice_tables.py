"""The advice as tables of text, which the page, the commands and the report all show."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from seqplan_service.advice.types import Advice, CostLine, Design, Table
from seqplan_service.render.designs import (
    chance_text,
    panel_text,
    prices_text,
    times_text,
)
from seqplan_service.render.validation import criteria_table, studies_table
from seqplan_service.words import (
    MISSING,
    capital,
    metric_title,
    money,
    price,
    score,
    short_number,
)

CLINICAL_GUESS = (
    "Only designs near the advised one were simulated with their thresholds set for the target; "
    "the rest are estimated from them and from the grid."
)
_MOST_DESIGNS = 10
_ITEMS = {
    "screened": "People screened",
    "donors": "Donors",
    "samples": "Samples",
    "million_reads": "Million reads",
    "genes": "Genes",
}


def key_facts(advice: Advice) -> list[tuple[str, str]]:
    if not (design := advice.design):
        return []
    facts = {title: text(design) for title, text in _columns(advice, [design]).items()}
    del facts["Pipeline"]
    if not advice.request.clinical_targets:
        facts[f"Expected {advice.measure.title}"] = facts.pop("Expected")
        del facts[_sure(advice)]
    if chance := facts.pop("Meets target", None):
        facts["Chance of meeting the target"] = chance
    return list(facts.items())


def tables(advice: Advice) -> list[Table]:
    builders = (
        studies_table,
        criteria_table,
        _training_bill,
        _validation_bill,
        _cases,
        _panels,
        _frontier,
    )
    return [table for build in builders if (table := build(advice))]


def _training_bill(advice: Advice) -> Table | None:
    if not (design := advice.design):
        return None
    caption = "The cost of the recommended design, for training."
    if design.reads and design.sequenced_reads:
        share = design.reads / design.sequenced_reads
        caption += f" Of the reads ordered, {100 * share:.3g}% count in genes."
    return _bill("bill", caption, advice.bill, design.cost, advice.request.currency)


def _validation_bill(advice: Advice) -> Table | None:
    if not (advice.design and (study := advice.validation)):
        return None
    caption = (
        f"The cost of validation{', with the samples that will be lost' * bool(study.dropout)}."
    )
    return _bill("validation-bill", caption, study.bill, study.cost, advice.request.currency)


def _bill(
    name: str, caption: str, lines: list[CostLine], total: float, currency: str | None
) -> Table | None:
    rows = [
        [
            _ITEMS[line.item],
            _quantity(line),
            price(line.price, currency),
            money(line.cost, currency),
        ]
        for line in lines
    ]
    if not rows:
        return None
    return Table(
        name=name,
        caption=caption,
        header=["Item", "Quantity", "Price", "Cost"],
        rows=[*rows, ["Total", "", "", money(total, currency)]],
        strong_row=len(rows),
    )


def _quantity(line: CostLine) -> str:
    """With the fewest decimals that still give the line's cost."""
    enough = (
        decimals
        for decimals in range(12)
        if money(round(line.quantity, decimals) * line.price) == money(line.cost)
    )
    return f"{line.quantity:,.{next(enough, 12)}f}"


def _cases(advice: Advice) -> Table | None:
    leading = [number for number, case in enumerate(advice.cases) if case.leads]
    return _alternatives(
        advice,
        Table(
            name="cases",
            caption="What would do if one set of assumptions were known to hold.",
            header=["Assumptions"],
            rows=[[capital(case.case)] for case in advice.cases],
            strong_row=leading[0] if len(leading) == 1 else None,
        ),
        [(case.design, case.best) for case in advice.cases],
    )


def _panels(advice: Advice) -> Table | None:
    advised = (n for n, panel in enumerate(advice.panels) if panel.design == advice.design)
    return _alternatives(
        advice,
        Table(
            name="panels",
            caption="What fewer genes cost in samples, to do as well at the same depth.",
            header=["Genes"],
            rows=[[capital(panel_text(panel))] for panel in advice.panels],
            strong_row=next(advised, None) if advice.design else None,
        ),
        [(panel.design, panel.best) for panel in advice.panels],
    )


def _alternatives(
    advice: Advice, names: Table, found: Sequence[tuple[Design | None, Design | None]]
) -> Table | None:
    """Add to each name its design, or else the one that comes nearest."""
    shown = [design or nearest for design, nearest in found]
    if not any(shown):
        return None
    columns = _columns(advice, list(filter(None, shown)))
    columns = {title: columns[title] for title in columns if title not in ("Pipeline", "Expected")}
    rows = [
        [
            name + ("" if design else " (falls short)"),
            *(text(either) if either else MISSING for text in columns.values()),
        ]
        for (name,), (design, _), either in zip(names.rows, found, shown, strict=True)
    ]
    caption = names.caption + " Rows that are not in bold are estimates." * bool(
        advice.request.clinical_targets
    )
    header = [*names.header, *columns]
    return names.model_copy(update={"caption": caption, "header": header, "rows": rows})


def _frontier(advice: Advice) -> Table | None:
    frontier, design, request = advice.frontier, advice.design, advice.request
    if not frontier:
        return None
    places = np.linspace(0, len(frontier) - 1, min(len(frontier), _MOST_DESIGNS)).round()
    shown = [frontier[int(place)] for place in places]
    if design:
        shown = [other for other in shown if other.cost != design.cost]
        shown = sorted([design, *shown], key=lambda one: one.cost)
    is_clinical = bool(request.clinical_targets)
    sentences = [
        f"The best design at each cost{f', and its {advice.measure.title}' * (not is_clinical)}.",
        prices_text(advice),
        CLINICAL_GUESS
        if is_clinical
        else f"The “sure” value is reached or bettered with {request.probability:.0%} probability.",
        "The recommended design is in bold." if design else "",
    ]
    columns = _columns(advice, shown)
    return Table(
        name="frontier",
        caption=" ".join(filter(None, sentences)),
        header=list(columns),
        rows=[[text(each) for text in columns.values()] for each in shown],
        strong_row=shown.index(design) if design else None,
    )


def _sure(advice: Advice) -> str:
    return f"{advice.request.probability:.0%} sure"


def _columns(advice: Advice, designs: list[Design]) -> dict[str, Callable[[Design], str]]:
    """Those that say something of these designs."""
    request, metric, first = advice.request, advice.request.metric, designs[0]
    is_clinical = bool(request.clinical_targets)
    columns: list[tuple[str, object, Callable[[Design], str]]] = [
        ("Pipeline", True, lambda d: d.pipeline_title),
        ("Samples", True, lambda d: f"{d.samples:,}"),
        ("Donors", first.donors not in (None, first.samples), lambda d: f"{d.donors:,}"),
        ("Reads to order", advice.covers_depth, lambda d: short_number(d.sequenced_reads or 0)),
        ("Pilot’s depth", first.times_pilot_depth, times_text),
        ("Cost", True, lambda d: money(d.cost, request.currency)),
        ("Expected", not is_clinical, lambda d: score(d.expected, metric)),
        (_sure(advice), not is_clinical, lambda d: score(d.assured, metric)),
        ("Meets target", request.has_target, chance_text),
    ]
    for name in first.paired_metrics:
        is_wanted = is_clinical or name == advice.measure.partner
        columns.append((f"Expected {metric_title(name)}", is_wanted, partial(_paired, name)))
    return {title: text for title, is_shown, text in columns if is_shown}


def _paired(name: str, design: Design) -> str:
    return score(design.paired_metrics.get(name), name)
