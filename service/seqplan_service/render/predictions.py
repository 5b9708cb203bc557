"""What a model made of new samples, in plain sentences."""

from seqplan_service.cautions import Caution
from seqplan_service.classifying.types import PredictionFindings, ValidationResult
from seqplan_service.findings.types import Answer, stated
from seqplan_service.render.model import (
    class_sizes,
    decision,
    expectation,
    introduction,
    tally,
    with_interval,
)
from seqplan_service.words import counted, listed, p_text, quoted, share_text, short_number
from seqplan_workers.trained.model_file import ModelFacts

_MOST_NAMES = 6


def worded_predictions(findings: PredictionFindings) -> PredictionFindings:
    model, validation = findings.model, findings.validation
    cautions = [_worded(caution, len(findings.samples)) for caution in findings.cautions]
    headline, sentences = _calls(findings), []
    if validation:
        headline, sentences = _performance(model, validation), _beside(validation, headline)
    if not any(each.flags for each in findings.samples):
        sentences.append("No single sample is flagged as unlike the training samples.")
    sentences += [decision(model), f"{introduction(model, findings.genes)} {expectation(model)}"]
    # Scores on the training samples must not lead, or they would be quoted.
    objection = next((each for each in cautions if each.code == "training_samples"), None)
    statements = [
        *stated("headline", objection or headline),
        *stated("caution", *(each for each in cautions if each is not objection)),
        *stated("finding", objection and headline, *sentences),
    ]
    answer = Answer(statements=statements)
    return findings.model_copy(update={"cautions": cautions, "answer": answer})


def _calls(findings: PredictionFindings) -> str:
    first, *others = findings.samples
    if others:
        return f"Of {len(findings.samples):,} samples, the model calls {tally(findings.called)}."
    probability = first.probabilities[findings.model.classes.index(first.called)]
    shown = "over 99.9%" if probability > 0.999 else share_text(probability)
    call = f"Sample {quoted(first.sample)} is called {quoted(first.called)}"
    return f"{call}, with a probability of {shown}."


def _performance(model: ModelFacts, validation: ValidationResult) -> str:
    titles = {"auc": "an AUC", "sensitivity": "a sensitivity", "specificity": "a specificity"}
    if validation.by_class:
        titles = {"balanced_error": "a balanced error", "accuracy": "an accuracy"}
    scores = (
        f"{title} of {with_interval(validation.metrics[name], name)}"
        for name, title in titles.items()
        if validation.metrics[name].value is not None
    )
    return f"On {class_sizes(validation.classes)}, the model has {listed(scores)}."


def _beside(validation: ValidationResult, calls: str) -> list[str]:
    error = validation.metrics["balanced_error"]
    sentences = {
        f"Its balanced error here is {with_interval(error, 'balanced_error')}.": (
            error.value is not None and not validation.by_class
        ),
        calls: True,
        f"The scores leave out {counted(validation.left_out, 'sample')} of unknown class.": (
            validation.left_out
        ),
    }
    return [sentence for sentence, applies in sentences.items() if applies]


def _worded(caution: Caution, samples: int) -> Caution:
    values = caution.values
    names = values.get("samples", [])
    who = f"{len(names):,} of the {samples:,} samples" if samples > 1 else "The sample"
    which = f": {listed(map(quoted, names), _MOST_NAMES)}" * (samples > 1)
    has, is_, its = ("have", "are", "their") if names[1:] else ("has", "is", "its")
    match caution.code:
        case "cohort_unlike":
            message = (
                "These samples as a whole are unlike the training samples: they are shifted "
                f"together by {values['shift']:.1f} times the usual spread. Another site, protocol "
                "or tissue can do that, and can move every probability."
            )
        case "shallow_samples":
            message = (
                f"{who} {has} fewer than {short_number(values['limit'])} reads, far fewer than in "
                f"training{which}. Do not rely on {its} probabilities."
            )
        case "unlike_samples":
            message = (
                f"{who} {is_} unlike the training samples in expression, as another tissue or a "
                f"failed library would be{which}. Do not rely on {its} probabilities."
            )
        case "genes_missing":
            message = (
                f"The counts lack {values['genes']:,} of the genes that the model knows, and usual "
                f"values stood in for them. They hold {share_text(values['influence'])} of the "
                f"influence on its answers, and {share_text(values['reads'])} of a library."
            )
        case "model_may_be_chance":
            message = (
                "The model's training classes differed no more than chance could explain "
                f"({p_text(values['p'])}), so its calls may mean nothing."
            )
        case "not_validated":
            message = (
                "Nothing was validated, since no column of the sheet names the model's classes: "
                f"{listed(map(quoted, values['classes']), 20)}."
            )
        case "unknown_labels":
            found = (f"{quoted(name)} ({count:,})" for name, count in values["labels"].items())
            message = (
                f"Samples labelled {listed(found, _MOST_NAMES)} are not scored, since the model’s "
                f"classes are {listed(map(quoted, values['classes']), 20)}. If any is one of those "
                "by another name, correct the sheet."
            )
        case "training_samples":
            message = (
                "These are the samples that the model was trained on, so the scores flatter it and "
                "validate nothing. Use samples that it has not seen."
            )
        case "donors_repeat":
            message = (
                f"Column {quoted(values['column'])} seems to name donors with several samples "
                "each. The intervals count every sample as independent, so they may be too narrow."
            )
    return caution.model_copy(update={"message": message})
