"""A small made-up cohort, as files to upload."""

import pandas as pd

from seqplan_service.datasets.options import ReadOptions
from seqplan_service.datasets.reading import read_upload
from tests.end_to_end.labs import pilot_frames


def cohort_files(folder):
    """The made-up pilot, with sample names that stand out wherever they leak."""
    counts, sheet = pilot_frames(genes=120, classes=("healthy", "ill"))
    names = [f"patient{number}" for number in range(len(sheet))]
    counts.rename(index=str.upper).set_axis(names, axis=1).to_csv(folder / "counts.csv")
    sheet = pd.DataFrame({"sample": names, "status": sheet["condition"]})
    sheet.to_csv(folder / "sheet.csv", index=False)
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
