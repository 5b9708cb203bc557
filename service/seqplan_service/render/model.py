"""A model in plain sentences."""

from seqplan_service.cautions import Caution
from seqplan_service.classifying.types import ModelSummary
from seqplan_service.findings.types import Answer, Findings, stated
from seqplan_service.words import counted, label, listed, metric_title, quoted, score
from seqplan_workers.trained.model_file import ModelFacts, Range

_MOST_GENES_NAMED = 5


def worded_summary(summary: ModelSummary, job: Findings) -> ModelSummary:
    """Whatever casts doubt on the job, whose findings have their words, does so on its model."""
    model, cautions = summary.model, list(map(_worded, summary.cautions))
    batches = [job.batches.check.message] if job.batches and not job.batches.is_harmless else []
    leading = listed(map(label, summary.leading_genes[:_MOST_GENES_NAMED]))
    statements = [
        *stated("headline", f"{introduction(model, summary.genes)} {expectation(model)}"),
        *stated("caution", *batches, *job.cautions, *cautions),
        *stated(
            "finding",
            _choice(summary),
            decision(model),
            _at_threshold(model),
            f"The genes with the most influence are {leading}.",
            "These figures are for samples collected and processed like the training ones. Before "
            "the model is relied on, validate it on samples from elsewhere.",
        ),
    ]
    answer = Answer(statements=statements)
    return summary.model_copy(update={"cautions": cautions, "answer": answer})


def introduction(model: ModelFacts, genes: int) -> str:
    return (
        f"The model uses {counted(genes, 'gene')}, and was fitted as “{model.origin.title}” to "
        f"{class_sizes(dict(zip(model.classes, model.training_samples, strict=True)))}."
    )


def expectation(model: ModelFacts) -> str:
    estimate, threshold = model.estimate, model.threshold
    where = " at a threshold of 0.5" * bool(threshold and threshold.wanted)
    title = metric_title(estimate.metric, len(model.classes))
    return (
        f"On new samples like those, its expected {title}{where} is "
        f"{with_interval(estimate, estimate.metric)}."
    )


def decision(model: ModelFacts) -> str:
    """How a sample's class follows from its probabilities."""
    shares = listed(f"{prior:.0%}" for prior in model.priors)
    are_equal = len(set(model.priors)) == 1
    priors = "equally common" if are_equal else f"as common as in training ({shares})"
    rule = "A sample is given its most probable class"
    if threshold := model.threshold:
        rule = (
            f"A sample is called {quoted(model.classes[1])} when its probability is above "
            f"{threshold.value:.3g}"
        )
        if aims := [f"a {name} of {share:.4g}%" for name, share in _percents(threshold.wanted)]:
            rule += f", which was placed for {listed(aims)}"
    return f"{rule}. The probabilities take the classes to be {priors}."


def with_interval(value: Range, metric: str) -> str:
    span = f" (95% interval {score(value.low, metric)} to {score(value.high, metric)})"
    return score(value.value, metric) + span * (value.low is not None)


def class_sizes(sizes: dict[str, int]) -> str:
    """Such as: 47 samples (16 “PTB” and 31 “LTBI”)."""
    return f"{counted(sum(sizes.values()), 'sample')} ({tally(sizes)})"


def tally(sizes: dict[str, int]) -> str:
    names = reversed(sizes) if len(sizes) == 2 else sizes  # the positive class first
    return listed((f"{sizes[name]:,} {quoted(name)}" for name in names), 20)


def _percents(shares: dict) -> list[tuple[str, float]]:
    return [(name, 100 * share) for name, share in shares.items()]


def _choice(summary: ModelSummary) -> str:
    estimate, sentences = summary.model.estimate, []
    if estimate.best_of > 1:
        allows = "does not allow" if estimate.uncorrected is None else "allows"
        choice = f"the choice among {estimate.best_of:,} pipelines"
        sentences.append(f"The expected value {allows} for {choice}.")
    if summary.passed_over:
        why = "that cannot be written as weights, and leads by no more than chance could explain"
        sentences.append(
            f"The job’s report names “{summary.passed_over}” as the best. This model is of another "
            f"pipeline, since {'you asked for it' if summary.was_asked_for else why}."
        )
    return " ".join(sentences)


def _at_threshold(model: ModelFacts) -> str:
    if not (model.threshold and model.threshold.sensitivity and model.threshold.specificity):
        return ""
    choice = " These two do not allow for the choice of pipeline." * (model.estimate.best_of > 1)
    return (
        "At that threshold, the training samples had a sensitivity of "
        f"{with_interval(model.threshold.sensitivity, 'sensitivity')} and a specificity of "
        f"{with_interval(model.threshold.specificity, 'specificity')} when they were held out."
        f"{choice}"
    )


def _worded(caution: Caution) -> Caution:
    values = caution.values
    match caution.code:
        case "needs_job":
            message = (
                "This pipeline cannot be written as weights. Its model file predicts from this "
                "job, so keep the job and its dataset."
            )
        case "target_missed":
            message = (
                f"The {values['metric']} of {100 * values['wanted']:.4g}% is not reached: the "
                f"held-out samples give {values['reached']:.1%}."
            )
        case "few_for_threshold":
            message = (
                f"With {counted(values['samples'], 'sample')} of {quoted(values['class'])}, a "
                f"{values['metric']} of {100 * values['wanted']:.4g}% cannot be placed with any "
                f"confidence. That takes at least {values['needed']:,}."
            )
    return caution.model_copy(update={"message": message})
