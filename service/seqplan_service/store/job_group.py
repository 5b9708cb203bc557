"""Writing a job's own group, in a form that xarray opens without seqplan."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from zarr.codecs import Crc32cCodec

from seqplan_service.store.committed import ARRAYS, PREDICTIONS, Committed, block_length
from seqplan_service.store.draft import FORMAT_VERSION, Draft
from seqplan_service.store.redaction import shared_spec
from seqplan_workers.arrays import Array
from seqplan_workers.outcomes import Status
from seqplan_workers.study import Study, Written

_CELL = ["replicate", "scenario", "pipeline"]
_PREDICTIONS_PER_CHUNK = 250_000
_STATUS_CODES = {
    "flag_values": [-2, *map(int, Status)],
    "flag_meanings": " ".join(["missing", *(status.name.lower() for status in Status)]),
}


def header_files(study: Study, versions: Mapping[str, str], with_data: bool) -> dict[str, bytes]:
    """Encode the group's attributes and every coordinate but `replicate`."""
    if not with_data:
        study = study.model_copy(update={"spec": shared_spec(study.spec)})
    draft = Draft(
        {
            "format_version": FORMAT_VERSION,
            "versions": dict(versions),
            "spec": study.spec,
            "study": study.model_dump(mode="json", exclude=None if with_data else {"datasets"}),
        }
    )
    draft.add("scenario", ["scenario"], np.arange(len(study.scenarios)))
    draft.add("pipeline", ["pipeline"], np.arange(len(study.pipelines)))
    draft.add("metric", ["metric"], np.array(study.metrics))
    for name, (dimension, values) in _labels(study).items():
        draft.add(name, [dimension], _column(values))
    if study.predicted_replicates and len(study.datasets) == 1:
        [facts] = study.datasets.values()
        draft.add("dataset_sample", ["dataset_sample"], np.array(facts.samples, dtype=object))
    if study.confusion_size:
        names = {study.class_names(scenario) for scenario in study.scenarios}
        classes = np.array(names.pop(), object) if len(names) == 1 else np.arange(study.classes)
        has_probabilities = study.predicted_replicates and len(study.predicted_shape) > 1
        for dimension in ARRAYS["confusion"][1] + ["class"] * has_probabilities:
            draft.add(dimension, [dimension], classes)
    return draft.take()


def result_files(committed: Committed, blocks: Iterable[range]) -> Iterator[dict[str, bytes]]:
    """Encode the chunks of each block in turn, and last the arrays' new shapes."""
    study, length = committed.study, block_length(committed.study)
    draft = Draft(checksums=_has_checksums(committed))
    draft.add("replicate", ["replicate"], np.arange(committed.replicates), chunks=[2**16])
    arrays = {}
    for field, (name, extra) in ARRAYS.items():
        empty = committed.read(field, range(0))
        if 0 not in empty.shape[1:]:
            chunks = [length, *study.active.shape, *empty.shape[3:]]
            if extra == ["metric"]:
                chunks[-1] = 1
            arrays[field] = draft.create(
                name,
                _CELL + extra,
                (committed.replicates, *empty.shape[1:]),
                empty.dtype,
                chunks,
                {"coordinates": " ".join(_labels(study))}
                | (_STATUS_CODES if field == "status" else {}),
            )
    shapes = draft.take()
    del shapes["zarr.json"]
    for rows in blocks:
        for field, array in arrays.items():
            array[rows.start : rows.stop] = committed.read(field, rows)
        yield draft.take()
    yield shapes


def prediction_files(committed: Committed, stored: Array) -> Iterator[dict[str, bytes]]:
    """Encode the chunks of held-out predictions that are new since `stored`, and last the shape."""
    study, replicates = committed.study, committed.predicted_replicates
    if not replicates:
        return
    cell = (len(study.pipelines), *study.predicted_shape)
    length = min(_PREDICTIONS_PER_CHUNK // math.prod(cell) + 1, study.predicted_replicates)
    draft = Draft()
    array = draft.create(
        PREDICTIONS,
        ["predicted_replicate", "scenario", "pipeline", "dataset_sample", "class"][: 2 + len(cell)],
        (replicates, len(study.scenarios), *cell),
        np.dtype(np.float32),
        (length, 1, *cell),
        {"coordinates": " ".join(_labels(study))},
    )
    shape = draft.take()
    del shape["zarr.json"]
    for scenario, first in enumerate(stored.tolist()):
        for start in range(0, replicates, length):
            rows = range(start, min(start + length, replicates))
            if first < rows.stop:
                array[rows.start : rows.stop, scenario] = committed.predictions(scenario, rows)
                yield draft.take()
    yield shape


def _has_checksums(committed: Committed) -> bool:
    """Arrays that were begun without checksums go on so, since all their chunks must be alike."""
    if not committed.stored.any():
        return True
    with committed.storage.group(committed.path) as group:
        values: Any = group["value"]
        return Crc32cCodec() in values.compressors


def _labels(study: Study) -> dict[str, tuple[str, list[Written]]]:
    """Return each field that varies, with its dimension and its values."""
    titles: list[Written] = [pipeline.title for pipeline in study.pipelines]
    labels = {"title": ("pipeline", titles)}
    sides: dict[str, Sequence[Any]] = {"scenario": study.scenarios, "pipeline": study.pipelines}
    for dimension, items in sides.items():
        for name in dict.fromkeys(name for item in items for name in item.fields):
            values = [item.fields.get(name) for item in items]
            if len(set(values)) > 1:
                labels[name] = (dimension, values)
    return labels


def _column(values: list[Written]) -> Array:
    if any(isinstance(value, str | bool) for value in values):
        return np.array(["" if value is None else str(value) for value in values])
    return np.array([np.nan if value is None else value for value in values])
