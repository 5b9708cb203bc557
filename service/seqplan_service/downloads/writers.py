"""The tasks of the helper processes. Each writes one download to `path`, which is a pipe: once,
and from front to back.

The API imports this module only to name a task, so each task imports what it needs itself.
"""

from __future__ import annotations

import json
import zipfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from seqplan_service.errors import NotFoundError

if TYPE_CHECKING:
    from seqplan_service.catalogue.job_view import ResultsSource
    from seqplan_service.tables.source import JobResults
    from seqplan_workers.engine.counts import Counts
    from seqplan_workers.spec.advice import AdviceRequest

Filters = tuple[tuple[str, str], ...]  # column and value

_latest_view: dict[tuple[str, int, bool], JobResults] = {}


def table_names(path: Path, source: ResultsSource) -> None:
    from seqplan_service.tables.by_name import tables_with_rows

    _write_json(path, {"tables": tables_with_rows(view_of(source))})


def table(path: Path, source: ResultsSource, name: str, suffix: str, filters: Filters) -> None:
    from seqplan_service.downloads.filters import filtered
    from seqplan_service.downloads.frames import write_frames
    from seqplan_service.tables.by_name import TABLES, table_frames

    _must_be_among("table", name, [*TABLES, "replicates"])
    results = view_of(source)
    write_frames(path, filtered(results, table_frames(results, name), filters), suffix)


def findings(path: Path, source: ResultsSource) -> None:
    from seqplan_service.render.findings import worded_findings

    path.write_bytes(worded_findings(view_of(source)).model_dump_json().encode())


def explorer(path: Path, source: ResultsSource, choices: Filters) -> None:
    from seqplan_service.render.explorer.exploring import explored

    path.write_bytes(explored(view_of(source), dict(choices)).model_dump_json().encode())


def answer(path: Path, source: ResultsSource) -> None:
    from seqplan_service.render.answer import sentences_of
    from seqplan_service.render.findings import worded_findings

    found = worded_findings(view_of(source))
    assert found.answer
    whole = {"sentences": sentences_of(found.answer), "complete": found.complete}
    _write_json(path, whole | {"advised": bool(found.advice)} | found.answer.model_dump())


def figure_names(path: Path, source: ResultsSource) -> None:
    from seqplan_service.render import figures

    captions = figures.available(view_of(source))
    listed = [{"name": name, "caption": caption} for name, caption in captions.items()]
    _write_json(path, {"figures": listed})


def figure(path: Path, source: ResultsSource, name: str, suffix: Any) -> None:
    from seqplan_service.render import figures

    results = view_of(source)
    _must_be_among("figure", name, figures.available(results))
    path.write_bytes(figures.render(results, name, suffix))


def report(path: Path, source: ResultsSource) -> None:
    from seqplan_service.render.report import render

    path.write_bytes(render(view_of(source)))


def archive(path: Path, source: ResultsSource) -> None:
    # Zarr has compressed the chunks already. Level 0 only frames them, without which some
    # programs cannot unpack a zip that was written front to back.
    with path.open("wb") as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, True, 0) as zip:
        for name, content in source.exported():
            zip.writestr(name, content)


def counts(path: Path, suffix: str, fetch_counts: Callable[[int], Counts]) -> None:
    from seqplan_service.downloads.matrices import write_csv, write_h5ad

    (write_csv if suffix == "csv" else write_h5ad)(path, fetch_counts)


def advice(
    path: Path, source: ResultsSource, request: AdviceRequest, simulate: Callable[..., Any]
) -> None:
    from seqplan_service.advice.advising import advise
    from seqplan_service.findings.asked import advice_of
    from seqplan_service.render.findings import worded_advice

    results = view_of(source)
    given = advice_of(results)
    if given is None or given.request.model_dump() != request.model_dump():
        given = advise(results, request, simulate)
    path.write_bytes(worded_advice(results, given).model_dump_json().encode())


def own_advice(path: Path, source: ResultsSource) -> None:
    from seqplan_service.render.findings import worded_findings

    found = worded_findings(view_of(source))
    if found.advice is None:
        way = "It comes last." if found.advice_due else "POST your costs and target here."
        raise NotFoundError(f"This job has no advice yet. {way}")
    path.write_bytes(found.advice.model_dump_json().encode())


def justification(path: Path, source: ResultsSource) -> None:
    from seqplan_service.render.findings import worded_findings

    advice = worded_findings(view_of(source)).advice
    if not (advice and advice.justification):
        raise NotFoundError("This job has no recommended design to justify.")
    path.write_bytes(f"{advice.justification}\n".encode())


def view_of(source: ResultsSource) -> JobResults:
    """Summaries and drawings are memoized for each view, so the next download reuses it."""
    key = (source.job_id, source.revision, source.with_data)
    if key not in _latest_view:
        _latest_view.clear()
        _latest_view[key] = source.open()
    return _latest_view[key]


def _must_be_among(kind: str, name: str, names: Iterable[str]) -> None:
    if name not in names:
        choices = ", ".join(names) or "none yet"
        raise NotFoundError(f"This job has no {kind} {name!r}. It has: {choices}.")


def _write_json(path: Path, document: object) -> None:
    path.write_text(json.dumps(document))
