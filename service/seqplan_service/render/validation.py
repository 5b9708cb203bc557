"""The validation study in sentences and tables."""

from seqplan_service.advice.types import Advice, Criterion, Table, Validation
from seqplan_service.render.designs import classes_text, percent
from seqplan_service.words import MISSING, capital, label, listed, money, short_number
from seqplan_workers.spec.advice import AdviceRequest

_TITLES = {
    "auc": "AUC",
    "calibration_slope": "calibration slope",
    "observed_over_expected": "observed over expected cases",
}
_SHARES = ("sensitivity", "specificity")
_MOST_CLASS_COLUMNS = 4


def sentences(advice: Advice) -> list[str]:
    if not (validation := advice.validation):
        return []
    currency = advice.request.currency
    which = "the classifier" if advice.design else "that design’s classifier"
    verb = "The rest of the budget validates" if advice.request.total_budget else "Validate"
    size = (
        f"{verb} {which} on {validation.samples:,} new samples: "
        f"{classes_text(validation.classes)}. "
        f"That gives {achievements(validation, advice.request)}. "
        f"{capital(recruiting(validation, advice.request))}. "
        f"Validation costs {money(validation.cost, currency)}, which makes "
        f"{money(validation.total_cost, currency)} in all."
    )
    return list(filter(None, [size, *_shortfalls(advice), _split(advice)]))


def achievements(validation: Validation, request: AdviceRequest) -> str:
    """Such as "80% power to show a sensitivity above 90%, and 95% intervals about … wide for …"."""
    sized = [each for each in validation.criteria if each.width is not None]
    powers = [
        f"{_power(each)} power (one-sided {percent(request.alpha)}) to show "
        f"{_floor(each, validation)}{_premise(each)}"
        for each in sized
        if each.by == "power"
    ]
    by_width: dict[str, list[str]] = {}
    for each in (each for each in sized if each.by == "width"):
        title = _title(each, validation) + _premise(each)
        by_width.setdefault(_width(each, each.width), []).append(title)
    widths = [f"{width} for {listed(titles)}" for width, titles in by_width.items()]
    intervals = [
        f"95% confidence intervals with an expected width of {_with_commas(widths)}"
    ] * bool(widths)
    return _with_commas([*powers, *intervals])


def _power(criterion: Criterion) -> str:
    """No study is certain to succeed."""
    power = criterion.power or 0
    return "over 99%" if power > 0.99 else f"{power:.0%}"


def _premise(criterion: Criterion) -> str:
    """A power or a width that rests on an assumed value cannot be checked without it."""
    value = _level(criterion, criterion.expected)
    return f" (if truly {value})" * (criterion.basis == "assumed")


def _with_commas(phrases: list[str]) -> str:
    """List phrases that may hold an "and" themselves."""
    return ", and ".join(filter(None, [", ".join(phrases[:-1]), *phrases[-1:]]))


def recruiting(validation: Validation, request: AdviceRequest) -> str:
    people = f"{validation.people_to_enrol:,} people"
    people += ", each of whom gives a sample of each class" * validation.is_paired
    words = f"to allow for {percent(validation.dropout)} dropout, " * bool(validation.dropout)
    if (screened := validation.people_to_screen_with_dropout) and request.prevalence:
        prevalence = f"at a prevalence of {percent(request.prevalence)}"
        if validation.is_cohort:
            return f"{words}enrol {people} as they come, {prevalence}"
        fewer = f" ({validation.people_to_screen:,} without dropout)" * bool(validation.dropout)
        return f"{words}enrol {people}, which {prevalence} means screening {screened:,}{fewer}"
    return f"{words}enrol {people}"


def _shortfalls(advice: Advice) -> list[str]:
    """What was asked of the validation study and is not had."""
    if not (validation := advice.validation):
        return []
    found = [_out_of_reach(each, validation, advice.request) for each in validation.criteria]
    has_floor = any(each.floor for each in validation.criteria)
    if not has_floor and advice.request.power != AdviceRequest().power:
        found.append("The power that you asked for is not used, since no floor was given to beat.")
    if validation.samples < validation.samples_needed:
        found.append(
            "The budget leaves the validation study smaller than its criteria ask, which is "
            f"{validation.samples_needed:,} samples."
        )
    return found


def _out_of_reach(criterion: Criterion, validation: Validation, request: AdviceRequest) -> str:
    if criterion.needs is None and criterion.is_met is False:
        return f"A million samples are too few for the {_title(criterion, validation)}."
    if not criterion.floor or criterion.by == "power":
        return ""
    chance = criterion.chance_above_floor or 0
    why = f", since the chance that this is true is only {chance:.0%}" * (chance <= request.power)
    if criterion.basis == "assumed":
        why = _premise(criterion)
    return (
        f"No validation study has {percent(request.power)} power to show "
        f"{_floor(criterion, validation)}{why}. It is sized by that interval’s width instead."
    )


