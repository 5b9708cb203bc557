"""What tables, figures, the report and advice read a job through."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, Protocol

from seqplan_workers.arrays import Array, Floats
from seqplan_workers.models.base import Prepared
from seqplan_workers.study import Study


class JobResults(Protocol):
    """A fixed view of what a job had committed at one moment; the job may still be running.

    Arrays are replicate × scenario × pipeline, with the codes of `Outcomes`. The first dimension
    reaches the highest replicate committed so far, and may be 0; gaps have the status PENDING.
    """

    job_id: str
    study: Study
    complete: bool  # the job succeeded: every scenario reached its target
    versions: Mapping[str, str]  # of seqplan, its science and its libraries, when the job ran
    advice: Mapping[str, Any] | None  # as stored; None while it is due
    advice_due: bool
    with_data: bool  # whether the reader may know of the samples and their sheet

    def values(self, metric: str) -> Floats: ...

    def status(self, metric: str) -> Array: ...

    def recovered(self) -> Array: ...

    def chosen(self) -> Array:
        """The chosen genes of a dataset, with a last dimension of `Study.tracked_features`."""

    def confusion(self) -> Array:
        """Test samples by true and called class: two last dimensions of `Study.confusion_size`."""

    def predictions(self, scenario: int) -> Array:
        """Replicate × pipeline × `Study.predicted_shape`, whoever the reader is.

        What shows anything of single samples goes through `tables.predictions.held_out`.
        """

    def notes(self) -> Mapping[tuple[int, int], Counter[str]]:
        """By scenario and pipeline, how many replicates carry each non-empty note."""

    def prepared(self, name: str) -> Prepared | None:
        """The output of a model's `prepare`, once it has run."""

    def dataset_description(self, dataset_id: str) -> Mapping[str, Any]:
        """What `inspect` said of a dataset, as kept with the job."""

    def gene_names(self, dataset_id: str) -> list[str]: ...
