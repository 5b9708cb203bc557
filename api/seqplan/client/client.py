"""The way in to a server."""

import io
import json
import os
import secrets
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import httpx2

from seqplan import local_server
from seqplan.client.connection import Connection, path_of
from seqplan.client.dataset import Dataset, given
from seqplan.client.errors import UnreachableError
from seqplan.client.gene_lists import GenesLike
from seqplan.client.job import Job
from seqplan.client.model import Model, Predictions
from seqplan.client.specs import SpecLike, load_spec
from seqplan.client.uploads import CountsLike, PathLikeText, SheetLike, model_file, named_files
from seqplan.private_server import private_server
from seqplan.records import Estimate, Me, NewToken, Token


class Client:
    """A connection to a seqplan server.

    Without `url` it takes SEQPLAN_URL, or else the server that `seqplan serve` runs on this
    account. Without `token` it takes the one in a sign-in link, or SEQPLAN_TOKEN, or that server's
    own. A call waits `timeout` seconds for an answer, and is repeated for `patience` seconds while
    the server is away.
    """

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        timeout: float = 900,
        patience: float = 300,
        transport: httpx2.BaseTransport | None = None,
    ) -> None:
        link = url or os.environ.get("SEQPLAN_URL") or _own_server()
        url, in_link = link.strip().partition("#")[0], link.partition("#token=")[2]
        token = token or in_link or os.environ.get("SEQPLAN_TOKEN")
        if not token and (own := local_server.at(url)):
            url, token = own.url, own.token
        self._connection = Connection(url, token and token.strip(), timeout, patience, transport)
        self.url = self._connection.url

    @classmethod
    @contextmanager
    def local(
        cls, folder: PathLikeText | None = None, workers: int | None = None
    ) -> Iterator[Self]:
        """Run a private server for a `with` block. Its jobs last only if `folder` is given."""
        with ExitStack() as stack:
            state = Path(folder or stack.enter_context(TemporaryDirectory()))
            try:
                server = stack.enter_context(private_server(state, workers))
            except local_server.ServerStartError as error:
                raise UnreachableError(str(error)) from None
            # Nothing would restart a private server, so there is no point in waiting for it.
            with cls(server.url, server.token, patience=5) as client:
                yield client

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Client {self.url}>"

    def close(self) -> None:
        self._connection.close()

    def submit(
        self,
        spec: SpecLike,
        changes: Mapping[str, Any] | None = None,
        *,
        idempotency_key: str | None = None,
    ) -> Job:
        """Queue a study: a mapping, a file, a preset's name or YAML text.

        `changes` sets fields by dotted name, as `--set` does: `{"data.samples": [60, 90]}`.
        """
        headers = {"Idempotency-Key": idempotency_key or secrets.token_hex(16)}
        return Job(self._connection, self._send_spec("jobs", spec, changes, headers=headers))

    def check(self, spec: SpecLike, changes: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """Raise what submitting would, or return the spec with its defaults filled in."""
        return dict(self._send_spec("specs", spec, changes)["resolved"])

    def estimate(self, spec: SpecLike, changes: Mapping[str, Any] | None = None) -> Estimate:
        """The scenarios, run time and disk that a spec would take."""
        return Estimate(self._send_spec("estimates", spec, changes))

    def job(self, job_id: str) -> Job:
        return Job(self._connection, self._connection.call("GET", path_of("jobs", job_id)))

    def jobs(self, state: str | None = None, limit: int | None = None) -> list[Job]:
        """Your jobs and those shared with the lab, newest first."""
        found = self._connection.items(path_of("jobs"), limit, **given(state=state))
        return [Job(self._connection, status) for status in found]

    def presets(self) -> dict[str, dict[str, Any]]:
        """Each preset's name, with its `description`, `yaml` and `spec`."""
        listed = self._connection.call("GET", path_of("presets"))["presets"]
        return {preset["name"]: preset for preset in listed}

    def upload(
        self,
        counts: CountsLike,
        sheet: "SheetLike | None" = None,
        label: str | None = None,
        **options: str | Sequence[str] | None,
    ) -> Dataset:
        """Store counts (files, a folder, a frame or an AnnData) with their sample sheet.

        The options are `name` and those of `seqplan inspect`: `classes`, `positive`, `strand`,
        `samples_in`, `sample_column`, `ignore` and `decimal`.
        """
        record = self._send_files("datasets", counts, sheet, given(label=label, **options))
        return Dataset(self._connection, record)

    def fit(
        self,
        counts: CountsLike,
        sheet: "SheetLike | None" = None,
        label: str | None = None,
        *,
        sensitivity: float | None = None,
        specificity: float | None = None,
        group: str | None = None,
        batch: str | None = None,
        min_reads: float | str | None = None,
        genes: GenesLike | None = None,
        **options: str | Sequence[str] | None,
    ) -> Model:
        """Compare pipelines on these samples, and fit the best to them all, as `seqplan fit` does.

        It is `upload`, `Dataset.spec`, `submit` and `Job.model` in one, with their options.
        """
        dataset = self.upload(counts, sheet, label, **options)
        dataset.check_threshold(sensitivity, specificity)
        spec = dataset.spec("fit", group=group, batch=batch, min_reads=min_reads, genes=genes)
        return self.submit(spec).wait().model(sensitivity=sensitivity, specificity=specificity)

    def predict(
        self,
        model: Model | Job | PathLikeText,
        counts: CountsLike,
        sheet: "SheetLike | None" = None,
        label: str | None = None,
        **options: str | Sequence[str] | None,
    ) -> Predictions:
        """Classify new samples with a model, its file, or a job's. The server keeps nothing.

        With a sheet of their true classes, the model is validated too. The options say how to read
        the files, as for `upload`.
        """
        form, files = given(label=label, **options), []
        if isinstance(model, Job):
            form["job"] = model.id
        else:
            content = model.file if isinstance(model, Model) else model_file(model).read_bytes()
            files.append(("model", ("model.json", io.BytesIO(content))))
        return Predictions(self._send_files("predictions", counts, sheet, form, files))

    def dataset(self, dataset_id: str) -> Dataset:
        record = self._connection.call("GET", path_of("datasets", dataset_id))
        return Dataset(self._connection, record)

    def datasets(self, limit: int | None = None) -> list[Dataset]:
        found = self._connection.items(path_of("datasets"), limit)
        return [Dataset(self._connection, record) for record in found]

    def me(self) -> Me:
        """Whose token this is, and the server's version."""
        return Me(self._connection.call("GET", path_of("me")))

    def create_token(self, user: str, admin: bool = False) -> NewToken:
        """Make a token for a user. The answer's `token` is never shown again."""
        body = {"user": user, "admin": admin}
        return NewToken(self._connection.call("POST", path_of("tokens"), False, json=body))

    def tokens(self) -> list[Token]:
        return list(map(Token, self._connection.call("GET", path_of("tokens"))["tokens"]))

    def revoke_token(self, token_id: str) -> None:
        self._connection.call("DELETE", path_of("tokens", token_id), repeatable=False)

    def _send_files(
        self,
        route: str,
        counts: CountsLike,
        sheet: "SheetLike | None",
        form: Mapping[str, Any],
        others: Sequence[tuple[str, Any]] = (),
    ) -> Any:
        with TemporaryDirectory() as scratch:
            count_files, sheet_file = named_files(counts, sheet, Path(scratch))
            named = [("counts", file) for file in count_files]
            if sheet_file:
                named.append(("sheet", sheet_file))
            files = [(field, (name, _FileOpenedLate(path))) for field, (name, path) in named]
            request = {"data": form, "files": [*others, *files]}
            return self._connection.call("POST", path_of(route), False, **request)

    def _send_spec(
        self, route: str, spec: SpecLike, changes: Mapping[str, Any] | None, **request: Any
    ) -> Any:
        # Not `json=`, which refuses NaN here, while the server would name the field that holds it.
        body = json.dumps(load_spec(spec, changes))
        return self._connection.call("POST", path_of(route), content=body, **request)


class _FileOpenedLate(io.RawIOBase):
    """A file that is open only while it is read, since an upload may have thousands."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._position = 0

    def read(self, size: int = -1) -> bytes:
        with self._path.open("rb") as file:
            file.seek(self._position)
            data = file.read(size)
        self._position += len(data)
        return data

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        origins = {os.SEEK_CUR: self._position, os.SEEK_END: self._path.stat().st_size}
        self._position = origins.get(whence, 0) + offset
        return self._position


def _own_server() -> str:
    server = local_server.find()
    if server is None:
        raise UnreachableError(
            "no server was named, and none runs on this account; "
            "set SEQPLAN_URL and SEQPLAN_TOKEN, or start one with `seqplan serve`"
        )
    return server.url
