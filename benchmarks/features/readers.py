"""Each reader, against the library that one would otherwise use.

The peer only loads the file. seqplan also finds its layout, checks every count and describes it.
"""

import gzip
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from benchmarks.features.contest import Call, Contest
from benchmarks.features.lab import Lab
from benchmarks.features.sizes import Size
from seqplan_service.datasets.options import ReadOptions
from seqplan_service.datasets.reading import read_upload

Load = Callable[[Path], object]

TEXT: dict[str, Load] = {
    "pandas": partial(pd.read_csv, sep="\t", index_col=0),
    "pandas with pyarrow": partial(pd.read_csv, sep="\t", index_col=0, engine="pyarrow"),
}
_EXCEL = {"pandas with calamine": partial(pd.read_excel, engine="calamine", index_col=0)}
_WORKBOOK_SHARE = 30  # a workbook holds one gene in so many, as it is very slow to write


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


def ours(paths: list[Path]) -> object:
    return read_upload([(path.name, path) for path in paths], None, ReadOptions()).description


def theirs(load: Load, paths: list[Path]) -> object:
    return pd.concat(map(load, paths), axis=1) if len(paths) > 1 else load(paths[0])


def _cases(size: Size, folder: Path) -> Iterator[tuple[str, int, list[Path], dict[str, Load]]]:
    """Yield each format's name, genes, files and peers."""
    frame, genes, text = made_up(size.genes, size.samples), size.genes, folder / "counts.tsv"
    yield "table", genes, save_text(frame, text), TEXT
    yield "table, gzip", genes, save_text(frame, folder / "counts.tsv.gz"), TEXT
    yield "estimated counts", genes, save_text(made_up(genes, size.samples, True), text), TEXT
    across = save_text(frame.T.rename_axis("sample"), text)
    yield "samples in rows", genes, across, {"pandas": TEXT["pandas"]}  # too wide for pyarrow
    files = [save_text(frame[[name]], folder / f"{name}.txt", False)[0] for name in frame]
    bare = {name: partial(load, header=None) for name, load in TEXT.items()}
    yield "a file for each sample", genes, files, bare
    anndata.AnnData(frame.T).write_h5ad(folder / "counts.h5ad", compression="gzip")
    yield "h5ad", genes, [folder / "counts.h5ad"], {"anndata": anndata.read_h5ad}
    few = frame.iloc[: max(genes // _WORKBOOK_SHARE, 200)]
    few.to_excel(folder / "counts.xlsx")
    yield "xlsx", len(few), [folder / "counts.xlsx"], _EXCEL


def _post(lab: Lab, paths: list[Path]) -> None:
    with ExitStack() as opened:
        files = [("counts", opened.enter_context(path.open("rb"))) for path in paths]
        lab.running.http.post("/v1/datasets", files=files).raise_for_status()


def _ways(lab: Lab, paths: list[Path]) -> dict[str, Call]:
    return {
        "HTTP": partial(_post, lab, paths),
        "client": lambda: lab.running.client.upload(paths),
        "command": partial(lab.command, "inspect", *paths),
    }


def contests(sizes: Sequence[Size], lab: Lab) -> Iterator[Contest]:
    for size in sizes:
        for name, genes, paths, loads in _cases(size, lab.folder):
            known = size, f"{size.samples:,} × {genes:,}", size.samples * genes
            peers = {peer: partial(theirs, load, paths) for peer, load in loads.items()}
            yield Contest(name, *known, partial(ours, paths), peers, _ways(lab, paths))
