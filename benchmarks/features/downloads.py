"""Each download, made afresh, against pandas, SciPy, pyarrow and anndata.

The results are made up, as their cost is the same. In this process they are held in memory, as the
peers' are; a server reads them from its store.
"""

import io
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from scipy import stats

from benchmarks.features.contest import Call, Contest, scaled
from benchmarks.features.lab import Lab
from benchmarks.features.sizes import SMALL, USUAL, Size
from seqplan import Job
from seqplan_service.downloads import matrices, writers
from seqplan_service.downloads.frames import write_frames
from seqplan_service.render import figures, report
from seqplan_service.tables.by_name import TABLES, table_frames
from seqplan_service.tables.densities import POINTS
from seqplan_workers.arrays import Array
from seqplan_workers.engine.counts import Counts, draw_counts
from support.held import Held
from support.specs import simulated

# Slow peers are timed on so many densities or rows, and scaled up.
_PEER_CELLS = 10
_PEER_ROWS = 100_000


def _results(size: Size) -> Held:
    """The features are an axis too, so a wide job has ten times the pipelines."""
    data = {
        "samples": [size.samples + more for more in (0, 10, 20)],
        "reads": size.reads if size is SMALL else [size.reads * 2**step for step in range(9)],
        "genes": size.genes,
        "high_variance_genes": size.genes // 10,
    }
    analysis = {
        "classifier": ["lda", "knn", "svm"],
        "selection": ["t-test", "variance"],
        "features": list(range(size.features, 0, -USUAL.features)),
    }
    return simulated(size.replicates, data, analysis)


def _long(values: Array) -> pd.DataFrame:
    replicate, scenario, pipeline = np.indices(values.shape, dtype=np.int32).reshape(3, -1)
    columns = {"replicate": replicate, "scenario": scenario, "pipeline": pipeline}
    return pd.DataFrame({**columns, "value": values.ravel()})


def _settings(results: Held) -> pd.DataFrame:
    """The columns that every table starts with."""
    return TABLES["ranks"](results).iloc[:, :-3].set_index(["scenario", "pipeline"])


def _pandas_summary(frame: pd.DataFrame, settings: pd.DataFrame) -> str:
    groups = frame.groupby(["scenario", "pipeline"])["value"]
    moments = groups.agg(["count", "mean", "sem", "std"])
    return settings.join([moments, groups.quantile([0.05, 0.5, 0.95]).unstack()]).to_csv()


def _pandas_recovery(frame: pd.DataFrame, settings: pd.DataFrame) -> str:
    return settings.join(frame.groupby(["scenario", "pipeline"])["value"].value_counts()).to_csv()


def _scipy_densities(values: Array) -> None:
    for cell in values.reshape(len(values), -1).T[:_PEER_CELLS]:
        stats.gaussian_kde(cell)(np.linspace(cell.min(), cell.max(), POINTS))


def _scipy_ranks(values: Array, settings: pd.DataFrame) -> str:
    ranks = stats.rankdata(-values, axis=-1)
    return settings.assign(mean=ranks.mean(axis=0).ravel(), se=stats.sem(ranks).ravel()).to_csv()


def _arrow_csv(frame: pd.DataFrame) -> None:
    pyarrow.csv.write_csv(pa.Table.from_pandas(frame), io.BytesIO())


def _arrow_table(frame: pd.DataFrame, settings: pd.DataFrame) -> None:
    _arrow_csv(frame.join(settings, ["scenario", "pipeline"]).assign(metric="error", status="ok"))


