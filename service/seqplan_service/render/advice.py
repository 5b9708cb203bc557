"""The advice in plain sentences."""

from seqplan_service.advice.choosing import NEARLY_THE_BEST
from seqplan_service.advice.prices import bill
from seqplan_service.advice.types import Advice, Design, PanelAdvice
from seqplan_service.findings.types import Findings
from seqplan_service.render import advice_tables, cautions
from seqplan_service.render.designs import chance_text, level_text, panel_text, priced
from seqplan_service.tables.parts import declared
from seqplan_service.words import gap_with_unit, listed, metric_title, money, p_text, score
from seqplan_workers.spec.advice import AdviceRequest
from seqplan_workers.study import Study

_PRICES = ("cost_per_sample", "cost_per_million_reads", "cost_per_donor", "cost_per_gene")


def worded(advice: Advice, study: Study, findings: Findings) -> Advice:
    """Fill in the words. Those that release 0.1.0 stored in place of facts stay as they are."""
    on_pilot = [each for each in findings.cautions if "column" in each.values]
    own = [cautions.worded(each) for each in (*advice.cautions, *on_pilot)]
    advice = advice.model_copy(
        update={
            "cautions": own,
            "notes": advice.notes or [each.message for each in own],
            "objection": advice.objection and cautions.worded(advice.objection),
            "bill": bill(advice.request, advice.design) if advice.design else [],
        }
    )
    return advice.model_copy(
        update={
            "reason": advice.reason or _reason(advice, study, findings),
            "key_facts": advice_tables.key_facts(advice),
            "tables": advice_tables.tables(advice),
        }
    )


def further_sentences(advice: Advice) -> list[str]:
    """What page one says after the reason."""
    sentences = [_margin(advice), _panels(advice), _larger_pilot(advice), _default_prices(advice)]
    return list(filter(None, sentences))


def _reason(advice: Advice, study: Study, findings: Findings) -> str:
    if advice.objection:
        return advice.objection.message
    words = _recommendation(advice, advice.design) if advice.design else _refusal(advice)
    if leading := [case for case in advice.cases if case.leads]:
        field, value = declared(study.scenarios[0]).leading_case or ("", "")
        of = f" with the {value} {field}" * (len(leading) < len(advice.cases))
        case = f"{value} {field}" if len(leading) == 1 else f"least favourable case{of}"
        words += f" That is for the {case}."
    if findings.signal and findings.signal.is_borderline:
        p = p_text(findings.signal.p)
        words = f"The pilot’s signal is borderline ({p}), so this is provisional. {words}"
    return words


def _recommendation(advice: Advice, design: Design) -> str:
    request, metric = advice.request, advice.request.metric
    among = f" with at most {request.max_genes:,} genes" if request.max_genes else ""
    if request.target_error is not None:
        opening = f"The cheapest design{among} that meets the target ({_target(request)}) is"
        outlook = f"Its chance of meeting the target is {chance_text(design)}"
    else:
        opening = (
            f"The best design{among} within the budget of {money(request.budget)} is"
            if request.budget
            else f"With no target or budget given, the cheapest design{among} within "
            f"{gap_with_unit(NEARLY_THE_BEST, metric)} of the best on the grid is"
        )
        outlook = f"It reaches {_promise(request, design.assured)}"
    expected, low, high = (score(v, metric) for v in (design.expected, design.low, design.high))
    others = [
        f"{metric_title(name)} {score(mean, name)}"
        for name, mean in design.paired_metrics.items()
        if name != metric
    ]
    return (
        f"{opening} {priced(design)}, analysed with {design.pipeline_title}. Its expected "
        f"{advice.measure.title} is {expected} (80% range {low} to {high})"
        f"{f', with {listed(others)}' if others else ''}. {outlook}, going by "
        f"{design.replicates} fresh replicates."
    )


def _refusal(advice: Advice) -> str:
    request, budget = advice.request, money(advice.request.budget or 0)
    needed = advice.needed and priced(advice.needed)
    if advice.shortfall == "buys_nothing":
        return f"The budget of {budget} buys no design on the grid. The cheapest is {needed}."
    if not advice.nearest:
        return "No design was simulated, and could be fitted, in every case."
    nearest = f"{priced(advice.nearest)}, which reaches {_promise(request, advice.nearest.assured)}"
    match advice.shortfall:
        case "guessing":
            return "No design that does what was asked is clearly better than guessing."
        case "target_over_budget":
            return (
                f"Meeting the target ({_target(request)}) takes {needed}, which is over the "
                f"budget of {budget}. The best within it is {nearest}."
            )
        case "fell_short":
            return (
                f"The target ({_target(request)}) is at the edge of what these designs can do. "
                "Some met it on the grid, but fell short on fresh replicates. The best of them, "
                f"{priced(advice.nearest)}, has a chance of {chance_text(advice.nearest)}. "
                "Relax the target, or simulate larger studies or more replicates."
            )
    among = f" with at most {request.max_genes:,} genes" if request.max_genes else ""
    within = " within the budget" if request.budget else ""
    return (
        f"No design on the grid{among} meets the target ({_target(request)}). "
        f"The best{within} is {nearest}. Relax the target, or simulate larger studies."
    )


def _margin(advice: Advice) -> str:
    if not advice.safer:
        return ""
    return f"The design only just meets the target. For a margin, take {priced(advice.safer)}."


def _panels(advice: Advice) -> str:
    """What the smallest panel costs in samples, against the pipelines that need fewest."""
    working = [(panel.design.samples, panel) for panel in advice.panels if panel.design]
    if not working:
        return ""
    fewest, frugal = min(working, key=lambda pair: pair[0])
    smallest: PanelAdvice = advice.panels[0]
    if smallest.design and smallest.design.samples <= fewest:
        return f"At the same depth, {panel_text(smallest)} needs no more samples than any larger."
    takes = f"takes {smallest.design.samples:,} samples" if smallest.design else "is out of reach"
    return (
        f"At the same depth, doing as well with {panel_text(smallest)} {takes}, against "
        f"{fewest:,} samples with {panel_text(frugal)}."
    )


def _larger_pilot(advice: Advice) -> str:
    if not (larger := advice.larger_pilot):
        return ""
    added = f"{larger.added_samples:,} more pilot samples, at a cost of {money(larger.cost)},"
    narrowing = f"narrow the range of a forecast by about {larger.narrowing:.0%}"
    if advice.objection:
        return f"Adding {added} would give a real signal a better chance to show, and {narrowing}."
    return f"The pilot leaves much open. Adding {added} should {narrowing}."


def _default_prices(advice: Advice) -> str:
    usual = AdviceRequest.model_validate({})
    is_priced = any(getattr(advice.request, price) != getattr(usual, price) for price in _PRICES)
    if is_priced or (advice.objection and not advice.larger_pilot):
        return ""
    reads = f" and {usual.cost_per_million_reads:g} per million reads" * advice.covers_depth
    return (
        f"Costs use the default prices of {usual.cost_per_sample:g} per sample{reads}. "
        "Other prices may change the design."
    )


def _target(request: AdviceRequest) -> str:
    return _promise(request, request.target_error or 0)


def _promise(request: AdviceRequest, value: float) -> str:
    return f"{level_text(request.metric, value)} with probability {request.probability:.0%}"
