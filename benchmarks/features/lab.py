"""One real server, and the three ways in to it."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, NamedTuple

import httpx2
import numpy as np

from benchmarks.features.contest import Contest
from benchmarks.features.sizes import Size
from seqplan import Client
from seqplan_service.catalogue.database import Database
from seqplan_service.catalogue.job_view import ResultsSource
from seqplan_service.dispatch.result_writer import ResultWriter
from seqplan_service.settings import ServiceSettings
from seqplan_service.store.pieces import Piece
from seqplan_service.store.storage import open_storage
from seqplan_workers.engine.bundle import Bundle, run_bundle
from seqplan_workers.outcomes import Outcomes
from seqplan_workers.spec.expand import expand
from support.held import Held
from support.running import record_job
from support.servers import Server, run_job

COMMAND = Path(sys.executable).with_name("seqplan")


class _Running(NamedTuple):
    server: Server
    http: httpx2.Client
    client: Client


class Lab:
    """The server has one worker, to compare with one process, and starts when first needed."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._settings = ServiceSettings(data_dir=folder / "service")
        self._running: _Running | None = None
        self._open = ExitStack()

    @property
    def running(self) -> _Running:
        if self._running is None:
            server = Server(self._settings.data_dir, workers=1)
            self._open.callback(server.stop)
            http = self._open.enter_context(server.client())
            client = self._open.enter_context(Client(server.url, server.token))
            self._running = _Running(server, http, client)
        return self._running

    def close(self) -> None:
        self._open.close()
        self._running = None

    def command(self, *arguments: object) -> None:
        server = self.running.server
        subprocess.run(
            [COMMAND, *map(str, arguments), "--server", server.url],
            env=os.environ | {"SEQPLAN_TOKEN": server.token},
            capture_output=True,
            check=True,
        )

    def fetch(self, path: str) -> None:
        with self.running.http.stream("GET", path) as response:
            for _ in response.raise_for_status().iter_raw():
                pass

    def study(self, size: Size, **sections: Any) -> Contest:
        """One replicate of a study, here and by each way: the command starts once for all parts."""
        spec = {"seed": 1, "replicates": 1, "keep_counts": 0, **sections}
        study = expand(spec)
        bundle = Bundle.of(study, range(len(study.scenarios)), range(1))
        ways = {
            "HTTP": lambda: run_job(self.running.http, spec),
            "client": lambda: self.running.client.submit(spec).wait(progress=False),
            "command": lambda: self._submit_by_command(spec),
        }
        return Contest(
            "all, as one job", size, size.shape, size.cells, lambda: run_bundle(bundle), ways=ways
        )

    def store(self, results: Held, job_id: str) -> None:
        """Put made-up results in the store as a finished job's, by the service's own writer."""
        self.close()  # only one process may write
        self._settings.data_dir.mkdir(exist_ok=True)
        storage = open_storage(self._settings)
        storage.prepare()
        with closing(Database(self._settings.catalogue_file)) as database:
            database.migrate()
            writer = ResultWriter(database, storage, record_job(database, results.study, job_id))
            scenarios = np.arange(len(results.study.scenarios))
            for start in range(0, results.study.replicates, 1000):
                rows = {k: v[start : start + 1000] for k, v in vars(results.outcomes).items()}
                writer.record([Piece(scenarios, start, Outcomes(**rows))], {}, [])
            writer.close()

    def source(self, job_id: str) -> ResultsSource:
        return ResultsSource(self._settings, job_id, revision=0, with_data=True)

    def _submit_by_command(self, spec: dict[str, Any]) -> None:
        file = self.folder / "spec.json"
        file.write_text(json.dumps(spec))
        self.command("submit", file, "--wait")
