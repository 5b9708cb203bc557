"""What stands against planning from a pilot, and what only the lab can say about it."""

from seqplan_service.advice.pilots import PilotSamples, pilots_of
from seqplan_service.advice.types import Verdict
from seqplan_service.cautions import Caution
from seqplan_service.datasets.fixing_columns import fixing_columns
from seqplan_service.tables.chance import ChanceTest, chance_test
from seqplan_service.tables.source import JobResults
from seqplan_workers.spec.advice import AdviceRequest
from seqplan_workers.study import Study

VERDICTS: dict[str, Verdict] = {
    "batch_is_class": "confounded",
    "column_fixes_class": "confounded",
    "short_table": "chosen_genes",
    "genes_chosen_on_labels": "chosen_genes",
    "pilot_too_small": "no_signal",
    "no_signal": "no_signal",
}


def open_questions(study: Study, request: AdviceRequest) -> list[Caution]:
    """What to ask before simulating."""
    return [question for pilot in pilots_of(study) for question in _questions(pilot, request)]


def objection_to(results: JobResults, request: AdviceRequest) -> Caution | None:
    """Say why no design should be taken from this job's pilots, if there is a reason."""
    for pilot in pilots_of(results.study):
        if not pilot.cohort.separable:
            return Caution(code="batch_is_class")
        if request.genes_chosen == "on-labels":
            return Caution(code="genes_chosen_on_labels")
        if questions := _questions(pilot, request):
            return questions[0]
        test = chance_test(results.prepared(pilot.model.preparation()))
        if test and not test.found:
            return _lack_of_signal(pilot, test)
        # A short table is quick to simulate, and without a signal its origin does not matter.
        if pilot.is_short and request.genes_chosen is None:
            values = {"genes": pilot.facts.genes}
            return Caution(
                code="short_table", values=values, option="genes_chosen", value="beforehand"
            )
    return None


def _questions(pilot: PilotSamples, request: AdviceRequest) -> list[Caution]:
    if not pilot.cohort.separable:  # no answer would help
        return []
    answered = (*request.biology, pilot.model.group, pilot.model.batch)
    settled = {name.strip().casefold() for name in answered if name}
    return [
        Caution(code="column_fixes_class", values={"column": name}, option="biology", value=name)
        for name in fixing_columns(pilot.facts, pilot.cohort)
        if name.casefold() not in settled
    ]


def _lack_of_signal(pilot: PilotSamples, test: ChanceTest) -> Caution:
    samples = {"samples": pilot.samples}
    if test.is_too_small:
        return Caution(code="pilot_too_small", values=samples)
    return Caution(code="no_signal", values=samples | {"p": test.p})
