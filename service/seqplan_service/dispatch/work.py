"""What runs on the workers. Each function takes the scattered inputs as its last argument."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from numba.core.event import install_timer

from seqplan_workers.arrays import Indices
from seqplan_workers.engine.bundle import Bundle, run_bundle
from seqplan_workers.engine.counts import Counts, CountsPart, draw_counts
from seqplan_workers.models import build_model
from seqplan_workers.models.base import Inputs, Prepared
from seqplan_workers.outcomes import Outcomes
from seqplan_workers.study import Study

Scattered = Sequence[Inputs]
_STEADY_SECONDS = 0.1
_SLOW_SECONDS = 3.0


def run_bundles(bundles: list[Bundle], scattered: Scattered) -> list[tuple[Outcomes, float]]:
    """Return each bundle's outcomes and the seconds that it took."""
    inputs = _joined(scattered)
    return [_timed(bundle, inputs) for bundle in bundles]


def time_replicate(bundle: Bundle, scattered: Scattered) -> float:
    """Measure one replicate, leaving out what only the first one costs."""
    inputs = _joined(scattered)
    _, seconds = _timed(replace(bundle, replicates=range(1)), inputs)
    if seconds > _SLOW_SECONDS:
        return seconds
    replicates = range(1, 2 + int(_STEADY_SECONDS / seconds))
    return _timed(replace(bundle, replicates=replicates), inputs)[1] / len(replicates)


def prepare(settings: dict[str, Any], seed: int, scattered: Scattered) -> Prepared:
    model = build_model(settings)
    return model.prepare(_joined(scattered).datasets[str(model.dataset_id)], seed)


def counts(
    study: Study,
    replicate: int,
    part: CountsPart,
    genes: Sequence[int] | Indices | None,
    block: int | None,
    scattered: Scattered,
) -> Counts:
    """Draw a matrix of a study that `narrowed` has cut to one scenario."""
    return draw_counts(study, 0, replicate, _joined(scattered), part, genes, block)


def counts_files(study: Study, replicate: int, path: str, scattered: Scattered) -> dict[str, bytes]:
    """Draw a matrix and compress it here, which spares the network and the service."""
    from seqplan_service.store.groups import encode_counts

    drawn = counts(study, replicate, "study", None, None, scattered)
    return encode_counts(path, drawn, {"replicate": replicate, "data": study.scenarios[0].fields})


def narrowed(study: Study, scenario: int) -> Study:
    """Cut a study down to what drawing one scenario's counts needs, so that it travels light."""
    fields: dict[str, Any] = {name: getattr(study, name) for name in Study.model_fields}
    fields.update(scenarios=[study.scenarios[scenario]], pipelines=[], skipped=[], spec={})
    return Study.model_construct(**fields)


def _timed(bundle: Bundle, inputs: Inputs) -> tuple[Outcomes, float]:
    """Time a bundle without the compiling and loading of kernels, which no later one repeats."""
    compiling: list[float] = []
    start = time.perf_counter()
    with install_timer("numba:compiler_lock", compiling.append):
        outcomes = run_bundle(bundle, inputs)
    return outcomes, max(time.perf_counter() - start - sum(compiling), 1e-6)


def _joined(scattered: Scattered) -> Inputs:
    return Inputs(
        datasets={name: value for part in scattered for name, value in part.datasets.items()},
        prepared={name: value for part in scattered for name, value in part.prepared.items()},
    )
