"""Where a command does its work, and how it picks up again what it began before."""

import hashlib
import json
import secrets
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from seqplan.cli.output import remark
from seqplan.client.client import Client
from seqplan.client.dataset import Dataset
from seqplan.client.errors import InputError, NotFoundError
from seqplan.client.folder import STATE, file_hash, state_of
from seqplan.client.job import Job
from seqplan.client.uploads import named_files
from seqplan.local_server import write_private


def local_state(folder: Path) -> Path:
    return folder / STATE / "service"


def connect(server: str | None) -> AbstractContextManager[Client]:
    """Reach a running server, or open the jobs of an earlier local run."""
    if server and local_state(Path(server)).is_dir():
        return Client.local(local_state(Path(server)))
    return Client(server)


@contextmanager
def workspace(out: Path, server: str | None, workers: int | None) -> Iterator["Workspace"]:
    """Work on the server, or else on a private one that keeps its state under `out`."""
    if server and workers:
        raise InputError("--workers is for a local run; a server has its own workers")
    state = state_of(out)
    with connect(server) if server else Client.local(local_state(out), workers) as client:
        try:
            yield Workspace(client, state, is_private=not server)
        except KeyboardInterrupt:
            fate = "The server carries on with the job" if server else "What is finished is kept"
            remark(f"\nInterrupted. {fate}; the same command picks it up again.")
            raise


class Workspace:
    """An output folder and a server. The same input to the same folder is the same job."""

    def __init__(self, client: Client, state: Path, is_private: bool) -> None:
        self.client = client
        self._is_private = is_private
        self._state = state

    def upload(self, counts: list[Path], sheet: Path | None, options: Mapping[str, Any]) -> Dataset:
        """Upload the files, unless these very ones went from here before."""
        count_files, sheet_file = named_files(counts, sheet, self._state)
        files = [*count_files, sheet_file] if sheet_file else count_files
        memo = self._memo("dataset", options, [(name, file_hash(path)) for name, path in files])
        with suppress(FileNotFoundError, NotFoundError):
            return self.client.dataset(memo.read_text())
        dataset = self.client.upload(counts, sheet, **options)
        write_private(memo, dataset.id)
        return dataset

    def finish(self, spec: Mapping[str, Any]) -> Job:
        """Submit the spec, or resume its job, and wait for the end and for any advice."""
        job = self._job_of(spec)
        if job.state in ("cancelled", "failed"):
            job.extend()
        if self._is_private:
            for other in self.client.jobs():
                if other.id != job.id and not other.finished:
                    other.cancel()  # an interrupted run of another spec; rerunning it resumes it
        if job.wait().state == "succeeded" and "advice" in spec:
            job.advice(**(spec["advice"] or {}))  # the job may have begun under other prices
        return job

    def _job_of(self, spec: Mapping[str, Any]) -> Job:
        """Other prices or another target need no new grid, as long as it measures their metric."""
        study = {name: value for name, value in spec.items() if name != "advice"}
        needed = self.client.check(spec)["metrics"] if "advice" in spec else None
        memo, key = self._memo("job-id", study, needed), self._memo("job", spec)
        with suppress(FileNotFoundError, NotFoundError):
            return self.client.job(memo.read_text())
        if not key.exists():
            write_private(key, secrets.token_hex(16))
        job = self.client.submit(spec, idempotency_key=key.read_text())
        write_private(memo, job.id)
        return job

    def _memo(self, kind: str, *identity: Any) -> Path:
        text = json.dumps([version("seqplan"), *identity])
        return self._state / f"{kind}-{hashlib.sha256(text.encode()).hexdigest()[:16]}"
