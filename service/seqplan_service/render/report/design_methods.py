"""How a plan's two studies were sized, as a reviewer needs it told."""

from seqplan_service.advice.choosing import NEARLY_THE_BEST
from seqplan_service.advice.pilots import pilots_of
from seqplan_service.advice.types import Advice, Design, Validation
from seqplan_service.render import validation as validation_words
from seqplan_service.render.designs import (
    aim_text,
    chance_text,
    classes_text,
    percent,
    prices_text,
)
from seqplan_service.words import capital, gap_with_unit, money, short_number
from seqplan_workers.study import Study

_ON_TRAINING = [
    "Dobbin KK, Simon RM (2007). Sample size planning for developing classifiers using "
    "high-dimensional DNA microarray data. Biostatistics 8:101-117.",
    "Dobbin KK, Zhao Y, Simon RM (2008). How large a training set is needed to develop a "
    "classifier for microarray data? Clinical Cancer Research 14:108.",
    "Figueroa RL, Zeng-Treitler Q, Kandula S, Ngo LH (2012). Predicting sample size required for "
    "classification performance. BMC Medical Informatics and Decision Making 12:8.",
]
_ON_VALIDATION = [
    "O’Hagan A, Stevens JW, Campbell MJ (2005). Assurance in clinical trial design. "
    "Pharmaceutical Statistics 4:187-201.",
    "Riley RD, Snell KIE, Archer L, Ensor J, Debray TPA, van Calster B, van Smeden M, Collins GS "
    "(2024). Evaluation of clinical prediction models (part 3): calculating the sample size "
    "required for an external validation study. BMJ 384:e074821.",
]


def paragraphs(study: Study, advice: Advice) -> dict[str, str]:
    """Each under the words that open it."""
    found = {"Aim": _aim(advice)}
    if advice.design and advice.design.classes:
        paired = any(pilot.cohort.paired for pilot in pilots_of(study))
        found["Training study"] = _training(advice, advice.design, paired)
    if advice.validation:
        found["Validation study"] = _validation(advice, advice.validation)
    return found


def citations(advice: Advice) -> list[str]:
    return _ON_TRAINING + _ON_VALIDATION * bool(advice.validation)


def _aim(advice: Advice) -> str:
    request, currency = advice.request, advice.request.currency
    title = advice.measure.title
    sure = f"with a probability of {percent(request.probability)}"
    if request.has_target:
        aim = f"The classifier was to reach {aim_text(advice)} on new samples, {sure}."
    elif request.budget or request.total_budget:
        aim = f"The aim was the best {title} that the budget allows."
    else:
        aim = (
            f"No target was set. The aim was the cheapest design whose {title}, {sure}, "
            f"is within {gap_with_unit(NEARLY_THE_BEST, request.metric)} of the best simulated."
        )
    sentences = [
        aim,
        request.budget and f"Training could cost at most {money(request.budget, currency)}.",
        request.total_budget
        and f"A budget of {money(request.total_budget, currency)} was split between training and "
        f"validation so as to give the best expected confidence bound on the {title}.",
        request.max_genes and f"The classifier could use at most {request.max_genes:,} genes.",
        "Power for single genes does not say how well a classifier will do, so the training study "
        "was sized for the classifier’s own performance (Dobbin and Simon 2007; Dobbin et al. "
        "2008), along its learning curve (Figueroa et al. 2012), which was simulated.",
    ]
    return " ".join(each for each in sentences if isinstance(each, str))


def _training(advice: Advice, design: Design, paired: bool) -> str:
    request = advice.request
    depth = design.reads and f", each with {short_number(design.reads)} reads assigned to genes"
    donors = "Each sample comes from a different donor."
    if design.donors not in (None, design.samples):
        gives = "every class, so the study is paired" if paired else "several samples of one class"
        donors = f"They come from {design.donors:,} donors, each of whom gives {gives}."
    target = "both targets at once" if request.clinical_targets else "the target"
    where = "among" if design.on_grid else "by interpolating between"
    sentences = [
        f"The design has {design.samples:,} usable samples ({classes_text(design.classes)})"
        f"{depth or ''}, analysed with “{design.pipeline_title}”. {donors}",
        prices_text(advice, "Prices were"),
        f"The design was chosen {where} the simulated ones.",
        f"Its figures come from {design.replicates:,} further simulated studies, which took no "
        "part in the grid. The sampling noise of their test samples was removed.",
        "Each study set its threshold on its own training samples, from scores held out in five "
        "folds, so that both targets were cleared by equally many standard errors."
        * bool(request.clinical_targets),
        f"The chance of meeting {target} was {chance_text(design)}." * request.has_target,
    ]
    return " ".join(filter(None, sentences))


def _validation(advice: Advice, validation: Validation) -> str:
    request = advice.request
    shares = "Sensitivity and specificity were" if validation.cases else "Sensitivity was"
    tests = f", and floors by one-sided tests at the {percent(request.alpha)} level"
    calibration = (
        " Calibration was sized by its slope and by the ratio of observed to expected cases, for "
        "log odds that are normal in each class."
    )
    return (
        f"The fixed classifier is to be tested on {validation.samples:,} samples from new people "
        f"({classes_text(validation.classes)}), sequenced as deeply. {shares} sized by exact "
        "binomial calculation and the AUC as by Riley et al. (2024), with 95% intervals"
        f"{tests * any(each.by == 'power' for each in validation.criteria)}."
        f"{calibration * validation.is_cohort} Except where a value was assumed, widths and powers "
        "were averaged over the values that the forecast leaves open (O’Hagan et al. 2005). The "
        f"study gives {validation_words.achievements(validation, request)}. "
        f"{capital(validation_words.recruiting(validation, request))}. This takes the new people "
        "to be like those in training: at another site, expect the classifier to do less well."
    )
