"""What each real sample was taken for, in the splits that held it out."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from seqplan_service.tables.rows import class_names, table, table_of_records
from seqplan_service.tables.source import JobResults
from seqplan_service.tables.statistics import ratio
from seqplan_workers.arrays import Array, Floats, Indices, Labels, as_labels
from seqplan_workers.dataset import DatasetFacts
from seqplan_workers.metrics import metric_of
from seqplan_workers.outcomes import all_probabilities
from seqplan_workers.study import Study

_COLUMNS = ["sample", "label", "called", "times_tested", "times_wrong", "share_wrong"]


@dataclass(frozen=True)
class HeldOut:
    """One scenario's predictions. What is derived from them is pipeline × sample."""

    facts: DatasetFacts
    answers: Array  # replicate × pipeline × sample × class; NaN where it was not held out
    are_probabilities: bool  # or else 1 for the class that was called, since no metric needed more

    @property
    def labels(self) -> Labels:
        return as_labels(self.facts.labels)

    @cached_property
    def times_called(self) -> Array:
        """With a last dimension of classes."""
        called = np.where(np.isnan(self.answers[..., 0]), -1, self.answers.argmax(axis=-1))
        classes = range(len(self.facts.classes))
        return np.stack([np.count_nonzero(called == label, axis=0) for label in classes], axis=-1)

    @property
    def times_tested(self) -> Array:
        return self.times_called.sum(axis=-1)

    @property
    def times_wrong(self) -> Array:
        return self.times_tested - self.of_labels(self.times_called)

    @property
    def probabilities(self) -> Floats:
        """The means, with a last dimension of classes."""
        if not self.are_probabilities:
            return np.full(self.answers.shape[1:], np.nan)
        sums = np.nan_to_num(self.answers).sum(axis=0, dtype=np.float64)
        return ratio(sums, self.times_tested[..., None])

    def of_labels(self, by_class: Array) -> Array:
        """Take each sample's value for the class that its label says."""
        return by_class[:, np.arange(len(self.facts.labels)), self.labels]

    def pooled(self, pipeline: int) -> tuple[Indices, Floats]:
        """Return the sample and the answers of each of a pipeline's predictions."""
        replicates, samples = np.nonzero(~np.isnan(self.answers[:, pipeline, :, 0]))
        return samples, self.answers[replicates, pipeline, samples].astype(np.float64)


def held_out(results: JobResults, scenario: int) -> HeldOut | None:
    """Return None where the job kept no predictions, or the reader may not see them."""
    study = results.study
    is_kept = study.predicted_replicates and study.scenarios[scenario].shape.tests_real_samples
    if not (is_kept and results.with_data):
        return None
    facts = study.datasets[study.scenarios[scenario].settings["dataset"]]
    answers = all_probabilities(results.predictions(scenario), study.classes)
    return HeldOut(
        facts,
        answers[..., : len(facts.samples), : len(facts.classes)],
        any(metric_of(metric).needs_probabilities for metric in study.metrics),
    )


def prediction_frames(results: JobResults) -> Iterator[pd.DataFrame]:
    """Yield the table scenario by scenario."""
    study = results.study
    for scenario in range(len(study.scenarios)):
        if (held := held_out(results, scenario)) is None:
            continue
        tested, wrong = held.times_tested, held.times_wrong
        pipelines, samples = cells = np.nonzero(tested)
        names = np.array(held.facts.classes, dtype=object)
        values = [
            np.array(held.facts.samples, dtype=object)[samples],
            names[held.labels[samples]],
            names[held.times_called[cells].argmax(axis=-1)],
            tested[cells],
            wrong[cells],
            wrong[cells] / tested[cells],
        ]
        columns = dict(zip(_COLUMNS, values, strict=True))
        means = dict(zip(names, held.probabilities[cells].T, strict=True))
        for column, name in _probability_columns(study, held.facts.classes[1]).items():
            columns[column] = means.get(name, np.full(len(samples), np.nan))
        yield table(study, np.full(len(samples), scenario), pipelines, columns)


def _probability_columns(study: Study, positive: str = "") -> dict[str, str]:
    """Each with its class. Of two classes, the positive one says it all."""
    if study.classes == 2:
        return {"probability": positive}
    return {f"probability_{name}": name for name in class_names(study)}


def prediction_table(results: JobResults) -> pd.DataFrame:
    empty = table_of_records(results.study, [], [*_COLUMNS, *_probability_columns(results.study)])
    return pd.concat(list(prediction_frames(results)) or [empty], ignore_index=True)
