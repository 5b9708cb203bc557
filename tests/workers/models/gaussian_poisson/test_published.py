"""The model against the paper's tables, and against an independent implementation."""

import argparse

import numpy as np
import pytest

from seqplan_service.presets import presets
from seqplan_workers.engine.bundle import Bundle, run_bundle
from seqplan_workers.spec.expand import expand
from seqplan_workers.spec.text import read_spec
from support import baseline
from support.ghaffari_tables import BANDS, published_rows

PRESET = read_spec(presets()["ghaffari-2013"].text)


def scenario_of(study, row):
    wanted = (row.reads, row.noise or None, row.correlation, row.samples)
    fields = [scenario.fields for scenario in study.scenarios]
    return [(f["reads"], f["noise"], f["correlation"], f["samples"]) for f in fields].index(wanted)


def test_the_preset_holds_every_published_row():
    study = expand(PRESET)
    assert (len(study.scenarios), len(study.pipelines), study.replicates) == (162, 6, 10_000)
    assert len({scenario_of(study, row) for row in published_rows().itertuples()}) == 107


def test_marker_recovery_matches_the_paper(any_seeds):
    replicates = 300
    cheap = {"analysis": {"classifier": "lda"}, "evaluation": {"test_samples": 2}}
    study = expand(PRESET | cheap)
    spread = "reads in ('latent', '25M-25.05M') or (noise == 0.05 and reads in ('sage', '1K-50K'))"
    rows = list(published_rows().query(spread).itertuples())
    scenarios = [scenario_of(study, row) for row in rows]
    recovered = run_bundle(Bundle.of(study, scenarios, any_seeds(replicates))).recovered[:, :, 0]
    assert len(rows) == 20
    for row, found in zip(rows, recovered.T, strict=True):
        for band, counts in BANDS.items():
            paper, ours = getattr(row, band), 100 * np.isin(found, counts).mean()
            # Both errors come from the paper's share: a rare band can be empty in a short run.
            se = np.sqrt(paper * (100 - paper) * (1 / row.published_replicates + 1 / replicates))
            assert abs(ours - paper) <= 4 * se + 0.5, (row, band)


@pytest.mark.parametrize(
    ("reads", "ends"), [("latent", None), ("1K-9K", (1e3, 9e3)), ("4M", (4e6, 4e6))]
)
def test_mean_errors_agree_with_numpy_and_scikit_learn(
    reads, ends, monkeypatch, any_seed, any_seeds
):
    monkeypatch.setattr(baseline, "GENES", 3000)
    monkeypatch.setattr(baseline, "TEST", 1000)
    settings = {"samples": 60, "correlation": 0.8, "noise": 0.1}
    rng = np.random.default_rng(any_seed)
    arguments = argparse.Namespace(reads=ends, **settings)
    theirs = [baseline.replicate(rng, arguments) for _ in range(100)]
    data = {"model": "gaussian-poisson", "genes": 3000, "reads": reads, **settings}
    study = expand(PRESET | {"data": data, "evaluation": {"test_samples": 1000}})
    ours = run_bundle(Bundle.of(study, [0], any_seeds(300))).values[:, 0, :, 0]
    for pipeline, errors in zip(study.pipelines, ours.T, strict=True):
        name = "{selection}/{classifier}".format(**pipeline.fields)
        expected = np.array([replicate[name] for replicate in theirs])
        se = np.sqrt(errors.var() / len(errors) + expected.var() / len(expected))
        assert abs(errors.mean() - expected.mean()) < 4 * se, name
