"""The PDF report of a validation: a fixed model, scored on samples of known class."""

import numpy as np

from seqplan_service.classifying.types import PredictionFindings, ValidationResult
from seqplan_service.render.figures import validation as figures
from seqplan_service.render.figures.drawing import draw
from seqplan_service.render.model import with_interval
from seqplan_service.render.report import blocks, typeset_report
from seqplan_service.render.report.blocks import Block
from seqplan_service.words import MISSING, counted, label, short_number
from seqplan_workers.engine.pipeline import PARTS
from seqplan_workers.trained.model_file import Range

_MOST_LISTED = 25
_MOST_CLASSES_BY_NAME = 6  # as the headings of a table's columns
_TITLES = {
    "auc": "AUC",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "PPV",
    "npv": "NPV",
    "balanced_error": "Balanced error",
    "accuracy": "Accuracy",
    "calibration_slope": "Calibration slope",
    "observed_over_expected": "Observed / expected",
}
_DECIMALS = {"auc": 3, "calibration_slope": 2, "observed_over_expected": 2}  # the rest are shares
_TERMS = [
    ("AUC", "How often a sample of a class gets a higher probability of it than another sample."),
    ("Sensitivity", "The share of a class that is found."),
    ("Specificity", "The share of the other samples that is cleared."),
    ("PPV and NPV", "How often a call for a class, or against it, is right."),
    ("Balanced error", "The share that is called wrongly, with every class counting equally."),
]
_LIMITS = [
    "The model file names no sample, so it cannot be checked that none of these samples, or of "
    "their donors, took part in training. If any did, the figures are too good.",
    "PPV, NPV and accuracy hold only where the classes are as common as they are here.",
    "The intervals allow for the number of samples, but not for another site, protocol or time.",
    "If the threshold or the pipeline is changed in view of these results, they no longer validate "
    "the model, and new samples are needed.",
]


def render(findings: PredictionFindings) -> bytes:
    return typeset_report(content(findings))


def content(findings: PredictionFindings) -> dict:
    """All that the report says, as plain data. The findings must have their words."""
    model, validation, answer = findings.model, findings.validation, findings.answer
    assert validation
    assert answer
    known = sum(validation.classes.values())
    drawn = [blocks.drawing(draw(each.build()), each.caption) for each in figures.figures(findings)]
    return {
        "kind": "Validation of a model",
        "title": label(model.name, 200),
        "subtitle": f"{counted(known, 'sample')} of known class · {label(model.origin.title)}",
        "footer": f"seqplan · validation of {label(model.name, 50)}",
        "partial": None,
        "headline": answer.headline,
        "cautions": answer.cautions,
        "first_page": [blocks.bullets(answer.findings), _scores(validation)],
        "terms": _TERMS,
        "body": [
            blocks.heading("Calls and probabilities"),
            _confusion(validation),
            *drawn,
            *_to_check(findings),
            blocks.heading("Limits"),
            blocks.bullets(_LIMITS),
            blocks.heading("Methods"),
            blocks.paragraph(" ".join([_methods(findings), *findings.notes])),
        ],
    }


def _number(value: float | None, metric: str) -> str:
    if value is None:
        return MISSING
    return (f"{value:.{_DECIMALS[metric]}f}" if metric in _DECIMALS else f"{value:.1%}").replace(
        "-", "−"
    )


def _span(value: Range, metric: str) -> str:
    ends = f"{_number(value.low, metric)} to {_number(value.high, metric)}"
    return MISSING if value.low is None else ends


