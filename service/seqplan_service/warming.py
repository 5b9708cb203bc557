"""Tasks that ready a helper, by loading libraries before anyone waits for them."""

import importlib

from seqplan_service.subprocesses import loading

_FOR_UPLOADS = (".datasets.creating", ".datasets.reading", "scipy.special")
_FOR_RESULTS = (
    ".catalogue.job_view",
    ".downloads.filters",
    ".downloads.frames",
    ".tables.by_name",
    ".advice.advising",
    ".render.explorer.exploring",
    ".render.report",
    ".render.figures.drawing",
)


def for_uploads() -> None:
    """Results need nearly all of these too."""
    _load(_FOR_UPLOADS)


def for_results() -> None:
    _load(_FOR_RESULTS)


def _load(modules: tuple[str, ...]) -> None:
    with loading():
        for module in modules:
            importlib.import_module(module, __package__)
