import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from support.trained import applied, model_of, whole_fit


def cohort(folder, classes=None):
    counts = pd.read_csv(folder / "counts.tsv.gz", sep="\t", index_col=0)
    if classes is None:
        return counts
    status = pd.read_csv(folder / "samples.csv", index_col=0)["status"]
    status = status[status.isin(classes)]
    return counts[status.index].to_numpy().T, status.map(classes.index).to_numpy(), counts.index


def test_tuberculosis_in_london_predicts_south_africa(shared_data):
    london, (counts, labels, genes) = (
        cohort(shared_data / name, ["LTBI", "PTB"]) for name in ("tb_london", "tb_south_africa")
    )
    model = model_of(whole_fit(*london, selection="moderated-t", features=50))
    found = applied(model, counts, genes)
    assert roc_auc_score(labels, found.probabilities[:, 1]) >= 0.9
    assert np.mean(found.is_shallow | found.is_unlike) <= 0.05
    assert applied(model, np.random.default_rng(0).binomial(counts, 0.001), genes).is_shallow.all()


def test_kidney_is_flagged_by_a_model_of_glioma(shared_data):
    glioma, kidney = (cohort(shared_data / f"tcga_{name}_mirna") for name in ("glioma", "kidney"))
    genes, counts = glioma.index, glioma.to_numpy().T
    model = model_of(whole_fit(counts[::4], np.arange(128) % 2, genes))
    held_out = applied(model, np.delete(counts, np.s_[::4], axis=0), genes)
    assert np.mean(held_out.is_shallow | held_out.is_unlike) <= 0.05
    other = applied(model, kidney.reindex(genes, fill_value=0).to_numpy().T, genes)
    assert other.is_unlike.mean() > 0.99
