"""Poisson and negative binomial LDA against R's PoiClaClu and NBLDA, and against SciPy."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from seqplan_workers.classifiers.nblda import Nblda, moment_dispersions
from seqplan_workers.classifiers.plda import Plda
from seqplan_workers.classifiers.power import POWERS, best_power, chi_squares
from tests.workers.classifiers.cases import problem, training_of


def assert_close(found, golden):
    np.testing.assert_allclose(found, golden, rtol=1e-9)


@pytest.fixture(scope="module", params=["C", "F"])
def cohort(r_values, request):
    known, new = (
        np.array(pd.read_csv(r_values / name, index_col=0).T, float, order=request.param)
        for name in ("counts_train.csv", "counts_test.csv")
    )
    labels = pd.read_csv(r_values / "samples.csv").label[: len(known)]
    return training_of(known, labels), new


@pytest.fixture(scope="module")
def plda(r_values):
    return json.loads((r_values / "plda.json").read_text())


def shared_settings(case):
    return {
        "size_factors": case["size_type"],
        "power": "auto" if case["transform"] else 1,
        "rho": case["rho"],
        "beta": case["beta"],
        "prior": case["prior"][1],
    }


def test_the_power_search_matches_r(cohort, plda):
    assert_close(POWERS, plda["power_search"]["grid"])
    assert_close(chi_squares(cohort[0].values), plda["power_search"]["chi2"])
    assert_close(best_power(cohort[0].values), plda["power_search"]["best"])


def test_plda_matches_r(cohort, plda):
    training, new = cohort
    assert plda["cases"]
    for case in plda["cases"]:
        predictor = Plda(**shared_settings(case)).fit(training)
        assert_close(predictor.model.sizes.training, case["size_train"])
        assert_close(predictor.model.prepared(new)[1], case["size_test"])
        assert_close(predictor.scores(new), case["score"])
        assert predictor.classes(new).tolist() == case["predicted"]
        assert (predictor.effects != 1).any(axis=0).sum() == case["n_genes_used"]
        if case["d"]:
            assert_close(predictor.effects, case["d"])


def test_plda_tuning_matches_r(cohort, plda):
    (training, _), golden = cohort, plda["cv"]
    classifier = Plda(fold_size_factors="quantile")
    grid = classifier.candidates(training)
    errors = []
    for fold in range(1, 6):
        out = np.array(golden["fold_of_sample"]) == fold
        kept = training_of(training.values[~out], training.labels[~out])
        answers = classifier.try_grid(grid, kept, training.values[out])
        errors.append((answers != training.labels[out]).sum(axis=1))
    assert_close([candidate.rho for candidate in grid[::-1]], golden["rho_grid"])
    assert np.fliplr(errors).tolist() == golden["errors"]
    assert_close(grid[np.sum(errors, axis=0).argmin()].rho, golden["best_rho"])


def test_nblda_matches_r(cohort, r_values):
    training, new = cohort
    cases = json.loads((r_values / "nblda.json").read_text())["cases"]
    assert_close(moment_dispersions(training.values), cases[0]["phi_moments"])
    for case in cases:
        predictor = Nblda(
            dispersion=case["given_phi"],
            delta=case["given_delta"],
            target=case["target"] or 0,
            epsilon=case["epsilon"],
            **shared_settings(case),
        ).fit(training)
        assert_close(predictor.model.likelihood.dispersions, case["phi"])
        assert_close(predictor.scores(new), case["score"])
        assert predictor.classes(new).tolist() == case["predicted"]


def test_chi_squares_of_large_and_fractional_counts_match_scipy():
    counts = np.random.default_rng(0).lognormal(6, 3, (7, 30)).round(1)
    counts[::2] = counts[::2].round()
    assert_close(chi_squares(counts), [stats.chi2_contingency(counts**a)[0] for a in POWERS])


@pytest.mark.parametrize(
    ("classifier", "log_probability"),
    [
        (Plda(power=1), stats.poisson.logpmf),
        (Nblda(dispersion=0), stats.poisson.logpmf),
        (Nblda(dispersion=0.25), lambda x, mean: stats.nbinom.logpmf(x, 4, 4 / (4 + mean))),
    ],
)
def test_chosen_genes_are_scored_at_the_whole_samples_depth(classifier, log_probability):
    whole, new, _ = problem(sizes=(12, 7), genes=30, new=20, scale=False)
    known, labels, genes = whole.values, whole.labels, [17, 2, 3]
    shares = known[:, genes].sum(axis=0) / known.sum()
    scores = []
    for members in (known[labels == 0], known[labels == 1]):
        effects = (1 + members[:, genes].sum(axis=0)) / (1 + members.sum() * shares)
        means = np.outer(new.sum(axis=1), shares * effects)
        scores.append(log_probability(new[:, genes], means).sum(axis=1))
    predictor = classifier.fit(training_of(known, labels, balanced=False, genes=genes))
    expected = scores[1] - scores[0] + np.log(7 / 12)
    np.testing.assert_allclose(predictor.log_odds(new)[:, 0], expected, atol=1e-9)


def test_median_ratios_give_way_to_totals_when_every_gene_has_a_zero():
    training = training_of(5 - 5 * np.eye(6), [0, 1] * 3)
    predictor = Plda(size_factors="deseq").fit(training)
    assert predictor.fallbacks == ("every gene has a zero, so totals gave sizes",)
    assert_close(predictor.scores(training.values), Plda().fit(training).scores(training.values))