def _table_peers(results: Held) -> dict[str, dict[str, Call | float]]:
    values, settings = results.values(results.study.metrics[0]), _settings(results)
    piece = _long(values[: -(-_PEER_ROWS // values[0].size)])
    replicates = scaled(partial(_arrow_table, piece, settings), len(piece) / values.size)
    densities = scaled(partial(_scipy_densities, values), _PEER_CELLS / values[0].size)
    densities += scaled(partial(_arrow_csv, TABLES["densities"](results)), 1)
    return {
        "summary": {"pandas": partial(_pandas_summary, _long(values), settings)},
        "recovery": {"pandas": partial(_pandas_recovery, _long(results.recovered()), settings)},
        "densities": {"SciPy (scaled up) and pyarrow": densities},
        "ranks": {"SciPy": partial(_scipy_ranks, values, settings)},
        "replicates": {"pandas and pyarrow (scaled up)": replicates},
    }


def _table(file: Path, results: Held, name: str) -> None:
    write_frames(file, table_frames(replace(results), name), "csv")


def _figures(results: Held) -> list[bytes]:
    results = replace(results)
    return [figures.render(results, name, "png") for name in figures.available(results)]


class _Served:
    """A stored job. The server keeps what it has made, so each call first outdates that."""

    def __init__(self, lab: Lab, job_id: str) -> None:
        self._lab, self._id = lab, job_id
        self._replicates = count()

    def job(self) -> Job:
        job = self._lab.running.client.job(self._id)
        return job.share(not job.status["shared"])

    def get(self, path: str) -> None:
        self._lab.fetch(f"/v1/jobs/{self.job().id}/{path}")

    def table(self, name: str) -> dict[str, Call]:
        return {"HTTP": lambda: self.get(f"{name}.csv"), "client": lambda: self.job().table(name)}

    def counts(self, suffix: str) -> dict[str, Call]:
        ways = {"HTTP": lambda: self.get(f"counts/0/{next(self._replicates)}.{suffix}")}
        by_client = {"client": lambda: self.job().counts(0, next(self._replicates))}
        return ways | by_client if suffix == "h5ad" else ways


def _of_results(size: Size, results: Held, served: _Served, lab: Lab) -> Iterator[Contest]:
    file, values, peers = lab.folder / "download", results.outcomes.values, _table_peers(results)
    known = size, f"{len(values):,} replicates × {values[0].size:,}", values.size
    for name in [*TABLES, "replicates"]:
        ours = partial(_table, file, results, name)
        yield Contest(f"{name}.csv", *known, ours, peers.get(name, {}), served.table(name))
    ways = {
        "HTTP": lambda: served.get("report.pdf"),
        "client": lambda: served.job().save_report(file),
    }
    yield Contest("report.pdf", *known, lambda: report.render(replace(results)), ways=ways)
    ways = {
        "command": lambda: lab.command("download", served.job().id, "--out", lab.folder / "all")
    }
    yield Contest("figures; by command, all files", *known, lambda: _figures(results), ways=ways)
    ways = {
        "HTTP": lambda: served.get("results.zarr.zip"),
        "client": lambda: served.job().to_xarray(),
    }
    archive = partial(writers.archive, file, lab.source(size.name))
    yield Contest("results.zarr.zip", *known, archive, ways=ways)


def _frame(counts: Counts) -> pd.DataFrame:
    return pd.DataFrame(counts.matrix, counts.sample_names, counts.gene_names)


def _of_counts(size: Size, results: Held, served: _Served, file: Path) -> Iterator[Contest]:
    counts, known = draw_counts(results.study, 0, 0), (size, size.shape, size.cells)
    peers = {
        "NumPy": lambda: np.savetxt(file, counts.matrix, "%d", ","),
        "pyarrow": lambda: _arrow_csv(_frame(counts)),
    }
    ours = partial(matrices.write_csv, file, lambda _: counts)
    yield Contest("counts as CSV", *known, ours, peers, served.counts("csv"))
    peers = {"anndata": partial(_anndata, file, counts)}
    ours = partial(matrices.write_h5ad, file, lambda _: counts)
    yield Contest("counts as h5ad", *known, ours, peers, served.counts("h5ad"))


def _anndata(file: Path, counts: Counts) -> None:
    data = anndata.AnnData(_frame(counts))
    data.obs["label"], data.var["marker"] = counts.labels, counts.markers
    data.obs["set"] = np.where(counts.is_test, "test", "training")
    data.write_h5ad(file)


def contests(sizes: Sequence[Size], lab: Lab) -> Iterator[Contest]:
    held = {size: _results(size) for size in sizes}
    for size, results in held.items():
        lab.store(results, size.name)
    for size, results in held.items():
        served = _Served(lab, size.name)
        yield from _of_results(size, results, served, lab)
        yield from _of_counts(size, results, served, lab.folder / "download")
