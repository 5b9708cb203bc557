"""A small made-up pilot, as a lab would have it."""

import numpy as np
import pandas as pd


def pilot_frames(samples=24, genes=520, seed=0, classes=("control", "treated")):
    """Return genes × samples counts and the sheet. Ten genes mark each class but the first."""
    random = np.random.default_rng(seed)
    names = [f"s{number}" for number in range(samples)]
    labels = np.resize(classes, samples)
    means = np.exp(random.normal(5, 1, (genes, 1))) * random.uniform(0.7, 1.4, samples)
    for place, name in enumerate(list(dict.fromkeys(classes))[1:]):
        means[10 * place : 10 * place + 10, labels == name] *= 2.5
    counts = random.poisson(means * random.gamma(8, 1 / 8, means.shape))
    index = pd.Index([f"g{number}" for number in range(genes)], name="gene")
    sheet = {
        "sample": names,
        "condition": labels,
        "lane": np.where(np.arange(samples) < samples // 2, "one", "two"),
    }
    return pd.DataFrame(counts, index, names), pd.DataFrame(sheet)


def write_pilot(folder, **sizes):
    """Write `counts.tsv` and `samples.csv`, and return their paths."""
    counts, sheet = pilot_frames(**sizes)
    counts.to_csv(folder / "counts.tsv", sep="\t")
    sheet.to_csv(folder / "samples.csv", index=False)
    return folder / "counts.tsv", folder / "samples.csv"
