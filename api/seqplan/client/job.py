"""A submitted study: its state, and its results in the forms that Python users work with."""

import json
import time
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Literal, Self

from seqplan.client.connection import Connection, path_of
from seqplan.client.dataset import given
from seqplan.client.errors import InputError, JobFailedError, NotFoundError
from seqplan.client.folder import replacing_results
from seqplan.client.model import Model
from seqplan.client.progress import progress_display, progress_words
from seqplan.client.uploads import PathLikeText
from seqplan.records import Advice, Event, Findings, JobStatus, StudyOutline

if TYPE_CHECKING:
    import xarray
    from anndata import AnnData
    from pandas import DataFrame

_SECONDS_BETWEEN_UPDATES = 0.5
_FIRST_PROVISIONAL_SHARE = 0.1  # of the replicates
_SHORT_WAIT_SECONDS = 3  # the real design is then as good as here
_SAVED_FIGURE_FORMATS = ("png", "svg")


class Job:
    """A job on the server. `status` is its last known state; `refresh` and `wait` renew it.

    Results can be read at any time, and cover the replicates finished so far.
    """

    def __init__(self, connection: Connection, status: Mapping[str, Any]) -> None:
        self._connection = connection
        self.status = JobStatus(status)
        self.id: str = status["id"]

    def __repr__(self) -> str:
        return f"<Job {self.id} {self.status.name!r}: {progress_words(self.status)}>"

    @property
    def state(self) -> str:
        """One of queued, running, succeeded, failed and cancelled."""
        return self.status.state

    @property
    def finished(self) -> bool:
        return self.state not in ("queued", "running")

    def refresh(self) -> Self:
        return self._update("GET")

    def wait(self, timeout: float | None = None, progress: bool = True) -> Self:
        """Wait until the job ends. Raises JobFailedError if it failed, or TimeoutError."""
        started, news = time.monotonic(), self._provisional_news() if progress else iter(())
        with progress_display() if progress else nullcontext(lambda *_: None) as show:
            show(self.refresh().status, None)
            while not self.finished:
                if timeout is not None and time.monotonic() - started >= timeout:
                    raise TimeoutError(f"job {self.id} is still at {progress_words(self.status)}")
                self._update("GET", params={"wait": _SECONDS_BETWEEN_UPDATES})
                show(self.status, next(news, None))
        if self.state == "failed":
            raise JobFailedError(f"job {self.id} failed: {self.status.error}")
        return self

    def cancel(self) -> Self:
        """Stop, and keep the results so far."""
        return self._update("POST", "cancel")

    def extend(self, replicates: int | None = None) -> Self:
        """Raise the replicates to a new total. Without one, resume a cancelled or failed job."""
        if replicates is None and self.refresh().state == "succeeded":
            return self
        total = self.status.replicates if replicates is None else replicates
        return self._update("POST", "extend", json=given(replicates=total))

    def share(self, shared: bool = True) -> Self:
        """Let every user of the server read this job, or stop that."""
        return self._update("PUT", "sharing", json={"shared": shared})

    def rerun(self) -> "Job":
        """Submit the same spec and seed as a new job."""
        return Job(self._connection, self._call("POST", "rerun", repeatable=False))

    def delete(self) -> None:
        self._call("DELETE", repeatable=False)

    def spec(self) -> dict[str, Any]:
        """The spec with its seed and defaults filled in."""
        return dict(self._call("GET", "spec"))

    def study(self) -> StudyOutline:
        """The numbered scenarios and pipelines, the axes, and what was skipped."""
        return StudyOutline(self._call("GET", "study"))

    def log(self) -> list[Event]:
        return list(map(Event, self._call("GET", "log")["events"]))

    def findings(self) -> Findings:
        """What the job has found, as typed facts, with its advice and its answer."""
        return Findings(self._call("GET", "findings"))

    def answer(self) -> list[str]:
        """The sentences of the report's first page."""
        return list(self._call("GET", "answer")["sentences"])

    def rows(self, table: str, **filters: Any) -> list[dict[str, Any]]:
        """A table as plain rows. A filter is a column with the value, or values, to keep.

        Values match by meaning: `reads=3_000_000` finds 3M. One that the job lacks is refused.
        """
        return list(self._call("GET", table, params=given(**filters)))

    def table(self, name: str, **filters: Any) -> "DataFrame":
        """Any table as a frame: those below, and also notes and genes."""
        import pandas as pd

        if name != "replicates":
            return pd.DataFrame(self.rows(name, **filters))  # JSON keeps a gene named 007 as text
        with self._fetched("replicates.csv", **given(**filters)) as file:
            return pd.read_csv(
                file,
                keep_default_na=False,
                na_values=[""],
                dtype={"dataset": str},
                engine="pyarrow",
            )

    def summary(self, **filters: Any) -> "DataFrame":
        return self.table("summary", **filters)

    def recovery(self, **filters: Any) -> "DataFrame":
        return self.table("recovery", **filters)

    def densities(self, **filters: Any) -> "DataFrame":
        return self.table("densities", **filters)

    def ranks(self, **filters: Any) -> "DataFrame":
        return self.table("ranks", **filters)

    def differences(self, **filters: Any) -> "DataFrame":
        """Each pipeline minus its scenario's best, with a 95% `low` and `high`."""
        return self.table("differences", **filters)

    def confusion(self, **filters: Any) -> "DataFrame":
        """How many test samples of each `label` were `called` each class, and their `share`."""
        return self.table("confusion", **filters)

    def classes(self, **filters: Any) -> "DataFrame":
        """With three or more classes, each one's sensitivity, specificity and PPV."""
        return self.table("classes", **filters)

    def predictions(self, **filters: Any) -> "DataFrame":
        """What each real sample was taken for when held out. Only the job's owner gets rows."""
        return self.table("predictions", **filters)

    def subgroups(self, **filters: Any) -> "DataFrame":
        """The error in each subgroup of the covariates. Only the job's owner gets rows."""
        return self.table("subgroups", **filters)

    def replicates(self, **filters: Any) -> "DataFrame":
        """Every replicate's values. For a large job, `to_xarray` is far smaller."""
        return self.table("replicates", **filters)

    def to_xarray(self) -> "xarray.Dataset":
        """The per-replicate arrays, in memory."""
        import xarray
        from zarr.storage import ZipStore

        with self._fetched("results.zarr.zip") as file, ZipStore(file, mode="r") as store:
            return xarray.open_zarr(store, consolidated=False, chunks=None).load()

    def counts(
        self,
        scenario: int = 0,
        replicate: int = 0,
        part: Literal["study", "training", "test"] = "study",
        genes: Sequence[int] | None = None,
    ) -> "AnnData":
        """One replicate's samples × genes, with `label`, `set` and a dataset's `class` in `obs`."""
        import anndata

        columns = None if genes is None else ",".join(map(str, genes))
        options = given(part=part, genes=columns)
        with self._fetched("counts", scenario, f"{replicate}.h5ad", **options) as file:
            return anndata.read_h5ad(file)

    def advice(self, **request: float | str | Sequence[str] | None) -> Advice:
        """Recommend a design from the results, with no new grid.

        Takes the fields of a spec's `advice` section, such as `target_error`, `sensitivity`,
        `budget` and `cost_per_sample`. On your own job it replaces the job's request; see
        `saved_advice`. The answer has the `design`, its `validation` and a `justification`.
        """
        return Advice(self._call("POST", "advice", json=given(**request)))

    def saved_advice(self) -> Advice | None:
        """The job's own advice, as its report has it, or None. Reading it changes nothing."""
        try:
            return Advice(self._call("GET", "advice"))
        except NotFoundError:
            self.refresh()  # raises if it is the job that is gone
            return None

    def model(
        self,
        *,
        sensitivity: float | None = None,
        specificity: float | None = None,
        pipeline: int | None = None,
    ) -> Model:
        """Fit a finished evaluation's best pipeline, or that numbered one, to all its samples.

        With two classes, `sensitivity` or `specificity` places the threshold.
        """
        asked = given(sensitivity=sensitivity, specificity=specificity, pipeline=pipeline)
        summary = self._call("GET", "model", params=asked)
        with self._fetched("model.json", **asked) as file:
            return Model(summary, file.read_bytes())

    def figures(self) -> dict[str, str]:
        """Each figure's name, with its caption."""
        return {each["name"]: each["caption"] for each in self._call("GET", "figures")["figures"]}

    def save_figure(self, name: str, file: PathLikeText) -> Path:
        """Save a figure as .png, .svg or .pdf, by the file's ending."""
        if (ending := Path(file).suffix.lower()) not in (".png", ".svg", ".pdf"):
            raise InputError(f"{file}: a figure's file must end in .png, .svg or .pdf")
        return self._download(file, "figures", name + ending)

    def save_report(self, file: PathLikeText = "report.pdf") -> Path:
        return self._download(file, "report.pdf")

    def save(
        self,
        folder: PathLikeText,
        replicates: bool = False,
        advice: Mapping[str, Any] | None = None,
    ) -> Path:
        """Write the report, figures, tables, spec, arrays, findings and advice, as `--out` does.

        A job keeps only its owner's advice. Others pass the `advice` that they were given.
        """
        # A program may count on the summary, even before it has a row.
        tables = {"summary", *self._call("GET", "tables")["tables"], *["replicates"] * replicates}
        folder = Path(folder).expanduser()
        with replacing_results(folder) as staging:
            for name in ["report.pdf", "spec.yaml", *(f"{table}.csv" for table in tables)]:
                self._download(staging / name, name)
            (staging / "figures").mkdir()
            for figure in self.figures():
                for ending in _SAVED_FIGURE_FORMATS:
                    self.save_figure(figure, staging / "figures" / f"{figure}.{ending}")
            with self._fetched("results.zarr.zip") as file, zipfile.ZipFile(file) as archive:
                archive.extractall(staging / "results.zarr")
            findings = self.findings()
            advice = advice or findings.advice
            if paragraph := advice and advice.get("justification"):
                (staging / "justification.txt").write_text(f"{paragraph}\n", encoding="utf-8")
            for name, document in [("findings", findings), ("advice", advice)]:
                if document:
                    text = json.dumps(document, indent=2, ensure_ascii=False)
                    (staging / f"{name}.json").write_text(text, encoding="utf-8")
        return folder

    def _provisional_news(self) -> Iterator[str | None]:
        """Yield None until there is a provisional design, which is sought as the work doubles."""
        wanted, words = _FIRST_PROVISIONAL_SHARE, None
        while self.status.get("advice_due") and not words:
            share = self.status.progress.done / max(self.status.progress.total, 1)
            if share >= wanted and (self.status.seconds_left or 0) > _SHORT_WAIT_SECONDS:
                answer, wanted = self.findings().answer, 2 * share
                words = answer.get("provisional") if answer else None
            yield words

    def _call(self, method: str, *segments: object, **request: Any) -> Any:
        return self._connection.call(method, path_of("jobs", self.id, *segments), **request)

    def _update(self, method: str, *segments: object, **request: Any) -> Self:
        self.status = JobStatus(self._call(method, *segments, **request))
        return self

    def _download(self, file: PathLikeText, *segments: object, **params: Any) -> Path:
        path = path_of("jobs", self.id, *segments)
        return self._connection.download(path, Path(file).expanduser(), **params)

    @contextmanager
    def _fetched(self, *segments: object, **params: Any) -> Iterator[Path]:
        with TemporaryDirectory() as scratch:
            yield self._download(Path(scratch) / "download", *segments, **params)
