"""Pointing fixed lists of genes at the columns of a draw."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from seqplan_workers.arrays import Indices
from seqplan_workers.dataset import Dataset
from seqplan_workers.engine.fitting import NumberedPipeline
from seqplan_workers.selections.gene_list import GeneList
from seqplan_workers.wording import first_few


class GeneLists:
    """Looks each list up once in each dataset."""

    def __init__(self, datasets: Mapping[str, Dataset]) -> None:
        self._datasets = datasets
        self._places: dict[tuple[int, str], Indices] = {}

    def bind_all(
        self, pipelines: list[NumberedPipeline], dataset_id: str | None, gene_ids: Indices | None
    ) -> tuple[Sequence[NumberedPipeline], Sequence[tuple[str, ...]]]:
        """Return the pipelines ready to fit, and each one's fallback if some genes are absent."""
        if dataset_id is None:
            return pipelines, [()] * len(pipelines)
        ready, left_out = zip(
            *(self._bind(each, dataset_id, gene_ids) for each in pipelines), strict=True
        )
        return ready, left_out

    def _bind(
        self, pipeline: NumberedPipeline, dataset_id: str, gene_ids: Indices | None
    ) -> tuple[NumberedPipeline, tuple[str, ...]]:
        genes = pipeline.settings.selection
        if not isinstance(genes, GeneList):
            return pipeline, ()
        names = self._datasets[dataset_id].gene_names
        if (pipeline.selection, dataset_id) not in self._places:
            self._places[pipeline.selection, dataset_id] = genes.places_in(names)
        places = self._places[pipeline.selection, dataset_id]
        drawn = np.arange(len(names)) if gene_ids is None else gene_ids
        columns = np.flatnonzero(np.isin(drawn, places))
        absent = [names[place] for place in np.setdiff1d(places, drawn[columns])]
        note = f"listed genes with too few reads were left out: {first_few(absent, 20)}"
        settings = pipeline.settings.model_copy(update={"selection": genes.reading(columns)})
        return replace(pipeline, settings=settings), (note,) if absent else ()
