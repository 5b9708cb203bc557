"""A finished run of `ghaffari-2013` beside the paper's tables and claims.

    seqplan run ghaffari-2013 --out ghaffari
    python -m benchmarks.ghaffari_paper ghaffari

The exit status is 1 if a cell is outside its tolerance.
"""

import argparse
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.tables import print_table
from support.ghaffari_tables import BANDS, published_rows, read_rows

SCENARIO = ["reads", "noise", "correlation", "samples"]
DEEP = ["5M-5.05M", "100M-100.05M"]
RISING = ["1K-50K", "sage", "250K-300K", "500K-550K", DEEP[0]]


def compare_recovery(recovery: pd.DataFrame, summary: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each published cell that the run covers, in percentage points.

    A cell matches within four standard errors, the paper's and the run's combined, plus 0.5.
    """
    pipeline = summary.query("selection == 't-test'")["pipeline"].min()
    chosen = recovery[recovery["pipeline"] == pipeline]
    sizes = summary.query("pipeline == @pipeline and metric == 'error'")[[*SCENARIO, "replicates"]]
    band_of = {found: band for band, counts in BANDS.items() for found in counts}
    banded = chosen.assign(band=chosen["recovered"].map(band_of), run=100 * chosen["probability"])
    run = banded.groupby([*SCENARIO, "band"], as_index=False)["run"].sum()
    paper = published_rows().melt(
        ["table", *SCENARIO, "published_replicates"], list(BANDS), "band", "paper"
    )
    cells = paper.merge(run).merge(sizes)
    cells["difference"] = cells["run"] - cells["paper"]
    cells["se"] = np.sqrt(
        cells["paper"] * (100 - cells["paper"]) / cells["published_replicates"]
        + cells["run"] * (100 - cells["run"]) / cells["replicates"]
    )
    cells["matches"] = cells["difference"].abs() <= 4 * cells["se"] + 0.5
    return cells


def check_claims(summary: pd.DataFrame) -> Iterator[dict[str, object]]:
    """Yield each claim with the share of the study's like-for-like comparisons that bear it out."""
    errors = summary.query("metric == 'error'")
    counts = errors.query("reads != 'latent'")
    latent = errors.query("reads == 'latent'")
    for selection in ("markers", "t-test"):
        pairs = _pairs(latent, counts, "reads", "noise").query("selection == @selection")
        yield _claim(f"latent data has lower error than counts ({selection})", pairs)
    for shallow, deep in [*pairwise(RISING), DEEP]:
        yield _claim(f"{deep} has lower error than {shallow}", _by(counts, "reads", deep, shallow))
    for few, many in ((60, 120), (120, 180)):
        pairs = _by(errors, "samples", many, few)
        yield _claim(f"{many} samples give lower error than {few}", pairs)
        yield _claim(f"{many} samples give a smaller SD than {few}", pairs, "sd")
    for kind, rows in (("counts", counts), ("latent data", latent)):
        for first, second in (("knn", "lda"), ("svm", "lda"), ("svm", "knn")):
            pairs = _by(rows, "classifier", first, second)
            yield _claim(f"on {kind}, {first} beats {second}", pairs)


def _by(rows: pd.DataFrame, field: str, first: object, second: object) -> pd.DataFrame:
    return _pairs(rows[rows[field] == first], rows[rows[field] == second], field)


def _pairs(first: pd.DataFrame, second: pd.DataFrame, *differing: str) -> pd.DataFrame:
    same = [field for field in [*SCENARIO, "selection", "classifier"] if field not in differing]
    return first.merge(second, on=same, suffixes=("", "_other"))


def _claim(words: str, pairs: pd.DataFrame, column: str = "mean") -> dict[str, object]:
    gains = 100 * (pairs[f"{column}_other"] - pairs[column])
    return {
        "claim": words,
        "holds in": f"{(gains > 0).sum()} of {len(gains)}",
        "mean gain (points)": gains.mean(),
        "least": gains.min(),
        "most": gains.max(),
    }


def _agreement(name: object, cells: pd.DataFrame) -> dict[str, object]:
    distances = cells["difference"].abs()
    # From the pooled share, since a rare band that is empty in the run has no error of its own.
    theirs, ours = cells["published_replicates"], cells["replicates"]
    pooled = (cells["paper"] * theirs + cells["run"] * ours) / (theirs + ours)
    errors = np.sqrt(pooled * (100 - pooled) * (1 / theirs + 1 / ours))
    return {
        "table": name,
        "rows": len(cells) // len(BANDS),
        "cells matched": f"{cells['matches'].sum()} of {len(cells)}",
        "mean difference (points)": distances.mean(),
        "largest": distances.max(),
        "largest in standard errors": (distances / errors).max(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="holds recovery.csv and summary.csv")
    parser.add_argument("--cells", action="store_true", help="list every cell")
    options = parser.parse_args()
    summary = read_rows(options.folder / "summary.csv")
    cells = compare_recovery(read_rows(options.folder / "recovery.csv"), summary)
    tables = [_agreement(*table) for table in [*cells.groupby("table"), ("all", cells)]]
    print_table(f"Marker recovery, {cells['replicates'].min():,} replicates", tables)
    listed = cells if options.cells else cells[~cells["matches"]]
    if len(listed):
        columns = [*SCENARIO, "band", "paper", "run", "se", "matches"]
        print_table("Cells", listed.sort_values(SCENARIO)[columns].to_dict("records"))
    print_table("The paper's claims", list(check_claims(summary)))
    means = summary.query("metric == 'error' and correlation == 0.8 and noise < 0.1")
    means = means[means["reads"].isin(["latent", *RISING[:3], "25M-25.05M", "50M-50.05M"])]
    means = means.assign(pipeline=means["classifier"] + ", " + means["selection"])
    grid = means.pivot_table("mean", ["samples", "reads"], "pipeline", sort=False) * 100
    rows = grid.loc[[60, 180]].reset_index().to_dict("records")
    print_table("Mean error (%) in the scenarios of Figures 3 to 5", rows)
    missing = len(BANDS) * len(published_rows()) - len(cells)
    if missing or not cells["matches"].all():
        raise SystemExit(f"{(~cells['matches']).sum()} cells differ, and {missing} were not run")


if __name__ == "__main__":
    main()
