"""Whether a request suits a study. All of it is known before any replicate has run."""

from seqplan_service.advice.clinical import PAIR
from seqplan_service.advice.pilots import pilots_of
from seqplan_service.advice.target import guard_of, target_of
from seqplan_service.tables.parts import genes_used, kind_of
from seqplan_workers.errors import Problem, SpecError
from seqplan_workers.quantities import format_reads
from seqplan_workers.spec.advice import AdviceRequest
from seqplan_workers.study import Study


def check_request(study: Study, request: AdviceRequest) -> None:
    if any(kind_of(scenario) == "evaluation" for scenario in study.scenarios):
        message = (
            "this job evaluates a dataset, which cannot forecast another study. "
            "Plan from the dataset as a pilot instead"
        )
        raise SpecError(Problem("", message))
    guard_of(study, target_of(study, request.metric))
    for name in PAIR if request.clinical_targets else ():
        target_of(study, name)
    fewest = min(genes_used(each, study.scenarios[0]) for each in study.pipelines)
    if request.max_genes is not None and request.max_genes < fewest:
        message = (
            f"is below the smallest panel that this study tries, of {fewest:,} genes; "
            "raise it, or give a smaller panel, in analysis.features or as a list of genes"
        )
        raise SpecError(Problem("max_genes", message))
    if request.pilot_reads is not None:
        _check_pilot_reads(study, request.pilot_reads)


def _check_pilot_reads(study: Study, sequenced: float) -> None:
    if not (pilots := pilots_of(study)):
        raise SpecError(Problem("pilot_reads", "needs a pilot, and this study has none"))
    if (counted := max(pilot.depth for pilot in pilots)) > sequenced:
        message = (
            f"must be at least the {counted:,.0f} reads that a sample has in the pilot's table, "
            f"on average; got {format_reads(sequenced)}. Write millions as in 25M"
        )
        raise SpecError(Problem("pilot_reads", message))
