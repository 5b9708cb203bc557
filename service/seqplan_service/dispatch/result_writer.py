"""The one writer of a job's results. Its methods block, so they run off the event loop.

Results are committed to the catalogue as they arrive, and move to the store in bulk. The catalogue
gives up its copy, and calls a group written, only after the store has made them durable.
"""

import json
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain
from operator import attrgetter
from sqlite3 import Connection

import numpy as np

from seqplan_service.catalogue import documents, jobs, progress
from seqplan_service.catalogue.database import Database
from seqplan_service.dispatch.stopping import Stopping
from seqplan_service.store.committed import block_length, bytes_per_result
from seqplan_service.store.draft import content_hash
from seqplan_service.store.job_group import header_files, prediction_files, result_files
from seqplan_service.store.pieces import Piece
from seqplan_service.store.storage import Files, Storage
from seqplan_service.views import State

_MOST_HELD_BYTES = 8 * 2**20
_MOST_HELD_PIECES = 2000
_MOST_HELD_SECONDS = 30


class SupersededError(Exception):
    """The job was cancelled, extended or deleted after this writer read it."""


class ResultWriter:
    def __init__(self, database: Database, storage: Storage, job_id: str) -> None:
        self._database = database
        with database.read() as connection:
            self.job = jobs.get(connection, job_id)
            self.committed = progress.load(connection, storage, job_id)
            self.groups = progress.groups(connection, job_id)
            self._versions = json.loads(documents.get(connection, job_id, "versions"))
        self.study = self.committed.study
        self._stopping = Stopping(self.study)
        if self.study.precision is not None and not self.job.state.finished:
            for rows in self.committed.blocks():
                self._stopping.add(slice(None), self.committed.read("values", rows, metric=0))
        self.goal, self.furthest = self._stopping.goals(self.committed.done)
        self.ahead = self._past_gaps(self.committed.pieces)
        self._has_header = False
        self._flushed = time.monotonic()

    def record(
        self, pieces: list[Piece], groups: Mapping[str, Files], events: Sequence[tuple[str, str]]
    ) -> None:
        """Commit what has arrived. After an error, this writer must not be used again."""
        committed, job_id = self.committed, self.job.id
        hashes = {path: content_hash(files) for path, files in groups.items()}
        for files in groups.values():
            committed.storage.write(committed.path, files)
        self._absorb(pieces)
        with self._unchanged_job() as connection:
            progress.add_pieces(connection, job_id, pieces)
            progress.save_prefixes(connection, job_id, committed)
            for path, digest in hashes.items():
                progress.add_group(connection, job_id, path, digest)
            for kind, message in events:
                jobs.log(connection, job_id, kind, message)
            self._save_progress(connection, state=State.RUNNING)
        self.groups |= hashes
        if self._holds_much():
            self.flush()

    def flush(self) -> None:
        """Move the results that are done from the catalogue to the store."""
        committed, length = self.committed, block_length(self.study)
        if not self._has_header:
            committed.storage.write(committed.path, header_files(self.study, self._versions, True))
            self._has_header = True
        spans = set(zip(committed.stored.tolist(), committed.done.tolist(), strict=True))
        touched = {
            block
            for stored, done in spans
            if stored < done
            for block in range(stored // length, (done - 1) // length + 1)
        }
        blocks = (rows for rows in committed.blocks() if rows.start // length in touched)
        predictions = prediction_files(committed, committed.stored)
        for files in chain(result_files(committed, blocks), predictions):
            committed.storage.write(committed.path, files)
        committed.stored, committed.pieces = committed.done.copy(), list(self.ahead)
        with self._database.write() as connection:
            jobs.get(connection, self.job.id)
            progress.save_prefixes(connection, self.job.id, committed)
            progress.replace_pieces(connection, self.job.id, committed.pieces)
        self._flushed = time.monotonic()

    def close(self) -> None:
        """Store the last results of a job that has ended, or that has just met its goal."""
        self.flush()
        size = sum(self.committed.storage.sizes(self.committed.path).values())
        with self._unchanged_job() as connection:
            if not self.job.state.finished:
                self._save_progress(connection)
                jobs.finish(connection, self.job.id, State.SUCCEEDED, "All results are stored.")
            jobs.settle(connection, self.job.id, size)

    @contextmanager
    def _unchanged_job(self) -> Iterator[Connection]:
        with self._database.write() as connection:
            now = jobs.get(connection, self.job.id)
            if (now.finished, now.replicates) != (self.job.finished, self.job.replicates):
                raise SupersededError
            yield connection

    def _save_progress(self, connection: Connection, **columns: object) -> None:
        if self.job.started is None:
            columns["started"] = time.time()
            self.job = self.job.model_copy(update={"started": columns["started"]})
        done, total = int(self.committed.done.sum()), int(self.furthest.sum())
        jobs.update(connection, self.job.id, done=done, total=total, **columns)

    def _absorb(self, pieces: list[Piece]) -> None:
        """Lengthen each scenario's prefix by the pieces that now join on to it."""
        committed = self.committed
        committed.pieces += pieces
        committed.has_notes |= any((piece.outcomes.notes != "").any() for piece in pieces)
        waiting = sorted(self.ahead + pieces, key=attrgetter("start"))
        for piece in waiting:
            joins = committed.done[piece.scenarios] == piece.start
            committed.done[piece.scenarios[joins]] = piece.stop
            if self.study.precision is not None and joins.any():
                self._stopping.add(piece.scenarios[joins], piece.outcomes.values[..., 0][:, joins])
        self.ahead = self._past_gaps(waiting)
        self.goal, self.furthest = self._stopping.goals(committed.done)

    def _past_gaps(self, pieces: list[Piece]) -> list[Piece]:
        return [p for p in pieces if self.committed.done[p.scenarios].min() < p.stop]

    def _holds_much(self) -> bool:
        committed = self.committed
        results = int(np.sum(committed.done - committed.stored)) * len(self.study.pipelines)
        predictions = sum(piece.outcomes.predictions.nbytes for piece in committed.pieces)
        predictions -= sum(piece.outcomes.predictions.nbytes for piece in self.ahead)
        return results > 0 and (
            results * bytes_per_result(self.study) + predictions > _MOST_HELD_BYTES
            or len(committed.pieces) - len(self.ahead) > _MOST_HELD_PIECES
            or time.monotonic() - self._flushed > _MOST_HELD_SECONDS
        )
