"""How often each gene of a dataset is chosen."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from seqplan_service.results.rows import table_of_records
from seqplan_service.results.source import JobResults
from seqplan_workers.arrays import Array


def chosen_genes(chosen: Array, names: Sequence[str]) -> list[tuple[str, int, float]]:
    """From one cell's replicates × features: each gene's times and share, commonest first."""
    genes, times = np.unique(chosen[chosen >= 0], return_counts=True)
    replicates = int((chosen >= 0).any(axis=1).sum())
    order = np.argsort(-times, kind="stable")
    return [
        (names[gene], count, count / replicates)
        for gene, count in zip(genes[order].tolist(), times[order].tolist(), strict=True)
    ]


def gene_table(results: JobResults) -> pd.DataFrame:
    study = results.study
    records: list[tuple] = []
    if study.tracked_features:
        chosen = results.chosen()
        names = {dataset: results.gene_names(dataset) for dataset in study.datasets}
        for scenario, pipeline in np.argwhere(study.active).tolist():
            if dataset := study.scenarios[scenario].settings.get("dataset"):
                genes = chosen_genes(chosen[:, scenario, pipeline], names[dataset])
                records += [(scenario, pipeline, *gene) for gene in genes]
    return table_of_records(study, records, ["gene", "times_chosen", "share"])
