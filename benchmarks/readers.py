"""Each reader against the library that one would otherwise use: python -m benchmarks.readers.

The peer only loads the file. seqplan also finds its layout, checks every count and describes it.
Each is run in a fresh process, whose peak memory includes its imports.
"""

import argparse
import gzip
import multiprocessing
import resource
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from benchmarks.tables import print_table
from benchmarks.timing import cpu_seconds
from seqplan_service.datasets.options import ReadOptions
from seqplan_service.datasets.reading import read_upload
from seqplan_workers.numerics.binomial import thin

Load = Callable[[Path], object]


def made_up(genes: int, samples: int, fractional: bool = False) -> pd.DataFrame:
    random = np.random.default_rng(0)
    means = random.lognormal(3, 2.5, (genes, 1)).astype(np.float32)
    counts = np.floor(means * random.standard_exponential((genes, samples), np.float32))
    if fractional:
        counts = counts + (counts % 3 == 1) * random.integers(1000, size=counts.shape) / 1000
    names = pd.Index([f"ENSG{number:011}" for number in range(genes)], name="gene_id")
    values = counts.round(3) if fractional else counts.astype(np.int32)
    return pd.DataFrame(values, names, [f"S{number}" for number in range(samples)])


def save_text(frame: pd.DataFrame, path: Path, header: bool = True) -> list[Path]:
    table = pa.Table.from_pandas(frame.reset_index(), preserve_index=False)
    options = pyarrow.csv.WriteOptions(include_header=header, delimiter="\t", quoting_style="none")
    with gzip.open(path, "wb", 1) if path.suffix == ".gz" else path.open("wb") as stream:
        pyarrow.csv.write_csv(table, stream, options)
    return [path]


def cases(folder: Path, quick: bool) -> Iterator[tuple[str, list[Path], str, Load]]:
    genes, many = (6_000, 100) if quick else (60_000, 1_000)
    csv = "pandas.read_csv", partial(pd.read_csv, sep="\t", index_col=0)
    usual = made_up(genes, 100)
    yield "table, 700 × 37", save_text(made_up(700, 37), folder / "a.tsv"), *csv
    yield f"table, {genes:,} × 100, gzip", save_text(usual, folder / "a.tsv.gz"), *csv
    yield f"table, {genes:,} × {many:,}", save_text(made_up(genes, many), folder / "a.tsv"), *csv
    estimated = save_text(made_up(genes, many // 4, True), folder / "a.tsv")
    yield f"estimated counts, {genes:,} × {many // 4:,}", estimated, *csv
    across = save_text(usual.T.rename_axis("sample"), folder / "a.tsv")
    yield f"samples in rows, {genes:,} × 100", across, *csv
    files = [save_text(usual[[name]], folder / f"{name}.txt", False)[0] for name in usual][:48]
    yield f"48 HTSeq files of {genes:,} genes", files, *csv
    usual.iloc[: genes // 6, :24].to_excel(folder / "a.xlsx")
    excel = "pandas.read_excel (calamine)", partial(pd.read_excel, engine="calamine", index_col=0)
    yield f"xlsx, {genes // 6:,} × 24", [folder / "a.xlsx"], *excel
    anndata.AnnData(usual.T).write_h5ad(folder / "a.h5ad", compression="gzip")
    yield f"h5ad, {genes:,} × 100", [folder / "a.h5ad"], "anndata.read_h5ad", anndata.read_h5ad


def ours(paths: list[Path]) -> object:
    return read_upload([(path.name, path) for path in paths], None, ReadOptions()).description


def theirs(load: Load, paths: list[Path]) -> object:
    return pd.concat(map(load, paths), axis=1) if len(paths) > 1 else load(paths[0])


def measure(read: Callable[[list[Path]], object], paths: list[Path]) -> tuple[float, float]:
    """Return CPU seconds and peak megabytes."""
    seconds = cpu_seconds(lambda: read(paths), warm_up=paths[0].stat().st_size < 1e7)
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def thinning_rows(quick: bool) -> Iterator[dict[str, object]]:
    counts = made_up(6_000 if quick else 60_000, 37).to_numpy().T.copy()
    for share in (0.01, 0.1, 0.5):
        own = cpu_seconds(partial(thin, counts, np.full(len(counts), share), 1))
        peer = cpu_seconds(partial(np.random.default_rng(1).binomial, counts, share))
        yield {"share kept": share, "ns a count": own / counts.size * 1e9, "× NumPy": peer / own}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    quick = parser.parse_args().quick
    # Children of this process would start with its peak memory as their own.
    context = multiprocessing.get_context("forkserver")
    rows = []
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool,
    ):
        pool.submit(int).result()
        for name, paths, peer, load in cases(Path(folder), quick):
            seconds, memory = pool.submit(measure, ours, paths).result()
            peer_seconds, peer_memory = pool.submit(measure, partial(theirs, load), paths).result()
            rows.append(
                {
                    "input": name,
                    "seconds": seconds,
                    "peak MB": memory,
                    "peer": peer,
                    "peer's MB": peer_memory,
                    "× the peer": peer_seconds / seconds,
                }
            )
    print_table("Reading counts", rows)
    print_table("Binomial thinning", list(thinning_rows(quick)))


if __name__ == "__main__":
    main()
