"""The real samples that a forecast starts from."""

from dataclasses import dataclass

from seqplan_service.tables.parts import model_of
from seqplan_workers.dataset import DatasetFacts
from seqplan_workers.models.resample.cohort import Cohort, CohortModel
from seqplan_workers.study import Study

SHORT_TABLE = 500  # genes; no whole library has so few, not even of microRNAs


@dataclass(frozen=True)
class PilotSamples:
    model: CohortModel
    facts: DatasetFacts
    cohort: Cohort

    @property
    def samples(self) -> int:
        return len(self.cohort.rows)

    @property
    def depth(self) -> float:
        """Mean reads in the table."""
        return float(self.cohort.library_sizes.mean())

    @property
    def is_short(self) -> bool:
        return self.facts.genes <= SHORT_TABLE


def pilots_of(study: Study) -> list[PilotSamples]:
    """One for each fit that the study makes."""
    models = map(model_of, study.scenarios if study.datasets else [])
    by_fit = {
        model.preparation(): model
        for model in models
        if isinstance(model, CohortModel) and model.kind == "forecast"
    }
    return [
        PilotSamples(model, facts := study.datasets[model.dataset], model.cohort(facts))
        for model in by_fit.values()
    ]
