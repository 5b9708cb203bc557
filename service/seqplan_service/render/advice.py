"""The advice in plain sentences."""

from seqplan_service.advice.choosing import NEARLY_THE_BEST
from seqplan_service.advice.prices import Order
from seqplan_service.advice.types import Advice, Design, PanelAdvice
from seqplan_service.findings.types import Findings
from seqplan_service.render import advice_tables, cautions, validation
from seqplan_service.render.designs import (
    aim_text,
    chance_text,
    classes_text,
    level_text,
    panel_text,
    percent,
    priced,
)
from seqplan_service.render.justification import justification
from seqplan_service.tables.parts import declared
from seqplan_service.words import gap_with_unit, listed, metric_title, money, p_text, score
from seqplan_workers.study import Study


def worded(advice: Advice, study: Study, findings: Findings) -> Advice:
    """Fill in the words. Those that release 0.1.0 stored in place of facts stay as they are."""
    on_pilot = [each for each in findings.cautions if "column" in each.values]
    own = [cautions.worded(each) for each in (*advice.cautions, *on_pilot)]
    advice = advice.model_copy(
        update={
            "cautions": own,
            "notes": advice.notes or [each.message for each in own],
            "objection": advice.objection and cautions.worded(advice.objection),
            "bill": Order.of(advice.design).bill(advice.request) if advice.design else [],
        }
    )
    return advice.model_copy(
        update={
            "reason": advice.reason or _reason(advice, study, findings),
            "justification": justification(advice, study, findings),
            "key_facts": advice_tables.key_facts(advice),
            "tables": advice_tables.tables(advice),
        }
    )


def further_sentences(advice: Advice) -> list[str]:
    """What page one says after the reason."""
    others = (_predictive_values, _margin, _panels, _larger_pilot, _default_prices)
    return validation.sentences(advice) + [words for each in others if (words := each(advice))]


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
    request, currency = advice.request, advice.request.currency
    among = f" with at most {request.max_genes:,} genes" if request.max_genes else ""
    meeting = f" that meets the target ({_target(advice)})" * request.has_target
    if request.total_budget:
        total = money(request.total_budget, currency)
        opening = f"With {total} for training and validation, the best design{among}{meeting} is"
    elif request.has_target:
        opening = f"The cheapest design{among}{meeting} is"
    elif request.budget:
        opening = (
            f"The best design{among} within the budget of {money(request.budget, currency)} is"
        )
    else:
        opening = (
            f"With no target or budget given, the cheapest design{among} within "
            f"{gap_with_unit(NEARLY_THE_BEST, request.metric)} of the best on the grid is"
        )
    outlook = f"It reaches {_promise(advice, design.assured)}"
    if request.has_target:
        outlook = f"Its chance of meeting the target is {chance_text(design)}"
    return (
        f"{opening} {priced(design, currency)}, analysed with {design.pipeline_title}. These "
        f"samples are for training: {classes_text(design.classes)}. {_expected(advice, design)}. "
        f"{outlook}, going by {design.replicates} fresh replicates."
    )


def _expected(advice: Advice, design: Design) -> str:
    metric = advice.request.metric
    if advice.request.clinical_targets:
        return (
            f"With its threshold set for the target, it should have {_means(design.paired_metrics)}"
        )
    expected, low, high = (score(v, metric) for v in (design.expected, design.low, design.high))
    others = _means({name: mean for name, mean in design.paired_metrics.items() if name != metric})
    chance = advice.class_count > 2 and advice.measure.chance
    guess = f"; guessing gives {score(chance, metric)}" if chance else ""
    return (
        f"Its expected {advice.measure.title} is {expected} (80% range {low} to {high}{guess})"
        f"{others and f', with {others}'}"
    )


def _means(means: dict[str, float]) -> str:
    return listed(f"{metric_title(name)} {score(mean, name)}" for name, mean in means.items())


def _refusal(advice: Advice) -> str:
    request, currency = advice.request, advice.request.currency
    limit = min(filter(None, [request.budget, request.total_budget]), default=0)
    budget = money(limit, currency) + " for training and validation" * (
        limit == request.total_budget
    )
    needed = advice.needed and priced(advice.needed, currency)
    if advice.shortfall == "buys_nothing":
        return f"The budget of {budget} buys no design on the grid. The cheapest is {needed}."
    if not (design := advice.nearest):
        return "No design was simulated, and could be fitted, in every case."
    nearest = f"{priced(design, currency)}, which reaches {_promise(advice, design.assured)}"
    if request.clinical_targets:
        nearest = (
            f"{priced(design, currency)}, which should have {_means(design.paired_metrics)}, and "
            f"meets both with a chance of {chance_text(design)}"
        )
    match advice.shortfall:
        case "guessing":
            every = " while giving up none of the classes" * (advice.class_count > 2)
            return f"No design that does what was asked is clearly better than guessing{every}."
        case "target_over_budget":
            excess = "leaves too little of" if limit == request.total_budget else "is over"
            return (
                f"Meeting the target ({_target(advice)}) takes {needed}, which {excess} the "
                f"budget of {budget}. The best within it is {nearest}."
            )
        case "fell_short":
            return (
                f"The target ({_target(advice)}) is at the edge of what these designs can do. "
                "Some met it on the grid, but fell short on fresh replicates. The best of them, "
                f"{priced(design, currency)}, has a chance of {chance_text(design)}. "
                "Relax the target, or simulate larger studies or more replicates."
            )
    among = f" with at most {request.max_genes:,} genes" if request.max_genes else ""
    within = " within the budget" if limit else ""
    return (
        f"No design on the grid{among} meets the target ({_target(advice)}). "
        f"The best{within} is {nearest}. Relax the target, or simulate larger studies."
    )


def _predictive_values(advice: Advice) -> str:
    if not (advice.design and (values := advice.design.predictive_values)):
        return ""
    answers = {"ppv": "positive", "npv": "negative"}
    right = (
        f"{score(value, name)} of {answers[name]} results ({metric_title(name)})"
        for name, value in values.items()
    )
    prevalence = percent(advice.request.prevalence or 0)
    return f"At a prevalence of {prevalence}, {listed(right)} should be right."


def _margin(advice: Advice) -> str:
    if not advice.safer:
        return ""
    safer = priced(advice.safer, advice.request.currency)
    return f"The design only just meets the target. For a margin, take {safer}."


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
    cost = money(larger.cost, advice.request.currency)
    added = f"{larger.added_samples:,} more pilot samples, at a cost of {cost},"
    narrowing = f"narrow the range of a forecast by about {larger.narrowing:.0%}"
    if advice.objection:
        return f"Adding {added} would give a real signal a better chance to show, and {narrowing}."
    return f"The pilot leaves much open. Adding {added} should {narrowing}."


def _default_prices(advice: Advice) -> str:
    usual = advice.request
    if usual.has_prices or (advice.objection and not advice.larger_pilot):
        return ""
    reads = f" and {usual.cost_per_million_reads:g} per million reads" * advice.covers_depth
    return (
        f"Costs use the default prices of {usual.cost_per_sample:g} per sample{reads}. "
        "Other prices may change the design."
    )


def _target(advice: Advice) -> str:
    return f"{aim_text(advice)} with probability {advice.request.probability:.0%}"


def _promise(advice: Advice, value: float) -> str:
    return f"{level_text(advice, value)} with probability {advice.request.probability:.0%}"
