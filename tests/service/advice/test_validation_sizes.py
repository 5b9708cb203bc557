"""Sizes against exact calculation and published examples, and against simulated studies."""

import numpy as np
import pytest
from scipy import stats
from scipy.optimize import brentq
from scipy.special import expit, logit

from seqplan_service.advice.validation.measures import Auc, ObservedOverExpected, Share, Slope
from seqplan_service.advice.validation.requirements import Requirement, sizes_for
from seqplan_workers.metrics import intervals

CASES, EQUAL = [0, 1], [0.5, 0.5]
OPEN = stats.beta(46, 4).ppf(np.arange(0.005, 1, 0.01))  # a forecast of about 92%


def sensitivity(values, width=0.1, **asked):
    return Requirement(Share(np.atleast_1d(values), 1), CASES, width, **asked)


def exact_power(cases, true, floor, alpha):
    critical = stats.binom.isf(alpha, cases, floor)[:, None]
    return stats.binom.sf(critical, cases[:, None], np.atleast_1d(true)).mean(axis=1)


def test_showing_90_percent_when_it_is_95_takes_179_cases():
    assert sensitivity(0.95, floor=0.9).needs == 179


@pytest.mark.parametrize(
    ("true", "floor", "power", "alpha"),
    [
        (0.9, 0.8, 0.9, 0.025),
        (0.99, 0.95, 0.8, 0.05),
        (0.7, 0.6, 0.8, 0.1),
        (OPEN, 0.85, 0.8, 0.05),
    ],
)
def test_the_size_is_the_first_at_which_the_exact_test_has_the_power(true, floor, power, alpha):
    cases = np.arange(1, 600)
    first = cases[exact_power(cases, true, floor, alpha) >= power][0]
    assert sensitivity(true, floor=floor, power=power, alpha=alpha).needs == first


def test_a_study_made_larger_by_another_measure_does_not_fall_into_a_dip_of_power():
    cases = np.arange(179, 230)
    dip = cases[exact_power(cases, 0.95, 0.9, 0.05) < 0.8][0]
    auc = Auc(np.array([0.9]))
    other = Requirement(auc, EQUAL, auc.width((dip, dip)))
    sizes = sizes_for([sensitivity(0.95, floor=0.9), other], None)
    assert sizes[1] == cases[(cases > dip) & (exact_power(cases, 0.95, 0.9, 0.05) >= 0.8)][0]


def test_a_floor_that_the_classifier_may_well_miss_is_sized_by_width():
    assert np.mean(OPEN > 0.91) < 0.8
    asked = sensitivity(OPEN, floor=0.91)
    assert (asked.by_power, asked.needs) == (None, sensitivity(OPEN).needs)


@pytest.mark.parametrize(("true", "width"), [(0.8, 0.1), (0.99, 0.05), (0.85, 0.02), (OPEN, 0.1)])
def test_simulated_studies_have_the_stated_width_for_a_share(true, width, any_seed):
    cases, random = sensitivity(true, width).needs, np.random.default_rng(any_seed)
    hits = random.binomial(cases, random.choice(np.atleast_1d(true), 4000))
    low = np.nan_to_num(stats.beta.ppf(0.025, hits, cases - hits + 1))
    high = np.nan_to_num(stats.beta.ppf(0.975, hits + 1, cases - hits), nan=1)
    assert np.mean(high - low) == pytest.approx(width, rel=0.015)


def cohort(prevalence):
    return [1 - prevalence, prevalence]


def test_the_covid_example_of_riley_et_al_2024():
    risks = stats.beta(1.33, 1.75).ppf(np.arange(0.00005, 1, 0.0001))
    measures = [
        (ObservedOverExpected(0.43), 0.22),
        (Auc(np.array([0.77])), 0.1),
        (Slope(logit(risks), 1 / len(risks)), 0.3),
    ]
    ratio, auc, slope = (Requirement(each, cohort(0.43), width).needs for each, width in measures)
    assert (ratio, auc, slope) == (423, 347, 949)


def test_the_heart_valve_example_of_pmvalsampsize():
    assert Requirement(Auc(np.array([0.8])), cohort(0.018), 0.1).needs == 4252
    # The package rounds the standard error up to 0.2456, and so gets 905.
    assert Requirement(ObservedOverExpected(0.018), cohort(0.018), 1).needs == 906


def normal_scores(auc, sizes, studies, random):
    """Study × sample of calibrated log odds, and each sample's class."""
    sd, truth = np.sqrt(2) * stats.norm.ppf(auc), np.repeat([False, True], sizes)
    noise = random.standard_normal((studies, len(truth)))
    return np.log(sizes[1] / sizes[0]) + sd * noise + sd**2 * (truth - 0.5), truth


def observed_aucs(auc, sizes, seed, studies=2000):
    scores, truth = normal_scores(auc, sizes, studies, np.random.default_rng(seed))
    return stats.mannwhitneyu(scores[:, truth], scores[:, ~truth], axis=1).statistic / np.prod(
        sizes
    )


@pytest.mark.parametrize(("auc", "studies"), [(0.75, 4000), (0.9, 40_000)])  # 0.9 is 7% narrower
def test_simulated_studies_have_the_stated_width_for_the_auc(auc, studies, any_seed):
    sizes = sizes_for([Requirement(Auc(np.array([auc])), EQUAL, 0.1)], None)
    spread = np.ptp(np.quantile(observed_aucs(auc, sizes, any_seed, studies), [0.025, 0.975]))
    assert spread == pytest.approx(0.1, rel=0.08)


def test_simulated_studies_have_the_stated_power_and_level_for_the_auc(any_seed):
    asked = Requirement(Auc(np.array([0.9])), EQUAL, 0.1, floor=0.8, alpha=0.025)
    sizes = sizes_for([asked], None)
    critical = brentq(lambda seen: intervals.auc_interval(seen, *sizes)[0] - 0.8, 0.8, 1)
    power, level = (np.mean(observed_aucs(true, sizes, any_seed) > critical) for true in (0.9, 0.8))
    assert 0.78 < power < 0.85  # the formula errs on the safe side
    assert level < 0.03


@pytest.mark.parametrize(("auc", "prevalence"), [(0.8, 0.2), (0.95, 0.5)])
def test_simulated_studies_have_the_stated_width_and_power_for_the_slope(auc, prevalence, any_seed):
    slope, mix = Slope.of_normal_scores(np.array([auc]), prevalence), cohort(prevalence)
    random = np.random.default_rng(any_seed)

    def studies(asked):
        scores, truth = normal_scores(auc, sizes_for([asked], mix), 600, random)
        return np.array([intervals.calibration_slope(each, truth) for each in scores]).T

    _, low, high = studies(Requirement(slope, mix, 0.3))
    assert np.mean(high - low) == pytest.approx(0.3, rel=0.03)
    _, low, _ = studies(Requirement(slope, mix, 0.3, floor=0.8, alpha=0.025))
    assert 0.76 < np.mean(low > 0.8) < 0.88  # as above, and 600 studies are noisier


def test_simulated_cohorts_have_the_stated_width_for_observed_over_expected(any_seed):
    people = Requirement(ObservedOverExpected(0.2), cohort(0.2), 0.2).needs
    random = np.random.default_rng(any_seed)
    risks = expit(normal_scores(0.8, (4 * people // 5, people // 5), 200, random)[0])
    truths = random.random(risks.shape) < risks
    _, low, high = np.transpose(list(map(intervals.observed_over_expected, risks, truths)))
    assert np.mean(high - low) == pytest.approx(0.2, rel=0.02)
