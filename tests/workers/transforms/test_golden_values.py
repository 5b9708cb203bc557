"""Against DESeq2, edgeR and limma, at the tolerances stated with their values."""

import json
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from seqplan_workers.transforms import LogCpm, Rlog, Tmm, Vst
from seqplan_workers.transforms.counts import by_gene
from seqplan_workers.transforms.rlog import prior_variance
from seqplan_workers.transforms.shrinkage import shrink_new, shrink_training
from seqplan_workers.transforms.size_factors import EVERY_GENE_HAS_A_ZERO
from seqplan_workers.transforms.trend import Trend, fit_trend
from seqplan_workers.transforms.vst import stabilise

TRENDS = [("parametric", ""), ("mean", "_meanfit")]


@pytest.fixture(scope="module")
def r(r_values):
    def table(name):
        return pd.read_csv(r_values / f"{name}.csv", index_col=0)

    def matrix(name):
        return table(name).to_numpy(float).T

    fitted = json.loads((r_values / "fitted.json").read_text())
    training, test = matrix("counts_train"), matrix("counts_test")
    return SimpleNamespace(
        matrix=matrix,
        training=training,
        test=test,
        everyone=np.vstack([training, test]),
        samples=table("samples"),
        genes=table("genes").query("base_mean > 0"),
        fitted=fitted,
        trends={
            "parametric": Trend(fitted["trend_a0"], fitted["trend_a1"]),
            "mean": Trend(fitted["mean_dispersion"]),
        },
    )


def transformed(transform, r):
    frozen = transform.fit(r.training)
    values = np.vstack([frozen.training, frozen.apply(r.test, np.arange(r.test.shape[1]))])
    assert frozen.fallbacks == ()
    return values


@pytest.mark.parametrize(("kind", "suffix"), [("ratio", ""), ("poscounts", "_poscounts")])
def test_size_factors(r, kind, suffix):
    sizes = Vst(size_factors=kind).fit(r.training).sizes
    expected = r.genes[f"geomean{suffix}"]
    assert_allclose(sizes.geometric_means, expected[expected > 0], rtol=1e-9)
    assert_allclose([*sizes.training, *sizes.of(r.test)[0]], r.samples[f"sf_{kind}"], rtol=1e-9)
    assert_allclose(sizes.constant, r.fitted.get(f"{kind}_constant", 1), rtol=1e-9)


def test_counts_in_which_every_gene_has_a_zero(r_values):
    case = json.loads((r_values / "sparse.json").read_text())
    training, test = (np.array(case[f"counts_{part}"], float).T for part in ("train", "test"))
    frozen = Rlog().fit(training)
    assert EVERY_GENE_HAS_A_ZERO in frozen.fallbacks
    assert_allclose(frozen.sizes.training, case["sf_poscounts_train"], rtol=1e-9)
    assert_allclose(frozen.sizes.of(test)[0], case["sf_poscounts_test"], rtol=1e-9)
    assert_allclose(Tmm().fit(training).factors, case["tmm_train"], rtol=1e-9)


def test_tmm_factors(r):
    frozen = Tmm().fit(r.training)
    assert r.samples.index[frozen.reference] == r.fitted["tmm_reference"]
    raw = frozen.raw_factors(r.everyone, r.everyone.sum(axis=1))
    assert_allclose(raw, r.samples.tmm_raw, rtol=1e-9)
    assert_allclose(raw / frozen.constant, r.samples.tmm, rtol=1e-9)
    assert_allclose(frozen.mean_size, r.fitted["mean_effective_lib_size"], rtol=1e-9)


@pytest.mark.parametrize(("transform", "name"), [(Tmm(), "logcpm_tmm"), (LogCpm(), "logcpm_voom")])
def test_log_cpm(r, transform, name):
    assert_allclose(transformed(transform, r), r.matrix(name), rtol=0, atol=1e-7)


def test_gene_dispersions(r):
    frozen = Vst().fit(r.training)
    assert_allclose(frozen.base_means, r.genes.base_mean, rtol=1e-9)
    misses = np.abs(frozen.dispersions / r.genes.disp_gene - 1)
    assert (misses <= 0.01).mean() >= 0.9
    assert misses.max() <= 0.15


@pytest.mark.parametrize(("kind", "suffix"), TRENDS)
def test_trend_and_vst(r, kind, suffix):
    trend, expected = r.trends[kind], r.matrix(f"vst{suffix}")
    given = fit_trend(r.genes.base_mean.to_numpy(), r.genes.disp_gene.to_numpy(), kind)[0]
    assert_allclose(given, trend, rtol=1e-4)
    assert_allclose(Vst(trend=kind).fit(r.training).trend, trend, rtol=0.01)
    values = stabilise(r.everyone, r.samples.sf_ratio.to_numpy(), trend)
    assert_allclose(values, expected, rtol=0, atol=1e-7)
    assert_allclose(transformed(Vst(trend=kind), r), expected, rtol=0, atol=0.02)


@pytest.mark.parametrize(("kind", "suffix"), TRENDS)
def test_rlog_given_the_dispersions(r, kind, suffix):
    genes = np.flatnonzero(r.training.sum(axis=0))
    training, test = by_gene(r.training, genes), by_gene(r.test, genes)
    sizes, test_sizes = np.split(np.array(r.samples.sf_ratio), [len(r.training)])
    means = np.array(r.genes.base_mean)
    alphas = r.trends[kind].at(means)
    variance = prior_variance(training, sizes, means, alphas)
    assert_allclose(variance, r.fitted[f"rlog_prior_var{suffix}"], rtol=1e-8)

    old, new = np.zeros(r.training.shape[::-1]), np.zeros(r.test.shape[::-1])
    intercepts, _ = shrink_training(training, np.log(sizes), means, alphas, variance, old, genes)
    shrink_new(test, np.log(test_sizes), intercepts, alphas, variance, new, genes)
    assert_allclose(np.hstack([old, new]).T, r.matrix(f"rlog{suffix}"), rtol=0, atol=1e-6)
    if kind == "parametric":
        assert_allclose(intercepts / np.log(2), r.genes.rlog_intercept, rtol=0, atol=1e-6)


@pytest.mark.parametrize(("kind", "suffix"), TRENDS)
def test_rlog_from_counts(r, kind, suffix):
    variance = Rlog(trend=kind).fit(r.training).prior_variance
    assert_allclose(variance, r.fitted[f"rlog_prior_var{suffix}"], rtol=0.01)
    misses = np.abs(transformed(Rlog(trend=kind), r) - r.matrix(f"rlog{suffix}"))
    assert (misses <= 0.01).mean() >= 0.99
    assert misses.max() <= 0.15
