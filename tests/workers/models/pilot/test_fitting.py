"""Each step of the fit, against brute force or a known truth."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import ndtr

from seqplan_workers.models.pilot.contrast import Contrasts
from seqplan_workers.models.pilot.counting import SIGMAS, Counting, look_up
from seqplan_workers.models.pilot.expression import Expression
from seqplan_workers.models.pilot.fitting import fit_pilot
from seqplan_workers.models.pilot.held_out import HeldOutErrors, called, held_out_margins
from seqplan_workers.models.pilot.trials import Trials
from seqplan_workers.models.resample.cohort import cohort_of
from seqplan_workers.samples import HeldSamples, TransformedSamples
from support.truths import Family, as_dataset, placed, simulated, subset


def sequenced(log_expression, labels, random, **columns):
    counts = random.poisson(np.exp(log_expression))
    return as_dataset(counts, labels, **columns)


def fitted(dataset, **settings):
    return fit_pilot(dataset.counts, cohort_of(dataset.facts, **settings), 1)


@pytest.mark.parametrize("log_mean", [-2, 0.5, 3, 9])
@pytest.mark.parametrize("sigma", [30, 60, 80])
def test_counting_tables_agree_with_simulation(log_mean, sigma, any_seed):
    depths, random = np.array([-1.0, 0.2, 0.8]), np.random.default_rng(any_seed)
    latent = log_mean + depths + SIGMAS[sigma] * random.standard_normal((100_000, 1))
    logged = np.log1p(random.poisson(np.exp(latent)))
    counting, at = Counting.of(depths), (np.array(sigma), np.array(logged.mean()))
    assert look_up(counting.log_mean, *at) == pytest.approx(log_mean, abs=0.02)
    assert look_up(counting.variance, *at) == pytest.approx(logged.var(axis=0).mean(), rel=0.03)


def test_counting_noise_is_not_taken_for_biology(any_seed):
    random = np.random.default_rng(any_seed)
    means = np.repeat([0.5, 6.0], 400)  # at the lower, counting adds three times the variance
    latent = random.normal(means, 0.4, (60, 800))
    genes = fitted(sequenced(latent, np.arange(60) % 2, random)).genes
    for half in np.split(SIGMAS[genes.sigmas], 2):
        assert np.median(half) == pytest.approx(0.4, rel=0.1)


@pytest.mark.parametrize("classes", [2, 3])
def test_the_rest_is_the_class_coefficient_of_a_regression_on_the_factors(classes):
    dataset = simulated(Family(20, 1, hidden_share=0.5), 2, samples=40, genes=300)
    dataset = as_dataset(dataset.counts, np.arange(40) % classes)
    cohort = cohort_of(dataset.facts)
    expression = Expression.of(dataset.counts, cohort)
    contrasts = Contrasts(expression, cohort)
    contrast, tree = contrasts.of(cohort.labels), contrasts.tree
    values, labels = expression.values, cohort.labels
    means = np.array([values[labels == label].mean(axis=0) for label in range(classes)])
    residuals, links = values - means[labels], tree.paths[labels]
    scores = np.linalg.lstsq(residuals.T, contrast.loadings.T, rcond=1e-8)[0] * (40 - classes)
    design = np.column_stack([np.ones(40), links, scores + links @ contrast.shifts])
    coefficients = np.linalg.lstsq(design, values)[0][1:classes]
    starts, ends = tree.links.T
    assert contrast.shifts.shape[1] >= 5
    np.testing.assert_allclose(contrast.differences, means[ends] - means[starts], atol=1e-9)
    np.testing.assert_allclose(contrast.rest_t * contrast.rest_errors, coefficients, atol=1e-6)


def test_the_likeness_of_a_donors_samples_is_fitted(any_seed):
    random = np.random.default_rng(any_seed)
    donors = np.arange(48) // 4
    latent = random.normal(5, 0.4, (12, 300))[donors] + random.normal(0, 0.2, (48, 300))
    dataset = sequenced(latent, donors % 2, random, donor=donors)
    fit = fitted(dataset, group="donor")
    assert fit.genes.donor_correlation == pytest.approx(0.8, abs=0.1)


def test_cases_that_vary_more_are_fitted_so(any_seed):
    genes = fitted(simulated(Family(10, 2, case_spread=2), any_seed, samples=40, genes=300)).genes
    assert SIGMAS[np.diff(genes.class_steps)] / SIGMAS[0] == pytest.approx(2, rel=0.15)


@pytest.mark.parametrize(("size", "kappa"), [(24, 0), (24, 0.4), (160, 0), (160, 0.4)])
def test_the_trials_shortcut_agrees_with_whole_training_sets(size, kappa, any_seed):
    random = np.random.default_rng(any_seed)
    genes = fitted(simulated(Family(0, 0, hidden_share=0.4), any_seed, samples=40, genes=200)).genes
    genes = replace(genes, spreads=np.ones(200), variances=np.ones(200))
    effects = np.where(np.arange(200) < 30, 0.5, 0)

    def draw(samples):
        labels = np.arange(samples) % 2 == 1
        shared = random.standard_normal((samples, len(genes.loadings))) @ genes.loadings
        own = random.normal(0, np.sqrt(1 - np.sum(genes.loadings**2, axis=0)), (samples, 200))
        signal = np.outer(labels + kappa * random.standard_normal(samples), effects)
        return signal + shared + own, labels

    def study():
        (values, labels), (test, truth) = draw(size), draw(300)
        training = TransformedSamples(values, HeldSamples(np.full(values.shape, 99.0), labels))
        return np.mean(called(held_out_margins(training, test)) != truth, axis=1)

    trials = Trials(genes, np.full(200, 99.0), random)
    quick = [trials.errors(effects[None], np.array([kappa]), size, 24, p).item() for p in (0, 1)]
    assert quick == pytest.approx(np.mean([study() for _ in range(80)], axis=0), abs=0.02)


def validated(dataset):
    counts, cohort = dataset.counts.astype(float), cohort_of(dataset.facts)
    return HeldOutErrors.of(counts, cohort, np.random.default_rng(0))


def test_a_large_pilots_z_is_that_of_its_best_rule(any_seed):
    random, labels = np.random.default_rng(any_seed), np.arange(3000) % 2
    latent = random.normal(7, 0.3, (3000, 40))
    latent[:, :4] += np.outer(labels, [0.3, -0.3, 0.3, -0.3])  # 2 SDs apart in all
    seen = validated(sequenced(latent, labels, random))
    assert (seen.z, seen.panel_z) == pytest.approx((1, 1), abs=0.15)
    assert seen.error == pytest.approx(ndtr(-1), abs=0.035)


def test_a_class_between_two_others_is_measured_like_any(any_seed):
    dataset = placed([[0], [6], [3]], 600, any_seed, genes=40, markers=4)
    labels = np.array(dataset.facts.labels)
    pairs = (np.flatnonzero(labels != other) for other in (2, 1, 0))
    alone = [validated(subset(dataset, r, labels=labels[r] > labels[r].min())) for r in pairs]
    seen = validated(dataset)
    assert seen.pair_z == pytest.approx([pair.z for pair in alone], rel=0.15)
    assert seen.error == pytest.approx(2 / 3 * sum(pair.error for pair in alone), abs=0.03)


def test_independent_genes_show_behind_a_few_factors_but_not_behind_many(any_seed):
    random, labels = np.random.default_rng(any_seed), np.arange(40) % 2

    def independence(factors):
        shared = random.normal(size=(40, factors)) @ random.normal(size=(factors, 1000))
        latent = random.normal(7, 0.2, (40, 1000)) + 0.3 * shared / factors**0.5
        return validated(sequenced(latent, labels, random)).independence

    assert independence(3) == 1
    assert independence(60) == 0
