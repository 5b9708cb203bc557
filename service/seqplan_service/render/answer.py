"""The answer in plain sentences: page one of the report."""

from seqplan_service.cautions import Caution
from seqplan_service.findings.types import Answer, Findings, PipelineScore, Trend, stated
from seqplan_service.render.advice import further_sentences
from seqplan_service.render.classes import confusion_sentences
from seqplan_service.render.covariates import covariate_sentences
from seqplan_service.render.designs import priced
from seqplan_service.words import (
    counted,
    gap,
    gap_with_unit,
    is_share,
    label,
    larger,
    listed,
    metric_title,
    p_text,
    score,
)
from seqplan_workers.spec.advice import AdviceRequest

_FEWEST_FOR_NINE_IN_TEN = 10
_MOST_NAMES = 6
_MANY_WRONG = 0.15  # of the samples: more than a lab is likely to have mislabelled


def sentences_of(answer: Answer) -> list[str]:
    return [each.message for each in answer.statements]


def answer_to(findings: Findings, request: AdviceRequest | None) -> Answer:
    """Takes findings whose cautions and advice have their words."""
    advice, cautions = findings.advice, list[str | Caution](findings.cautions)
    headline: str | Caution
    further = further_sentences(advice) if advice else []
    if findings.objection:
        # Figures from a pilot that shows nothing would only be quoted out of context.
        headline, sentences = findings.objection, further
    elif not findings.leaderboard:
        headline = f"No replicate has given a value of {findings.measure.title}, so far."
        sentences = []
    else:
        headline = advice.reason if advice else _performance(findings)
        sentences = [*further, *_evidence(findings)]
        if batches := findings.batches:
            if batches.is_harmless:
                sentences.append(_batches(findings))
            elif batches.check.separable:
                cautions.insert(0, _batches(findings))
            else:  # the error would be quoted as the classes', and may be the batches' alone
                cautions.insert(0, headline)
                headline = _batches(findings)
    return Answer(
        statements=[
            *stated("partial", _partial(findings)),
            *stated("headline", headline),
            *stated("finding", *sentences),
            *stated("caution", *cautions),
        ],
        provisional=request and _provisional(findings, request),
    )


def _evidence(findings: Findings) -> list[str]:
    advice = findings.advice
    sentences = [
        _correction(findings),
        confusion_sentences(findings),
        _signal(findings) if findings.kind == "evaluation" else "",
        covariate_sentences(findings),
        *(_trend(findings, trend) for trend in findings.trends),
        "" if advice and advice.cases else _conditions(findings),
        *([] if advice else [_panels(findings), _lead(findings), _ranking(findings)]),
        _baseline(findings),
        _wrong_samples(findings),
        _signal(findings) if findings.kind != "evaluation" else "",
    ]
    return list(filter(None, sentences))


def _partial(findings: Findings) -> str | None:
    replicates = findings.replicates
    if findings.complete:
        return None
    at_most = "at most " if replicates.precision else ""
    out_of = f" of {at_most}{replicates.planned:,}" * (replicates.planned > replicates.finished)
    return (
        "These results are partial: the job has not finished. They rest on "
        f"{replicates.finished:,}{out_of} replicates over all scenarios, and may change."
    )


def _provisional(findings: Findings, request: AdviceRequest) -> str | None:
    if not (design := findings.provisional):
        return None
    return (
        f"So far the replicates point to {priced(design, request.currency)}. "
        "That is provisional, and may change a good deal."
    )


def _title(findings: Findings, pipeline: int) -> str:
    return next(f"“{each.title}”" for each in findings.leaderboard if each.pipeline == pipeline)


