"""Through HTTP, against the paper and against SciPy and scikit-learn."""

import numpy as np
import pytest
from scipy.stats import ttest_ind
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from support.servers import run_job
from tests.end_to_end.http.common import table

# Ghaffari et al. (2013), Tables 2 to 6: reads, noise, correlation, samples, the replicates behind
# the row, and the percentage of them that recovered under 8, 8, 9 and 10 markers.
PUBLISHED = [
    ("latent", 0.05, 0.4, 60, 120_000, (5.4733, 15.8242, 40.4508, 38.2517)),
    ("latent", 0.05, 0.8, 120, 120_000, (0.1742, 0.4692, 2.6925, 96.6642)),
    ("1K-50K", 0.05, 0.4, 120, 5000, (69.98, 20.48, 8.64, 0.90)),
    ("sage", 0.05, 0.4, 180, 10_000, (0.88, 7.53, 39.10, 52.49)),
    ("25M-25.05M", 0.05, 0.4, 60, 5000, (28.90, 32.36, 30.38, 8.36)),
    ("250K-300K", 0.05, 0.8, 60, 5000, (40.94, 22.42, 24.12, 12.52)),
    ("25M-25.05M", 0.05, 0.8, 180, 5000, (0.58, 1.90, 8.90, 88.62)),
    ("5M-5.05M", 0.1, 0.4, 120, 5000, (1.46, 9.38, 41.20, 47.96)),
    ("sage", 0.1, 0.8, 60, 10_000, (73.14, 16.55, 8.57, 1.74)),
    ("100M-100.05M", 0.1, 0.8, 120, 5000, (4.54, 7.88, 23.64, 63.94)),
]
REPLICATES = 400
PEERS = {
    "lda": LinearDiscriminantAnalysis(priors=[0.5, 0.5]),
    "knn": KNeighborsClassifier(3),
    "svm": SVC(C=1, gamma=0.1),
}


@pytest.fixture(scope="module")
def recovery(api):
    fields = ("reads", "noise", "correlation", "samples")
    spec = {
        "seed": 2013,
        "replicates": REPLICATES,
        "keep_counts": 0,
        "data": [
            {"model": "gaussian-poisson", **dict(zip(fields, row, strict=False))}
            for row in PUBLISHED
        ],
        "analysis": {"selection": "t-test", "classifier": "lda"},
        "evaluation": {"test_samples": 2},
    }
    return table(api, f"/v1/jobs/{run_job(api, spec)['id']}/recovery.csv")


@pytest.mark.parametrize("scenario", range(len(PUBLISHED)))
def test_marker_recovery_matches_the_paper(recovery, scenario):
    reads, *_, samples, their_replicates, percentages = PUBLISHED[scenario]
    rows = recovery[recovery["scenario"] == scenario]
    assert set(zip(rows["reads"], rows["samples"], strict=True)) == {(reads, samples)}
    ours = np.bincount(np.maximum(rows["recovered"] - 7, 0), rows["probability"], minlength=4)
    theirs = np.array(percentages) / 100
    variance = theirs * (1 - theirs) / their_replicates + ours * (1 - ours) / REPLICATES
    np.testing.assert_array_less(np.abs(ours - theirs), 4 * np.sqrt(variance) + 0.005)


@pytest.fixture(scope="module")
def analysed(api):
    spec = {
        "seed": 5,
        "replicates": 2,
        "keep_counts": 1,  # so the second replicate is drawn again
        "data": {"model": "gaussian-poisson", "samples": 60, "reads": ["latent", "250K", "25M"]},
        "analysis": {"selection": ["markers", "t-test"], "classifier": list(PEERS)},
    }
    return f"/v1/jobs/{run_job(api, spec)['id']}"


@pytest.mark.parametrize("replicate", [0, 1])
@pytest.mark.parametrize("scenario", [0, 1, 2])
def test_downloaded_counts_analysed_afresh_give_the_same_errors(api, analysed, scenario, replicate):
    counts = f"{analysed}/counts/{scenario}/{replicate}.csv"
    lines = api.get(counts, params={"part": "training"}).text.splitlines()[1:]
    labels = np.loadtxt(lines, delimiter=",", usecols=1)
    training = np.loadtxt(lines, delimiter=",", usecols=range(3, 20_003))
    t = ttest_ind(training[labels == 1], training[labels == 0]).statistic
    chosen = {"markers": np.arange(10), "t-test": np.sort(np.argsort(-np.abs(t))[:10])}
    errors = table(api, f"{analysed}/replicates.csv", scenario=scenario, replicate=replicate)
    assert len(errors) == 6
    for row in errors.itertuples():
        genes = chosen[row.selection]
        test = table(api, counts, part="test", genes=",".join(map(str, genes)))
        peer = make_pipeline(StandardScaler(), PEERS[row.classifier]).fit(
            training[:, genes], labels
        )
        wrong = (peer.predict(test.iloc[:, 3:].to_numpy()) != test["label"]).sum()
        # A test sample within the solver's tolerance of the SVM's boundary may fall either way.
        assert abs(wrong - round(row.value * 3000)) <= (2 if row.classifier == "svm" else 0)
