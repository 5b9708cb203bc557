"""A stored dataset: an upload's counts, with the sheet and classes that it came with, or others."""

import json
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from pydantic import BaseModel

from seqplan_service.catalogue.datasets import Whereabouts
from seqplan_service.datasets.labels import Labelling
from seqplan_service.datasets.upload import Upload, unlabelled
from seqplan_service.datasets.zarr_layout import load, load_facts, load_sheet
from seqplan_service.store.paths import dataset_path
from seqplan_service.store.storage import Storage
from seqplan_workers.dataset import DatasetFacts


class LaterAnnotation(BaseModel, frozen=True):
    """All that can change after an upload. It is small, so the catalogue holds it."""

    sheet: dict[str, list[str]]
    notes: list[str]
    labelling: Labelling | None
    facts: DatasetFacts | None

    @classmethod
    def of(cls, upload: Upload) -> Self:
        facts = upload.facts if upload.labelling else None
        return cls(sheet=upload.sheet, notes=upload.notes, labelling=upload.labelling, facts=facts)

    def text(self) -> str:
        """In ASCII, so that its length is its size."""
        return json.dumps(self.model_dump(mode="json"))


@dataclass(frozen=True)
class StoredDataset:
    storage: Storage
    whereabouts: Whereabouts

    def upload(self) -> Upload:
        with self.storage.group(self._path) as group:
            upload = load(group)
        if later := self._later:
            return replace(upload, sheet=later.sheet, notes=later.notes, labelling=later.labelling)
        return upload

    def facts(self) -> DatasetFacts:
        """All but the counts, or SpecError if no label is chosen."""
        if later := self._later:
            if later.facts is None:
                raise unlabelled(list(later.sheet))
            return later.facts
        with self.storage.group(self._path) as group:
            return load_facts(group)

    def sheet(self) -> dict[str, list[str]]:
        """Of every sample, whichever classes are chosen."""
        if later := self._later:
            return later.sheet
        with self.storage.group(self._path) as group:
            return load_sheet(group)

    @property
    def _path(self) -> str:
        return dataset_path(self.whereabouts.upload)

    @cached_property
    def _later(self) -> LaterAnnotation | None:
        text = self.whereabouts.annotation
        return LaterAnnotation.model_validate(json.loads(text)) if text else None
