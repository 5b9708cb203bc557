"""Writes the simulated pilot that the tutorial uses: counts.tsv.gz and samples.csv."""

from pathlib import Path

import pandas as pd

from seqplan import Client

SPEC = {
    "seed": 1,
    "replicates": 1,
    "data": {
        "model": "transcriptome",
        "samples": 30,
        "reads": "1M",
        "genes": 1000,
        "markers": 30,
        "fold_change": 2,
        "marker_cpm": 30,
        "marker_correlation": 0.1,
    },
}

if __name__ == "__main__":
    with Client.local(workers=1) as client:
        pilot = client.submit(SPEC).wait().counts()
    folder = Path(__file__).parent
    counts = pilot.to_df().T.rename_axis("gene")
    counts.to_csv(folder / "counts.tsv.gz", sep="\t", compression={"method": "gzip", "mtime": 0})
    sheet = {
        "sample": pilot.obs_names,
        "condition": ["tumour" if label else "normal" for label in pilot.obs["label"]],
        "batch": ["spring" if number < 16 else "autumn" for number in range(pilot.n_obs)],
    }
    pd.DataFrame(sheet).to_csv(folder / "samples.csv", index=False)
