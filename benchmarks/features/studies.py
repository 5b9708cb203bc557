"""The study in which a subject's parts go through the server."""

from collections.abc import Sequence
from typing import Any

from benchmarks.features.contest import Contest
from benchmarks.features.lab import Lab
from benchmarks.features.sizes import Size


def one_job(
    lab: Lab, size: Size, metrics: Sequence[str] = ("error",), tested: int = 100, **analysis: Any
) -> Contest:
    """The parts that are not named are the quickest ones."""
    plain = {"transform": "none", "selection": "t-test", "classifier": "lda"}
    return lab.study(
        size,
        data={"model": "transcriptome", "genes": size.genes, **size.data},
        analysis=plain | {"features": size.features} | analysis,
        evaluation={"test_samples": tested},
        metrics=list(metrics),
    )
