"""The published marker recovery of the Ghaffari study.

`ghaffari_recovery.csv` holds two thirds of the rows of Tables 2 to 6 of Ghaffari, Yousefi, Johnson,
Ivanov and Dougherty, BMC Bioinformatics 14:307 (2013). Its `published_replicates` is what each
row's digits imply.
"""

from pathlib import Path

import pandas as pd

BANDS = {"pct_under_8": range(8), "pct_8": [8], "pct_9": [9], "pct_10": [10]}


def published_rows() -> pd.DataFrame:
    return read_rows(Path(__file__).with_name("ghaffari_recovery.csv"))


def read_rows(file: Path) -> pd.DataFrame:
    return pd.read_csv(file, dtype={"reads": str}).fillna({"noise": 0.0})
