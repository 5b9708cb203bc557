"""The validation study in a plan's advice, on jobs whose true errors are known by construction."""

import numpy as np
import pytest
from scipy.stats import norm

from seqplan_service.render.validation import sentences
from seqplan_workers.errors import SpecError
from tests.service.advice.known import Job, clear_job

SHOWING = {"sensitivity_floor": 0.9, "assumed_sensitivity": 0.95, "prevalence": 0.2}
SIZES = {"model": "transcriptome", "reads": "10M", "samples": [20, 40, 80, 160, 320]}
PER_SAMPLE = 250


@pytest.fixture(scope="module")
def job():
    return Job(SIZES)


def criteria(advice):
    return {each.measure: each for each in advice.validation.criteria}


def test_179_cases_take_895_people_and_dropout_adds_to_them_and_to_the_bill(job):
    advice = job.advise(target=0.2, cost_per_screened=3, assumed_specificity=0.95, **SHOWING)
    study = advice.validation
    assert (study.cases, study.people_to_screen) == (179, 895)
    assert study.people_to_screen_with_dropout == 995  # 199 cases leave 179 after a tenth
    assert study.people_to_enrol == 199 + np.ceil(study.controls / 0.9)
    assert study.cost == pytest.approx(study.people_to_enrol * PER_SAMPLE + 995 * 3)
    assert sum(line.cost for line in study.bill) == pytest.approx(study.cost)
    assert study.total_cost == pytest.approx(study.cost + advice.design.cost)
    assert "assuming 20 markers (2-fold change" in advice.justification
    assert f"179 cases and {study.controls} controls" in advice.justification
    power = "81% power (one-sided 5%) to show that sensitivity is above 90% (if truly 95%)"
    assert power in advice.justification


def test_by_default_intervals_are_ten_points_wide_at_the_forecasts_values(job):
    advice = job.advise(target=0.2)
    right, found = 1 - advice.design.expected, criteria(advice)["sensitivity"]
    assert (found.basis, found.by) == ("derived", "width")
    # The usual approximation, with the correction for continuity that an exact interval implies.
    cases = advice.validation.cases
    assert 2 * 1.96 * np.sqrt(right * (1 - right) / cases) + 1 / cases == pytest.approx(0.1, 0.02)
    assert criteria(advice)["calibration_slope"].is_met is None


def test_what_the_forecast_leaves_open_asks_for_more_than_its_mean_would(any_seed):
    job = clear_job(SIZES, any_seed)
    open_ = job.advise(target=0.2, sensitivity_floor=0.75)
    mean = criteria(open_)["sensitivity"].expected
    known = job.advise(target=0.2, sensitivity_floor=0.75, assumed_sensitivity=mean)
    assert open_.validation.cases > 1.05 * known.validation.cases


def test_a_floor_that_the_classifier_may_miss_is_said_to_be_out_of_reach(any_seed):
    job = Job(SIZES, seed=any_seed)
    advice = job.advise(target=0.2, sensitivity_floor=0.83)
    found = criteria(advice)["sensitivity"]
    assert (found.by, found.floor) == ("width", 0.83)
    assert found.power < found.chance_above_floor + 0.05 < 0.8
    assert "% power" not in advice.justification


@pytest.mark.parametrize(
    ("request_", "words"),
    [
        ({"power": 0.9}, "no floor was given"),
        ({"auc_floor": 0.6}, "over 99% power"),
        ({"auc_floor": 0.9, "assumed_auc": 0.8}, "above 0.9 (if truly 0.8). It is sized by"),
    ],
)
def test_a_power_that_is_idle_all_but_sure_or_ruled_out_is_called_so(job, request_, words):
    assert words in " ".join(sentences(job.advise(target=0.15, **request_)))


def test_calibration_makes_it_a_cohort_of_the_largest_size_that_any_measure_asks(job):
    advice = job.advise(target=0.2, prevalence=0.43, assumed_auc=0.77, calibration_width=0.22)
    found, study = criteria(advice), advice.validation
    assert (found["observed_over_expected"].needs, found["auc"].needs) == (423, 347)
    assert study.samples == found["calibration_slope"].needs
    assert study.cases == round(0.43 * study.samples)
    assert all(each.is_met for each in study.criteria)