def _performance(findings: Findings) -> str:
    metric, focus, (leader, *others) = findings.metric, findings.focus, findings.leaderboard
    assert focus
    setting = f"With {listed(focus.setting)}"
    if focus.averaged_over > 1:
        setting += f", averaged over {counted(focus.averaged_over, 'scenario')}"
    has_rivals = any(other.is_yardstick == leader.is_yardstick for other in others)
    who = f"the best pipeline, “{leader.title}”," if has_rivals else f"“{leader.title}”"
    is_forecast = findings.kind == "forecast" and findings.samples is not None
    shown = findings.headline or leader
    claim = (
        f"{setting}, {who} {'is forecast to have' if is_forecast else 'has'} a mean "
        f"{findings.measure.title} of {score(shown.mean, metric)}"
    )
    partner = "".join(
        f" Its {metric_title(name)} is {score(mean, name)}."
        for name, mean in findings.partner.items()
    )
    if findings.samples is None or shown.low is None:
        return _with_simulation_noise(claim, leader, metric) + partner
    names = [f"“{label(name)}”" for name in findings.samples.classes]
    classes = f"{names[1]} from {names[0]}"
    if len(names) > 2:
        classes = (
            f"{listed(names) if len(names) <= _MOST_NAMES else f'the {len(names)} classes'} apart"
        )
        if (chance := findings.measure.chance) is not None:
            classes += f", where guessing gives {score(chance, metric)}"
    span = f"{score(shown.low, metric)} to {score(shown.high, metric)}"
    doubt = (
        f"Given what the pilot leaves unknown, eight in ten such studies would give {span}"
        if is_forecast
        else f"Given the size of the dataset, the true value may lie anywhere from {span}"
    )
    return f"{claim} in telling {classes}. {doubt}.{partner}"


def _with_simulation_noise(claim: str, leader: PipelineScore, metric: str) -> str:
    if leader.se is None:
        return f"{claim}. With one replicate, its uncertainty is unknown."
    claim += f" (standard error {gap_with_unit(leader.se, metric)})."
    if leader.q05 is None or leader.replicates < _FEWEST_FOR_NINE_IN_TEN:
        return claim
    least, most = score(leader.q05, metric), score(leader.q95, metric)
    if least == most:
        return f"{claim} At least nine in ten replicates give {least}."
    return f"{claim} Nine in ten replicates fall between {least} and {most}."


def _trend(findings: Findings, trend: Trend) -> str:
    metric, first, last = findings.metric, trend.first, trend.last
    start, end = score(first.mean, metric), score(last.mean, metric)
    if start == end:
        change = f"stays at {end}"
    elif not trend.is_beyond_noise:
        noise = "the luck of these samples" if findings.kind == "evaluation" else "simulation noise"
        change = f"goes from {start} to {end}, which is within {noise}"
    else:
        change = f"{'rises' if last.mean > first.mean else 'falls'} from {start} to {end}"
    # Advice replaces the sentence that says where the answer stands.
    opening = f"With {listed(trend.held)}, going from" if findings.advice and trend.held else "From"
    if trend.held and findings.advice and (design := findings.advice.shown) and not design.on_grid:
        opening = f"Near that design, with {listed(trend.held)}, going from"
    span = f"{first.level} to {last.level} {trend.unit}".strip()
    words = f"{opening} {span}, the {findings.measure.title} {change}."
    if trend.enough:
        little = "a percentage point" if is_share(metric) else f"{trend.negligible}"
        words += f" Going beyond {trend.enough} reads gains less than {little}."
    if trend.axis == "reads" and not findings.has_realistic_depth:
        words += " Real genes vary far more in abundance, so do not choose a depth from this model."
    return words


def _conditions(findings: Findings) -> str:
    if not findings.conditions:
        return ""
    metric = findings.metric
    least, most = (f"{score(end.mean, metric)} ({end.level})" for end in findings.conditions)
    return f"Over the conditions, the {findings.measure.title} runs from {least} to {most}."


def _panels(findings: Findings) -> str:
    usable = [each for each in findings.leaderboard if not each.is_yardstick]
    best = {each.genes: each.mean for each in reversed(usable)}
    if len(best) < 2:
        return ""
    scores = (
        f"{score(best[genes], findings.metric)} with {f'{genes:,}' if genes else 'all'} genes"
        for genes in sorted(best, key=lambda genes: (genes is None, genes))
    )
    return f"The best {findings.measure.title} is {listed(scores)}."