def _scores(validation: ValidationResult) -> Block:
    if by_class := validation.by_class:
        names = ["auc", "sensitivity", "specificity", "ppv"]
        rows = [
            [
                f"{label(kind, 30)} ({validation.classes[kind]:,})",
                *(f"{_number(own[n].value, n)}\n{_span(own[n], n)}" for n in names),
            ]
            for kind, own in by_class.items()
        ]
        caption = "Each class against all the others, with 95% intervals."
        return blocks.table(caption, ["Class (samples)", *(_TITLES[n] for n in names)], rows)
    rows = [
        [_TITLES[name], _number(value.value, name), _span(value, name)]
        for name, value in validation.metrics.items()
    ]
    caption = (
        f"The model’s scores, with “{label(list(validation.classes)[1])}” as the positive class. "
        "Both measures of calibration are ideally 1; a slope below 1 means probabilities that are "
        "too sure."
    )
    if any(value.value is None for value in validation.metrics.values()):
        caption += " A dash is what these samples cannot tell, such as a slope with no overlap."
    return blocks.table(caption, ["Metric", "Value", "95% interval"], rows)


def _confusion(validation: ValidationResult) -> Block:
    names = [label(name, 20) for name in validation.classes]
    header = names
    if len(names) > _MOST_CLASSES_BY_NAME:
        header = [str(number) for number in range(1, len(names) + 1)]
        names = [
            f"{number}\N{NO-BREAK SPACE}{name}" for number, name in zip(header, names, strict=True)
        ]
    rows = [[name, *map(str, row)] for name, row in zip(names, validation.confusion, strict=True)]
    return blocks.table(
        "The samples by their true class, with a column for each class that the model called them.",
        ["True class", *header],
        rows,
        strong=[(place, place + 1) for place in range(len(names))],
    )


def _to_check(findings: PredictionFindings) -> list[Block]:
    classes = findings.model.classes
    known = [each for each in findings.samples if each.label in classes]
    odd = [each for each in known if each.flags or each.called != each.label]
    own = [each.probabilities[classes.index(each.label or "")] for each in odd]
    rows = [
        [
            label(odd[at].sample, 30),
            label(odd[at].label or "", 20),
            label(odd[at].called, 20),
            " and ".join(odd[at].flags),
            f"{own[at]:.1%}",
            short_number(odd[at].reads),
        ]
        for at in np.argsort(own, kind="stable")[:_MOST_LISTED]
    ]
    caption = "Samples that were called wrongly or flagged. All of them count in the scores."
    if len(odd) > len(rows):
        caption += f" These are the worst {len(rows)} of {len(odd):,}; predictions.csv has all."
    header = ["Sample", "True class", "Called", "Flag", "Probability of true class", "Reads"]
    table = blocks.table(caption, header, rows, text_columns=4)
    return [blocks.heading("Samples to check"), table] if rows else []


def _methods(findings: PredictionFindings) -> str:
    model, validation = findings.model, findings.validation
    assert validation
    threshold = model.threshold
    steps = [
        part.title
        for step, parts in PARTS.items()
        for name, part in parts.items()
        if isinstance(written := model.origin.settings.get(step), dict)
        and written.get("name") == name
    ]
    sentences = {
        f"The model was fitted with seqplan {label(model.origin.seqplan)} in job "
        f"{label(model.origin.job)}, and was applied unchanged to each sample by itself.": True,
        f"Its steps are: {'; '.join(steps)}.": steps,
        f"The true classes are those of the column “{label(validation.label)}”.": True,
        "Shares have exact intervals (Clopper and Pearson 1934), and the AUC has a score interval "
        "(Newcombe 2006). The balanced error’s is made from those of the classes.": True,
        "Before calibration was measured, the probabilities were moved by Bayes’ rule to the "
        "classes’ shares among these samples. The slope is that of a logistic regression on the "
        "log odds, with Wald’s interval.": threshold,
    }
    text = " ".join(sentence for sentence, applies in sentences.items() if applies)
    if threshold and threshold.sensitivity and threshold.specificity:
        text += (
            " Held out in training, the sensitivity was "
            f"{with_interval(threshold.sensitivity, 'sensitivity')} and the specificity "
            f"{with_interval(threshold.specificity, 'specificity')}."
        )
    return text
