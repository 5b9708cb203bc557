"""The sample size justification: about 150 words, in the voice of a proposal."""

from seqplan_service.advice.types import Advice, Design
from seqplan_service.findings.types import Findings
from seqplan_service.render import validation as validation_words
from seqplan_service.render.designs import (
    aim_text,
    chance_text,
    classes_text,
    level_text,
    percent,
)
from seqplan_service.tables.parts import model_of
from seqplan_service.words import listed, money, score, short_number
from seqplan_workers.study import Study


def justification(advice: Advice, study: Study, findings: Findings) -> str:
    if not ((design := advice.design) and design.classes):  # release 0.1.0 kept no classes
        return ""
    sentences = [
        _source(study, design, findings),
        _training(design, findings),
        _outlook(advice, design),
    ]
    currency = advice.request.currency
    placeholders = " (at placeholder prices)" * (not advice.request.has_prices)
    if validation := advice.validation:
        people = f"{validation.people_to_enrol:,} people"
        if screened := validation.people_to_screen_with_dropout:
            prevalence = f"{percent(advice.request.prevalence or 0)} prevalence"
            people += f" (screening {screened:,} at {prevalence})"
        kind = "new, paired" if validation.is_paired else "independent"
        gives = validation_words.achievements(validation, advice.request)
        allowing = f"Allowing for {percent(validation.dropout)} dropout, we"
        sentences += [
            f"We will validate the fixed classifier on {validation.samples:,} {kind} samples "
            f"({_classes(validation.classes, findings)}), giving {gives} "
            "(Riley et al., BMJ 2024;384:e074821).",
            f"{allowing if validation.dropout else 'We'} will enrol {people} for this.",
            f"Training will cost {money(design.cost, currency)} and validation "
            f"{money(validation.cost, currency)}{placeholders}.",
        ]
    else:
        sentences.append(f"This will cost {money(design.cost, currency)}{placeholders}.")
    return " ".join(sentences)


def _classes(sizes: dict[str, int], findings: Findings) -> str:
    """Simulated classes have only numbers for names."""
    if findings.samples or len(sizes) > 2:
        return classes_text(sizes)
    controls, cases = sizes.values()
    return f"{cases:,} cases and {controls:,} controls"


def _source(study: Study, design: Design, findings: Findings) -> str:
    if not (pilot := findings.samples):
        assumed = (model := model_of(study.scenarios[design.scenario])) and model.assumed()
        guesses = f", assuming {assumed}" if assumed else ""
        return f"Having no pilot, we sized the study by simulation with seqplan{guesses}."
    doubt = ", whose signal is borderline" * bool(findings.signal and findings.signal.is_borderline)
    return (
        "We sized the study by simulation with seqplan, from an RNA-seq pilot of "
        f"{sum(pilot.classes.values()):,} samples{doubt}, allowing for its uncertainty."
    )


def _training(design: Design, findings: Findings) -> str:
    donors = (
        f" from {design.donors:,} donors" if design.donors not in (None, design.samples) else ""
    )
    reads = (
        design.sequenced_reads
        and f", sequenced to {short_number(design.sequenced_reads)} reads each"
    )
    return (
        f"We will train a classifier ({design.pipeline_title}) on {design.samples:,} samples "
        f"({_classes(design.classes, findings)}){donors}{reads or ''}."
    )


def _outlook(advice: Advice, design: Design) -> str:
    request, metric = advice.request, advice.request.metric
    aim, chance = level_text(advice, design.assured), percent(request.probability)
    if request.has_target:
        aim, chance = aim_text(advice), chance_text(design)
    expected, low, high = (score(v, metric) for v in (design.expected, design.low, design.high))
    mean = f"The expected {advice.measure.title} is {expected} (80% range {low} to {high})."
    if request.clinical_targets:
        means = (f"{score(value, name)} {name}" for name, value in design.paired_metrics.items())
        mean = f"With the threshold set on training samples alone, we expect {listed(means)}."
    return (
        f"Going by {design.replicates:,} simulated studies, the probability of reaching {aim} is "
        f"{chance}. {mean}"
    )
