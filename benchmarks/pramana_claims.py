"""What a finished run of `pramana-2022` says of each of the paper's claims."""

import argparse
from pathlib import Path

import pandas as pd

from benchmarks.tables import print_table

AXES = ("samples", "dispersion", "de_fraction", "genes")


def by_axis(table: pd.DataFrame, column: str) -> list[dict[str, object]]:
    """Average each classifier over all scenarios, and then over those at each value of an axis."""
    table = table.assign(classifier=table["classifier"].str.partition("(")[0])
    parts = {"all": table} | {
        f"{axis} {value:g}": rows for axis in AXES for value, rows in table.groupby(axis)
    }
    return [
        {"scenarios": name, **rows.groupby("classifier")[column].mean()}
        for name, rows in parts.items()
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds summary.csv and ranks.csv")
    folder = parser.parse_args().folder
    accuracy = pd.read_csv(folder / "summary.csv").query("metric == 'accuracy'")
    print_table("Mean accuracy", by_axis(accuracy, "mean"))
    print_table(
        "Mean rank, where 4 is best", by_axis(pd.read_csv(folder / "ranks.csv"), "mean_rank")
    )


if __name__ == "__main__":
    main()