def _split(advice: Advice) -> str:
    if not (split := advice.split) or advice.request.total_budget:
        return ""
    currency = advice.request.currency
    return (
        f"If the {money(split.budget, currency)} must pay for validation too, it is best split "
        f"into about {split.training.samples:,} samples for training "
        f"({money(split.training.cost, currency)}) and {split.validation_samples:,} for validation."
    )


def studies_table(advice: Advice) -> Table | None:
    design, validation, currency = advice.design, advice.validation, advice.request.currency
    if not (design and validation):
        return None
    names = list(reversed(design.classes)) if len(design.classes) == 2 else list(design.classes)
    columns = {
        label(name, 16): (design.classes[name], validation.classes[name])
        for name in names[: len(names) * (len(names) <= _MOST_CLASS_COLUMNS)]
    }
    header = ["Study", *columns, "Usable samples", "People to enrol"]
    counts = [
        *columns.values(),
        (design.samples, validation.samples),
        (design.donors or design.samples, validation.people_to_enrol),
    ]
    cells = [[f"{count:,}" for count in (*pair, sum(pair))] for pair in counts]
    if screened := validation.people_to_screen_with_dropout:
        header, cells = [*header, "People to screen"], [*cells, [MISSING, f"{screened:,}", ""]]
    if design.sequenced_reads:
        reads = short_number(design.sequenced_reads)
        header, cells = [*header, "Reads to order"], [*cells, [reads, reads, ""]]
    costs = [
        money(cost, currency) for cost in (design.cost, validation.cost, validation.total_cost)
    ]
    allowance = f"Only validation allows for dropout, of {percent(validation.dropout)}."
    return Table(
        name="studies",
        caption=f"The two studies. {allowance * bool(validation.dropout)}".strip(),
        header=[*header, "Cost"],
        rows=list(map(list, zip(["Training", "Validation", "Both"], *cells, costs, strict=True))),
        strong_row=2,
    )


def criteria_table(advice: Advice) -> Table | None:
    if not (validation := advice.validation):
        return None
    rows = [
        [
            capital(_title(each, validation)),
            _aim(each, advice.request),
            _value(each, each.expected) + _MARKS[each.basis],
            _needs(each, validation),
            _given(each),
        ]
        for each in validation.criteria
    ]
    bases = {each.basis for each in validation.criteria}
    caption = [
        "What sizes the validation study. Widths are those of 95% intervals, from end to end.",
        "* Assumed." * ("assumed" in bases),
        "† Not simulated, but derived from the other measures." * ("derived" in bases),
    ]
    return Table(
        name="validation",
        caption=" ".join(filter(None, caption)),
        header=["Measure", "Aim", "Expected", "That takes", "This study gives"],
        rows=rows,
        text_columns=2,
    )


_MARKS = {"forecast": "", "assumed": "*", "derived": "†"}


def _title(criterion: Criterion, validation: Validation) -> str:
    if len(validation.classes) > 2:
        return "each class’s sensitivity" if criterion.measure in _SHARES else "macro AUC"
    return _TITLES.get(criterion.measure, criterion.measure)


def _value(criterion: Criterion, value: float) -> str:
    return f"{value:.1%}" if criterion.measure in _SHARES else f"{value:.3f}"


def _level(criterion: Criterion, value: float | None) -> str:
    return percent(value or 0) if criterion.measure in _SHARES else f"{value:g}"


def _floor(criterion: Criterion, validation: Validation) -> str:
    return f"that {_title(criterion, validation)} is above {_level(criterion, criterion.floor)}"


def _width(criterion: Criterion, width: float | None) -> str:
    scale, unit = (100, " points") if criterion.measure in _SHARES else (1, "")
    return f"{float(f'{scale * (width or 0):.2g}'):g}{unit}"


def _aim(criterion: Criterion, request: AdviceRequest) -> str:
    if criterion.by == "power":
        return f"above {_level(criterion, criterion.floor)}, power {percent(request.power)}"
    return f"width {_width(criterion, criterion.wanted_width)}"


def _needs(criterion: Criterion, validation: Validation) -> str:
    if criterion.needs is None:
        return "over a million"
    counted = {"sensitivity": "cases", "specificity": "controls"}.get(criterion.measure, "samples")
    is_each = len(validation.classes) > 2 and criterion.measure in _SHARES
    return f"{criterion.needs:,} {'a class' if is_each else counted}"


def _given(criterion: Criterion) -> str:
    if criterion.width is None:
        return "not sized for it"
    if criterion.by == "power":
        return f"power {_power(criterion)}"
    return f"width {_width(criterion, criterion.width)}"
