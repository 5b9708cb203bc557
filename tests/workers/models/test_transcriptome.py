import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from seqplan_service.presets import presets
from seqplan_workers.errors import SpecError
from seqplan_workers.models.transcriptome.model import Transcriptome
from seqplan_workers.spec.expand import expand
from seqplan_workers.spec.text import read_spec
from support.studies import run_study
from tests.workers.models.test_negative_binomial import draw


def test_abundances_have_the_shape_of_a_real_cohort(shared_data, any_seed):
    real = pd.read_csv(shared_data / "montgomery_pickrell/counts.tsv.gz", sep="\t", index_col=0)
    real = (1e6 * real / real.sum()).mean(axis=1)
    ours = Transcriptome().population(any_seed).means[0]
    levels = [0.1, 0.25, 0.5, 0.75, 0.9, 0.99]
    ratios = np.quantile(ours, levels) / np.quantile(real[real > 0], levels)
    assert np.abs(np.log(ratios)).max() < np.log(1.5)


def test_samples_are_as_the_biologist_guessed(any_seeds):
    guesses = {"markers": 6, "fold_change": 3, "marker_cpm": 50, "biological_cv": 0.5}
    model = Transcriptome(samples=8000, genes=40, reads="1G", library_cv=0, **guesses)
    draws = [draw(model, key) for key in any_seeds(6)]
    cpm = np.vstack([each.training.values(each.markers) for each in draws]) / 1000
    labels = np.concatenate([each.training.labels for each in draws]) == 1
    low, high = cpm[~labels], cpm[labels]
    assert_allclose(high.mean(axis=0) / low.mean(axis=0), [3, 1 / 3] * 3, rtol=0.04)
    assert_allclose(np.sqrt(high.mean(axis=0) * low.mean(axis=0)), 50, rtol=0.02)
    assert_allclose(low.std(axis=0) / low.mean(axis=0), 0.5, rtol=0.05)
    along_the_signature = np.corrcoef((np.log(low) * ([1, -1] * 3)).T)[np.triu_indices(6, 1)]
    assert along_the_signature.mean() == pytest.approx(0.2, abs=0.04)


def test_each_of_three_classes_has_its_own_markers_which_move_together(any_seed):
    guesses = {"markers": 6, "fold_change": 4, "marker_cpm": 50, "biological_cv": 0.5}
    model = Transcriptome(classes=3, samples=9000, genes=40, reads="1G", library_cv=0, **guesses)
    drawn = draw(model, any_seed)
    cpm, labels = drawn.training.values(drawn.markers) / 1000, drawn.training.labels
    owners = np.array([1, 2, 0] * 2)
    for label in range(3):
        own = cpm[labels == label]
        assert_allclose(own.mean(axis=0), np.where(owners == label, 100, 25), rtol=0.04)
        assert_allclose(own.std(axis=0) / own.mean(axis=0), 0.5, rtol=0.08)
    within = np.mean([np.cov(np.log(cpm[labels == label]).T) for label in range(3)], axis=0)
    expected = 0.2 * np.log(1.25) * np.where(owners[:, None] == owners, 1, -1 / 2)
    assert_allclose(np.triu(within, 1), np.triu(expected, 1), atol=0.01)


def test_library_sizes_have_the_stated_mean_and_spread(any_seed):
    model = Transcriptome(samples=4000, genes=50, reads="5M", library_cv=0.4, biological_cv=0)
    totals = draw(model, any_seed).training.values().sum(axis=1)
    law = stats.lognorm(np.sqrt(np.log(1.16)), scale=5e6 / np.sqrt(1.16))
    assert_allclose([law.mean(), law.std()], [5e6, 2e6])
    assert stats.kstest(totals, law.cdf).pvalue > 1e-3


def test_a_case_supplies_only_what_was_left_out():
    assert Transcriptome(case="weak", fold_change=4, markers=0).guess == (0, 4, 1, 0.6)
    assert "case" not in Transcriptome(markers=5).without_effect()
    everything = Transcriptome(markers=5, fold_change=2, marker_cpm=3, biological_cv=0.1)
    assert "case" in everything.without_effect()


def test_no_markers_leaves_the_classes_alike():
    means = Transcriptome(markers=0).population(1).means
    assert_allclose(means[0], means[1])
    assert_allclose(means.sum(axis=1), 1e6)


@pytest.mark.parametrize(
    ("settings", "field"), [({"genes": 20}, "markers"), ({"marker_cpm": 50_000}, "marker_cpm")]
)
def test_impossible_guesses_are_refused(settings, field):
    with pytest.raises(SpecError, match=rf"data\.{field}:"):
        Transcriptome(**settings)


def test_the_presets_cases_gain_from_samples_and_from_reads(any_seed):
    spec = read_spec(presets()["no-pilot"].text)
    spec["data"] |= {"samples": [12, 100], "reads": ["1M", "30M"], "genes": 1500}
    spec["analysis"] |= {"features": 10, "classifier": "lda"}
    study = expand(spec | {"seed": any_seed})
    outcomes = run_study(study, 6)
    errors = {
        (s.settings["case"], s.settings["samples"], s.shape.reads): error
        for s, error in zip(study.scenarios, outcomes.values.mean(axis=0)[:, 0, 0], strict=True)
    }
    weak, middling, strong = (errors[case, 100, 30e6] for case in ("weak", "middling", "strong"))
    assert 0.4 > weak > middling + 0.05 > strong + 0.1
    for case in ("weak", "middling", "strong"):
        assert errors[case, 100, 30e6] < min(errors[case, 12, 30e6], errors[case, 100, 1e6]) - 0.01
