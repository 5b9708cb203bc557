"""What each real sample was taken for, in the splits that held it out."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from seqplan_service.tables.rows import table, table_of_records
from seqplan_service.tables.source import JobResults
from seqplan_service.tables.statistics import ratio
from seqplan_workers.arrays import Array, Floats, Indices, Labels, as_labels
from seqplan_workers.dataset import DatasetFacts
from seqplan_workers.metrics import metric_of

_COLUMNS = ["sample", "label", "times_tested", "times_wrong", "share_wrong", "probability"]


@dataclass(frozen=True)
class HeldOut:
    """One scenario's predictions. What is derived from them is pipeline × sample."""

    facts: DatasetFacts
    answers: Array  # replicate × pipeline × sample; NaN where the sample was not held out
    are_probabilities: bool  # or else classes, since no metric needed more

    @property
    def labels(self) -> Labels:
        return as_labels(self.facts.labels)

    @property
    def times_tested(self) -> Array:
        return np.count_nonzero(~np.isnan(self.answers), axis=0)

    @property
    def times_wrong(self) -> Array:
        return np.where(self.labels, self.answers <= 0.5, self.answers > 0.5).sum(axis=0)

    @property
    def probability(self) -> Floats:
        """The mean probability of class 1."""
        if not self.are_probabilities:
            return np.full(self.answers.shape[1:], np.nan)
        return ratio(np.nan_to_num(self.answers).sum(axis=0, dtype=np.float64), self.times_tested)

    def pooled(self, pipeline: int) -> tuple[Indices, Floats]:
        """Return the sample and the answer of each of a pipeline's predictions."""
        replicates, samples = np.nonzero(~np.isnan(self.answers[:, pipeline]))
        return samples, self.answers[replicates, pipeline, samples].astype(np.float64)


def held_out(results: JobResults, scenario: int) -> HeldOut | None:
    """Return None where the job kept no predictions, or the reader may not see them."""
    study = results.study
    is_kept = study.predicted_replicates and study.scenarios[scenario].shape.tests_real_samples
    if not (is_kept and results.with_data):
        return None
    facts = study.datasets[study.scenarios[scenario].settings["dataset"]]
    return HeldOut(
        facts,
        results.predictions(scenario)[..., : len(facts.samples)],
        any(metric_of(metric).needs_probabilities for metric in study.metrics),
    )


def prediction_frames(results: JobResults) -> Iterator[pd.DataFrame]:
    """Yield the table scenario by scenario."""
    for scenario in range(len(results.study.scenarios)):
        if (held := held_out(results, scenario)) is None:
            continue
        tested, wrong = held.times_tested, held.times_wrong
        pipelines, samples = cells = np.nonzero(tested)
        values = [
            np.array(held.facts.samples, dtype=object)[samples],
            np.array(held.facts.classes, dtype=object)[held.labels[samples].astype(int)],
            tested[cells],
            wrong[cells],
            wrong[cells] / tested[cells],
            held.probability[cells],
        ]
        columns = dict(zip(_COLUMNS, values, strict=True))
        yield table(results.study, np.full(len(samples), scenario), pipelines, columns)


def prediction_table(results: JobResults) -> pd.DataFrame:
    frames = list(prediction_frames(results)) or [table_of_records(results.study, [], _COLUMNS)]
    return pd.concat(frames, ignore_index=True)