def _lead(findings: Findings) -> str:
    if not (lead := findings.lead):
        return ""
    metric, runner_up = findings.metric, _title(findings, lead.runner_up)
    facts = (
        f"The runner-up, {runner_up}, is {gap_with_unit(lead.margin, metric)} behind "
        f"(95% interval {gap(lead.low, metric)} to {gap(lead.high, metric)})"
    )
    if lead.verdict == "clear":
        luck = "the luck of these samples" if findings.samples else "simulation noise"
        return f"{facts}, so the lead is more than {luck}."
    if lead.verdict == "tie":
        words = f"{runner_up} does equally well."
    elif lead.runner_up in lead.close:
        words = f"{facts}, which is too close to call."
    else:
        return f"{facts}, but {_title(findings, lead.close[0])} is too close to call."
    if len(lead.beaten) == 1:
        return f"{words} Only {_title(findings, lead.beaten[0])} is clearly behind."
    return words + f" {len(lead.beaten):,} others are clearly behind." * bool(lead.beaten)


def _correction(findings: Findings) -> str:
    headline, metric = findings.headline, findings.metric
    if not headline or headline.best_of == 1:
        return ""
    shown, choice = score(headline.mean, metric), f"being the best of {headline.best_of:,}"
    if headline.uncorrected is None:
        return f"The {shown} is a little hopeful, since it does not allow for {choice} pipelines."
    plain = score(headline.uncorrected, metric)
    rest = f" What follows gives plain means, where it has {plain}." * (plain != shown)
    return f"The {shown} allows for {choice} pipelines.{rest}"


def _wrong_samples(findings: Findings) -> str:
    if not (wrong := findings.wrong_samples) or not findings.samples:
        return ""
    names = listed((f"“{label(each.sample, 30)}”" for each in wrong), _MOST_NAMES)
    if len(wrong) == 1:
        return (
            f"Sample {names} is nearly always put in the wrong class. Check its label: it may be "
            "mislabelled, or merely unusual."
        )
    is_many = len(wrong) > _MANY_WRONG * sum(findings.samples.classes.values())
    meaning = (
        "With so many, most are probably just hard to classify."
        if is_many
        else "Check their labels: they may be mislabelled, or merely unusual."
    )
    return f"{len(wrong):,} samples are nearly always put in the wrong class: {names}. {meaning}"


def _ranking(findings: Findings) -> str:
    if not (ranking := findings.ranking) or findings.samples:
        return ""
    sizes = {"scenario": ranking.scenarios, "metric": ranking.metrics}
    over = [counted(number, noun) for noun, number in sizes.items() if number > 1]
    is_mixed = len({each.is_yardstick for each in findings.leaderboard}) > 1
    return (
        f"Over {listed(over)}, {_title(findings, ranking.pipeline)} ranks highest"
        f"{' of the pipelines that must find their own genes' * is_mixed}, with a mean rank "
        f"of {ranking.mean_rank:.2f} out of {len(findings.leaderboard)}."
    )


def _baseline(findings: Findings) -> str:
    if findings.baseline is None:
        return ""
    return (
        f"The classes are unequal: always naming the {larger(findings.class_count)} one would "
        f"score {score(findings.baseline, findings.metric)} in {findings.measure.title}."
    )


def _signal(findings: Findings) -> str:
    signal, shuffled, sentences = findings.signal, findings.shuffled, []
    if signal and signal.found and findings.samples:
        sentences.append(
            f"The {sum(findings.samples.classes.values()):,} samples show a signal: their classes "
            f"differ more than shuffled labels do ({p_text(signal.p)}), which is unlikely to be "
            "chance."
        )
    if shuffled:
        within = f" within each {label(shuffled.within)}" if shuffled.within else ""
        sentences.append(
            f"With labels shuffled{within}, the {findings.measure.title} is "
            f"{score(shuffled.mean, findings.metric)}."
        )
    return " ".join(sentences)


def _batches(findings: Findings) -> str:
    assert findings.batches
    message, matched, metric = (
        findings.batches.check.message,
        findings.batches.matched,
        findings.metric,
    )
    if not matched:
        return message
    mean, low, high = (score(value, metric) for value in (matched.mean, matched.low, matched.high))
    return (
        f"{message} With batch taken into account, by matching the classes within each "
        f"batch, the {findings.measure.title} is {mean} ({low} to {high})."
    )