@pytest.mark.parametrize("total", [40_000, 150_000])
def test_a_total_budget_is_split_so_as_to_prove_the_least_error(total, any_seed):
    advice = Job(SIZES, seed=any_seed).advise(total_budget=total, dropout=0)

    def proved(trained):
        error, left = 0.066 + 4 / trained, total / PER_SAMPLE - trained
        return error + norm.ppf(0.95) * np.sqrt(error * (1 - error) / left)

    least = proved(np.arange(20, min(321, total / PER_SAMPLE - 20))).min()
    assert proved(advice.design.samples) == pytest.approx(least, abs=0.002)
    assert total - PER_SAMPLE < advice.validation.total_cost <= total


def test_a_total_budget_too_small_for_a_cohort_gives_up_calibration_and_not_the_cases(job):
    advice = job.advise(total_budget=50_000, prevalence=0.01, calibration_width=0.3)
    study = advice.validation
    assert (study.is_cohort, study.cases) == (False, pytest.approx(study.controls, abs=1))
    assert study.total_cost <= 50_000 < study.samples_needed * PER_SAMPLE


def test_a_budget_is_still_for_training_alone_and_comes_with_its_best_split(any_seed):
    job = Job(SIZES, seed=any_seed)
    advice = job.advise(budget=40_000)
    assert advice.design.cost > 38_000
    whole = job.advise(total_budget=40_000)
    assert advice.split.training.samples == pytest.approx(whole.design.samples, rel=0.1)
    assert advice.split.validation_samples == pytest.approx(whole.validation.samples, rel=0.15)


def test_a_total_budget_that_leaves_nothing_to_validate_with_is_refused(job):
    advice = job.advise(target=0.12, total_budget=28_000)
    assert (advice.verdict, advice.justification) == ("over_budget", "")
    assert "leaves too little of the budget of 28,000" in advice.reason


def test_the_curve_goes_on_past_a_design_at_the_end_of_the_grid():
    advice = Job(SIZES | {"samples": [20, 40]}).advise(budget=1e6)
    assert [each.samples for each in advice.curve] == [20, 40, 56]


def test_with_more_classes_each_is_sized_and_a_sensitivity_is_asked_of_each():
    job = Job(SIZES | {"classes": 3}, advice={"sensitivity": 0.8})
    advice = job.advise(sensitivity=0.8, sensitivity_floor=0.9, assumed_sensitivity=0.95)
    assert (advice.request.metric, advice.request.target_error) == ("worst_sensitivity", 0.8)
    assert list(advice.validation.classes.values()) == [179] * 3
    with pytest.raises(SpecError, match="prevalence: needs two classes"):
        job.advise(prevalence=0.2)


@pytest.mark.parametrize(
    ("request_", "words"),
    [
        ({"target": 0.9}, "name its metric"),
        ({"target": 0.1, "target_error": 0.1}, "give one target"),
        ({"target_error": 0.1, "sensitivity": 0.9, "specificity": 0.8}, "give one target"),
        ({"sensitivity": 0.9}, "^sensitivity: .* give a specificity too"),
        ({"target": 0.3, "metric": "auc"}, "^target: is the AUC to reach"),
        ({"sensitivity": 0.5, "specificity": 0.5}, "that guessing gives"),
        ({"sensitivity": 0.9, "specificity": 0.8}, "did not measure 'sensitivity'"),
    ],
)
def test_requests_that_make_no_sense_are_refused(job, request_, words):
    with pytest.raises(SpecError, match=words):
        job.advise(**request_)


@pytest.mark.parametrize(("currency", "shown"), [("US$", "US$5,000,"), ("CHF", "5,000\xa0CHF,")])
def test_costs_are_in_the_users_currency(job, currency, shown):
    assert f"at a cost of {shown}" in job.advise(target=0.4, currency=currency).reason
