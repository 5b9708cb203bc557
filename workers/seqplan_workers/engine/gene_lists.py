"""Pointing fixed lists of genes at the columns of a draw."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from seqplan_workers.arrays import Indices
from seqplan_workers.engine.fitting import NumberedPipeline
from seqplan_workers.selections.gene_list import GeneList
from seqplan_workers.wording import first_few


class GeneLists:
    """The lists of one dataset's pipelines."""

    def __init__(self, gene_names: Sequence[str]) -> None:
        self._names = gene_names
        self._places: dict[int, Indices] = {}

    def bind(
        self, pipeline: NumberedPipeline, gene_ids: Indices | None
    ) -> tuple[NumberedPipeline, tuple[str, ...]]:
        """Return the pipeline ready to fit, and a fallback if the draw lacks some of its genes."""
        genes = pipeline.settings.selection
        if not isinstance(genes, GeneList):
            return pipeline, ()
        if pipeline.selection not in self._places:
            self._places[pipeline.selection] = genes.places_in(self._names)
        places = self._places[pipeline.selection]
        drawn = np.arange(len(self._names)) if gene_ids is None else gene_ids
        columns = np.flatnonzero(np.isin(drawn, places))
        absent = [self._names[place] for place in np.setdiff1d(places, drawn[columns])]
        note = f"listed genes with too few reads were left out: {first_few(absent, 20)}"
        settings = pipeline.settings.model_copy(update={"selection": genes.reading(columns)})
        return replace(pipeline, settings=settings), (note,) if absent else ()
