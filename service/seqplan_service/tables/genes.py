"""How often each gene of a dataset is chosen."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from seqplan_service.tables.rows import table_of_records
from seqplan_service.tables.source import JobResults
from seqplan_workers.arrays import Array

_COLUMNS = ["gene", "times_chosen", "share"]


def chosen_genes(chosen: Array, names: Sequence[str]) -> list[tuple[str, int, float]]:
    """From one cell's replicates × features: each gene's times and share, commonest first."""
    genes, times = np.unique(chosen[chosen >= 0], return_counts=True)
    replicates = int((chosen >= 0).any(axis=1).sum())
    order = np.argsort(-times, kind="stable")
    return [
        (names[gene], count, count / replicates)
        for gene, count in zip(genes[order].tolist(), times[order].tolist(), strict=True)
    ]


def gene_frames(results: JobResults) -> Iterator[pd.DataFrame]:
    """Yield the table scenario by scenario."""
    study = results.study
    if not study.tracked_features:
        return
    chosen = results.chosen()
    names = {dataset: results.gene_names(dataset) for dataset in study.datasets}
    for place, scenario in enumerate(study.scenarios):
        records = [
            (place, pipeline, *gene)
            for pipeline in range(len(study.pipelines))
            for gene in chosen_genes(
                chosen[:, place, pipeline], names.get(scenario.settings.get("dataset", ""), [])
            )
        ]
        if records:
            yield table_of_records(study, records, _COLUMNS)


def gene_table(results: JobResults) -> pd.DataFrame:
    frames = list(gene_frames(results)) or [table_of_records(results.study, [], _COLUMNS)]
    return pd.concat(frames, ignore_index=True)
