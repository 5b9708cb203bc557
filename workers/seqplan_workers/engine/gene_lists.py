"""Pointing fixed lists of genes at the columns of a draw."""

from collections.abc import Mapping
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

    def bind(
        self, pipeline: NumberedPipeline, dataset_id: str | None, gene_ids: Indices | None
    ) -> tuple[NumberedPipeline, tuple[str, ...]]:
        """Return the pipeline ready to fit, and a fallback if the draw lacks some of its genes."""
        genes = pipeline.settings.selection
        if dataset_id is None or not isinstance(genes, GeneList):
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
