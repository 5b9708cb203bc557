"""The columns that every table starts with."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import chain

import numpy as np
import pandas as pd

from seqplan_workers.arrays import Array
from seqplan_workers.quantities import parse_reads
from seqplan_workers.study import Pipeline, Scenario, Study, Written


def field_columns(parts: Sequence[Scenario] | Sequence[Pipeline]) -> dict[str, Array]:
    """Each field's value in every scenario or pipeline. Objects keep 60 from becoming 60.0."""
    columns = {}
    for name in dict.fromkeys(name for part in parts for name in part.fields):
        values = [part.fields.get(name) for part in parts]
        uniform = {type(value) for value in values} in ({int}, {float}, {bool})
        columns[name] = np.array(values, dtype=None if uniform else object)
    return columns


def scenario_columns(study: Study) -> dict[str, Array]:
    """Each scenario's size and depth as numbers, however the spec wrote them."""
    depths = [_asked_depth(s.fields.get("reads")) or s.shape.reads for s in study.scenarios]
    return {
        "training_samples": np.array([sum(s.shape.training) for s in study.scenarios]),
        "reads_per_sample": np.array(depths, dtype=float),
    }


def class_names(study: Study) -> list[str]:
    """Those of all its scenarios."""
    return list(dict.fromkeys(chain.from_iterable(map(study.class_names, study.scenarios))))


@lru_cache(1024)
def _asked_depth(written: Written) -> float | None:
    try:
        return sum(parse_reads(written)) / 2
    except ValueError:  # a word such as `sage`, or the depth was left as it is
        return None


def table(
    study: Study, scenarios: Array, pipelines: Array, columns: Mapping[str, Array]
) -> pd.DataFrame:
    """Put the settings of each row's scenario and pipeline before its own columns."""
    return pd.DataFrame(
        {
            "scenario": scenarios,
            "pipeline": pipelines,
            **{name: values[scenarios] for name, values in field_columns(study.scenarios).items()},
            **{name: values[pipelines] for name, values in field_columns(study.pipelines).items()},
            **{name: values[scenarios] for name, values in scenario_columns(study).items()},
            **columns,
        },
        copy=False,
    )


def table_of_cells(study: Study, keep: Array, columns: Mapping[str, Array]) -> pd.DataFrame:
    """Give a row to each true cell of `keep`, which is scenario × pipeline × anything else.

    The columns are broadcast against it.
    """
    scenarios, pipelines, *_ = np.nonzero(keep)
    kept = {name: np.broadcast_to(values, keep.shape)[keep] for name, values in columns.items()}
    return table(study, scenarios, pipelines, kept)


def table_of_records(study: Study, records: list[tuple], names: Sequence[str]) -> pd.DataFrame:
    """Give a row to each (scenario, pipeline, *values)."""
    own = pd.DataFrame(records, columns=["scenario", "pipeline", *names])
    scenarios, pipelines = (own[name].to_numpy(int) for name in ("scenario", "pipeline"))
    return table(study, scenarios, pipelines, {name: own[name].to_numpy() for name in names})
