"""A small made-up cohort, as files to upload."""

import numpy as np

from seqplan_service.datasets.options import ReadOptions
from seqplan_service.datasets.reading import read_upload


def cohort_files(folder):
    rng, ill = np.random.default_rng(3), np.arange(24) % 2
    means = rng.uniform(20, 500, (120, 1)) * np.where(np.arange(120)[:, None] < 6, 1 + ill, 1)
    counts = rng.negative_binomial(8, 8 / (8 + means))
    names = [f"patient{number}" for number in range(24)]
    table = [["gene", *names], *([f"G{gene}", *row] for gene, row in enumerate(counts))]
    sheet = [["sample", "status"], *zip(names, np.where(ill, "ill", "healthy"), strict=True)]
    for name, rows in (("counts.csv", table), ("sheet.csv", sheet)):
        (folder / name).write_text("\n".join(",".join(map(str, row)) for row in rows))
    return [("counts.csv", folder / "counts.csv")], ("sheet.csv", folder / "sheet.csv")


def dataset_in(files):
    return read_upload(*files, ReadOptions(label="status")).dataset()


def dataset_spec(dataset_id, model="resample", replicates=6):
    return {
        "seed": 1,
        "replicates": replicates,
        "data": {"model": model, "dataset": dataset_id, "samples": [12, 16]},
        "analysis": {
            "transform": "log-cpm",
            "selection": "t-test",
            "features": 5,
            "classifier": "lda",
        },
        "metrics": ["error"],
    }
