"""Writes the simulated pilot of the tutorial and the demo: counts.tsv.gz and samples.csv.

It has what makes real pilots hard: small differences in many genes, pathways whose genes move
together, tumours of varying purity, normal tissue that can resemble them, two batches and uneven
libraries.
"""

from pathlib import Path

import numpy as np
import pandas as pd

GENES, MARKERS, PATHWAYS, SAMPLES, READS = 1500, 120, 25, 30, 1e6
SEED = 4  # its 30 samples are neither unusually easy nor unusually hard to tell apart


def cohort(samples: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return genes × samples and the sheet. The genes are the same for any number of samples."""
    random = np.random.default_rng(SEED)
    abundance = random.normal(0, 2, GENES)
    dispersion = random.lognormal(np.log(0.12), 0.5, GENES)
    change = random.permutation(np.arange(GENES) < MARKERS) * random.normal(0, 0.55, GENES)
    pathway, loading = random.integers(PATHWAYS, size=GENES), random.normal(0.3, 0.15, GENES)
    batch_shift = random.normal(0, 0.1, GENES)

    is_tumour, is_autumn = np.arange(samples) % 2 == 1, np.arange(samples) % 30 >= 16
    tumour_like = is_tumour * random.beta(3, 1.2, samples) + random.normal(0, 0.15, samples)
    log_means = abundance + np.outer(tumour_like, change) + np.outer(is_autumn, batch_shift)
    log_means += random.normal(size=(samples, PATHWAYS))[:, pathway] * loading
    expression = random.gamma(1 / dispersion, dispersion * np.exp(log_means))
    depths = READS * random.lognormal(0, 0.3, (samples, 1))
    counts = random.poisson(depths * expression / expression.sum(axis=1, keepdims=True))

    names = pd.Index([f"sample{number}" for number in range(samples)], name="sample")
    genes = pd.Index([f"gene{number}" for number in range(GENES)], name="gene")
    columns = {
        "condition": np.where(is_tumour, "tumour", "normal"),
        "batch": np.where(is_autumn, "autumn", "spring"),
    }
    return pd.DataFrame(counts.T, genes, names), pd.DataFrame(columns, names)


if __name__ == "__main__":
    folder, (counts, sheet) = Path(__file__).parent, cohort(SAMPLES)
    counts.to_csv(folder / "counts.tsv.gz", sep="\t", compression={"method": "gzip", "mtime": 0})
    sheet.to_csv(folder / "samples.csv")
