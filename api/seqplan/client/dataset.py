"""An uploaded dataset."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from seqplan.client.connection import Connection, path_of
from seqplan.client.gene_lists import GenesLike, fixed_list
from seqplan.client.specs import as_input_error, as_json, load_spec
from seqplan.records import Description
from seqplan_workers.errors import SpecError


class Dataset:
    """Counts on the server. `description` is what was understood of them, as `inspect` prints."""

    def __init__(self, connection: Connection, record: Mapping[str, Any]) -> None:
        self._connection = connection
        self.record = dict(record)
        self.id: str = record["id"]
        self.name: str = record["name"]
        self.description = Description(record["description"])

    def __repr__(self) -> str:
        facts = self.description
        shape = f"{facts['genes']:,} genes × {facts['samples']:,} samples"
        return f"<Dataset {self.id} {self.name!r}: {shape}, classes {facts['classes']}>"

    def relabel(
        self, label: str, classes: Sequence[str] | None = None, positive: str | None = None
    ) -> "Dataset":
        """Return a new dataset with the same counts and these labels."""
        names = None if classes is None else list(map(str, classes))  # a frame's may be 0 and 1
        body = given(
            label=label, classes=names, positive=None if positive is None else str(positive)
        )
        path = path_of("datasets", self.id, "relabel")
        return Dataset(self._connection, self._connection.call("POST", path, False, json=body))

    def rename(self, name: str) -> None:
        path = path_of("datasets", self.id)
        self.record = dict(self._connection.call("PATCH", path, json={"name": name}))
        self.name = self.record["name"]

    def spec(
        self,
        purpose: Literal["evaluate", "fit", "plan"],
        *,
        group: str | None = None,
        batch: str | None = None,
        min_reads: float | str | None = None,
        genes: GenesLike | None = None,
        covariates: str | Sequence[str] | None = None,
    ) -> dict[str, Any]:
        """Return the spec that the command of that name would run, to submit or to edit first.

        `genes` is a fixed list for every pipeline to use: the names, or a file of them.
        `covariates` are sheet columns that an evaluation sets against the genes.
        """
        path = path_of("datasets", self.id, "specs", purpose)
        options = given(
            group=group, batch=batch, min_reads=min_reads, covariates=covariates or None
        )
        spec = self._connection.call("GET", path, params=options)["spec"]
        return load_spec(spec, {} if genes is None else fixed_list(genes))

    def check_threshold(self, sensitivity: float | None, specificity: float | None) -> None:
        """Raise now what `Job.model` would raise once these samples had been evaluated."""
        if asked := given(sensitivity=sensitivity, specificity=specificity):
            from seqplan_workers.checking import checked
            from seqplan_workers.trained.request import ModelRequest

            try:
                checked(ModelRequest, asked, "").wanted(len(self.description.classes))
            except SpecError as error:
                raise as_input_error(error) from None

    def delete(self) -> None:
        self._connection.call("DELETE", path_of("datasets", self.id), repeatable=False)


def given(**options: Any) -> dict[str, Any]:
    """Leave out what was not given, so that the server's defaults are the only ones."""
    return {name: as_json(value) for name, value in options.items() if value is not None}
