"""The validation study of a design."""

from bisect import bisect_right
from functools import partial

import numpy as np

from seqplan_service.advice.menu import Menu
from seqplan_service.advice.recruitment import Recruitment
from seqplan_service.advice.splitting import FEWEST_VALIDATED
from seqplan_service.advice.types import Criterion, Design, Validation
from seqplan_service.advice.validation.measures import Auc, ObservedOverExpected, Share, Slope
from seqplan_service.advice.validation.outlook import Outlook, outlooks
from seqplan_service.advice.validation.requirements import MOST_SAMPLES, Requirement, sizes_for
from seqplan_workers.evaluation import ClassSizes, class_sizes
from seqplan_workers.spec.advice import AdviceRequest

_USUAL_CALIBRATION_WIDTH = 0.2
_CALIBRATION = ("calibration_slope", "observed_over_expected")


def validation_of(menu: Menu, design: Design) -> Validation | None:
    """As large as its criteria ask, or as a total budget allows."""
    if (outlook := outlooks(menu, design)) is None:
        return None
    request, classes, sequenced = menu.request, len(design.classes), design.sequenced_reads or 0
    is_cohort = bool(request.calibration_width or request.calibration_floor)
    asked, sizes = _sized(menu, outlook, classes, is_cohort)
    needed = sum(sizes)
    if request.total_budget:
        money = request.total_budget - design.cost
        # Part of a cohort would hold too few cases to show anything.
        if is_cohort and Recruitment(request, sizes, menu.is_paired).cost(sequenced) > money:
            asked, sizes = _sized(menu, outlook, classes, is_cohort := False)
        sizes = _bought(menu, sizes, sequenced, money)
    people = Recruitment(request, sizes, menu.is_paired)
    cost = round(people.cost(sequenced), 6)
    return Validation(
        samples=sum(sizes),
        classes=dict(zip(design.classes, sizes, strict=True)),
        cases=sizes[1] if classes == 2 else None,
        controls=sizes[0] if classes == 2 else None,
        samples_needed=needed,
        is_cohort=is_cohort,
        is_paired=menu.is_paired,
        dropout=request.dropout,
        samples_to_collect=sum(people.collected),
        people_to_enrol=people.enrolled,
        people_to_screen=people.screened(sizes),
        people_to_screen_with_dropout=people.screened(people.collected),
        cost=cost,
        bill=people.order(sequenced).bill(request),
        total_cost=round(cost + design.cost, 6),
        criteria=[
            _criterion(name, each, outlook.get(name), sizes if _binds(name, is_cohort) else None)
            for name, each in asked.items()
        ],
    )


def _sized(
    menu: Menu, outlook: dict[str, Outlook], classes: int, is_cohort: bool
) -> tuple[dict[str, Requirement], ClassSizes]:
    """Calibration is judged on people as they come. Otherwise each class is sampled as needed."""
    equal, prevalence = [1 / classes] * classes, menu.request.prevalence
    natural = [1 - prevalence, prevalence] if prevalence and not menu.is_paired else equal
    asked = _requirements(menu.request, outlook, natural if is_cohort else equal, natural)
    binding = [each for name, each in asked.items() if _binds(name, is_cohort)]
    return asked, sizes_for(binding, natural if is_cohort or menu.is_paired else None)


def _binds(measure: str, is_cohort: bool) -> bool:
    return is_cohort or measure not in _CALIBRATION


def _requirements(
    request: AdviceRequest, outlook: dict[str, Outlook], mix: list[float], natural: list[float]
) -> dict[str, Requirement]:
    ask = partial(Requirement, power=request.power, alpha=request.alpha)
    width, found, auc = request.validation_width, outlook["sensitivity"], outlook["auc"]
    ranking = ask(Auc(auc.values), mix, width, request.auc_floor)
    if len(mix) > 2:  # a class's specificity rests on all the others, and so is known better
        every_class = ask(Share(found.values, 0), [1] * len(mix), width, request.sensitivity_floor)
        return {"sensitivity": every_class, "auc": ranking}
    cleared, wide = outlook["specificity"], request.calibration_width or _USUAL_CALIBRATION_WIDTH
    slope = Slope.of_normal_scores(auc.values, natural[1])
    return {
        "sensitivity": ask(Share(found.values, 1), [0, 1], width, request.sensitivity_floor),
        "specificity": ask(Share(cleared.values, 0), [1, 0], width, request.specificity_floor),
        "auc": ranking,
        "calibration_slope": ask(slope, natural, wide, request.calibration_floor),
        "observed_over_expected": ask(ObservedOverExpected(natural[1]), natural, wide),
    }


def _bought(menu: Menu, wanted: ClassSizes, sequenced: float, money: float) -> ClassSizes:
    """The largest study that the money buys, with its classes in the wanted shares."""
    step = len(wanted) if menu.is_paired else 1

    def sizes(samples: int) -> ClassSizes:
        return tuple(max(size, FEWEST_VALIDATED) for size in class_sizes(samples, wanted))

    def cost(samples: int) -> float:
        return round(Recruitment(menu.request, sizes(samples), menu.is_paired).cost(sequenced), 6)

    totals = range(step, MOST_SAMPLES if cost(FEWEST_VALIDATED) else sum(wanted) + 1, step)
    return sizes(totals[max(bisect_right(totals, money, key=cost) - 1, 0)])


def _criterion(
    name: str, asked: Requirement, outlook: Outlook | None, sizes: ClassSizes | None
) -> Criterion:
    """`sizes` are None for a measure that the study is not sized for."""
    measure, floor = asked.measure, asked.floor
    return Criterion(
        measure=name,
        expected=outlook.mean if outlook else 1.0,
        basis=outlook.basis if outlook else "assumed",
        by="power" if asked.by_power else "width",
        wanted_width=asked.width,
        floor=floor,
        chance_above_floor=floor and np.mean(measure.values > floor),
        needs=asked.needs,
        is_met=sizes and asked.holds(sizes),
        width=sizes and measure.width(sizes),
        power=sizes and floor and measure.power(sizes, floor, asked.alpha),
    )
