"""Advice on jobs whose true errors are known by construction."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy.stats import norm

from seqplan_service.findings.reading import findings_of
from seqplan_workers.errors import SpecError
from seqplan_workers.metrics import METRICS
from seqplan_workers.outcomes import Status
from seqplan_workers.spec.advice import AdviceRequest
from support.held import Held, answer_of
from tests.service.advice.known import PRICES, SPREAD, Job, clear_job


def cheapest_in_truth(target, per_sample=50, handicap=0.0):
    """The least cost at which 80% of true errors are under the target, on a continuous scale."""
    reads = np.geomspace(1e6, 1e7, 200)
    room = target - 0.06 - handicap - 60_000 / reads - norm.ppf(0.8) * SPREAD
    samples = np.where(room > 0, 4 / room, np.inf)
    return np.min(np.maximum(samples, 20) * (per_sample + 20 * reads / 1e6))


FINE_DEPTHS = {"model": "transcriptome", "reads": ["1M", "3M", "10M"]}


@pytest.mark.parametrize("target", [0.14, 0.17, 0.2, 0.25])
@pytest.mark.parametrize("per_sample", [50, 1000])
def test_the_design_between_the_grids_points_costs_about_the_least_possible(
    target, per_sample, any_seeds
):
    costs = []  # of three jobs, since one search may stop 8% above the least
    for seed in any_seeds(3):
        job = clear_job(FINE_DEPTHS, seed)
        advice = job.advise(target_error=target, cost_per_sample=per_sample)
        design = advice.design
        assert (advice.verdict, design.pipeline, design.confirmed) == ("recommended", 1, True)
        assert design.cost == pytest.approx(design.samples * (per_sample + 20 * design.reads / 1e6))
        assert design.samples % 2 == 0
        assert f"{design.samples} samples at " in advice.reason
        costs.append(design.cost)
    assert np.mean(costs) == pytest.approx(cheapest_in_truth(target, per_sample), rel=0.1)


def running(replicates, target, seed=0):
    job = Job(FINE_DEPTHS, seed=seed, advice=PRICES | {"target_error": target, "currency": "EUR"})
    so_far = job.run(job.study.scenarios, range(2), replicates)
    return Held(job.study, so_far, complete=False, advice_due=True)


def test_a_running_job_has_a_provisional_design_and_no_advice(any_seed):
    results = running(200, 0.2, any_seed)
    findings = findings_of(results)
    assert (findings.advice, findings.provisional.confirmed) == (None, False)
    assert findings.provisional.cost == pytest.approx(cheapest_in_truth(0.2), rel=0.15)
    words = answer_of(results).provisional
    assert f"{findings.provisional.samples} samples at " in words
    assert "EUR" in words
    assert findings_of(replace(results, advice_due=False)).provisional is None


@pytest.mark.parametrize(("replicates", "target"), [(3, 0.2), (200, 0.01)])
def test_no_design_is_provisional_on_a_few_replicates_or_out_of_reach(replicates, target):
    assert answer_of(running(replicates, target)).provisional is None


def test_the_probability_is_that_of_the_true_error_not_of_a_small_test_set(any_seed):
    job = Job({"model": "transcriptome", "reads": "1M", "samples": 80}, seed=any_seed)
    design = job.advise(target_error=0.2).design
    # Left in, the test set's noise would make this 0.79.
    assert design.probability == pytest.approx(norm.cdf(0.2, 0.17, SPREAD), abs=0.06)


def test_the_frontier_rises_in_cost_and_falls_in_error_and_nothing_undercuts_the_design():
    advice = Job().advise(target_error=0.2)
    frontier = advice.frontier
    sizes = [(design.samples, design.reads) for design in frontier]
    assert (sizes[:2], sizes[-1]) == ([(20, 1e6), (40, 1e6)], (160, 1e7))
    assert np.all(np.diff([design.cost for design in frontier]) > 0)
    assert np.all(np.diff([design.assured for design in frontier]) < 0)
    assert next(design for design in frontier if design.assured <= 0.2) == advice.design


def test_a_lucky_winner_is_passed_over(any_seed):
    job = Job(FINE_DEPTHS, lucky=[20], seed=any_seed)
    advice = job.advise(target_error=0.2)
    assert 20 in job.rounds[0]
    assert advice.design.cost == pytest.approx(cheapest_in_truth(0.2), rel=0.25)


def test_nothing_is_recommended_when_all_winners_were_lucky(any_seed):
    advice = Job(lucky=[160], seed=any_seed).advise(target_error=0.05)
    assert (advice.verdict, advice.design) == ("unconfirmed", None)


MANY_SIZES = {"model": "transcriptome", "reads": "10M", "samples": list(range(20, 340, 20))}


def with_shared_luck(job, luck):
    job.results.outcomes.values[:] -= luck
    return job


@pytest.mark.parametrize("luck", [0.065, -0.015])
def test_the_tries_close_in_on_the_cheapest_that_holds_whatever_the_grids_luck(luck, any_seed):
    # True: 0.066 + 4 / samples + 0.017 at 80%, so 0.12 takes 108.
    job = with_shared_luck(clear_job(MANY_SIZES, any_seed), luck)
    assert job.advise(target_error=0.12).design.samples == pytest.approx(108, rel=0.15)


def test_a_refusal_does_not_quote_a_grid_figure_that_meets_the_target(any_seed):
    advice = with_shared_luck(Job(MANY_SIZES, seed=any_seed), 0.05).advise(target_error=0.065)
    assert advice.verdict == "unconfirmed"
    assert advice.nearest.confirmed
    assert advice.nearest.probability < 0.5
    assert "which reaches" not in advice.reason


@pytest.mark.parametrize("target", [0.065, 0.088, 0.09, 0.092, 0.094, 0.096, 0.1, 0.16])
@pytest.mark.parametrize("luck", [0.03, -0.01])
def test_no_figure_on_show_contradicts_the_verdict_or_the_grid(lucky_panels, luck, target):
    job = lucky_panels(luck)
    advice = job.advise(target_error=target)
    meeting = [panel.design for panel in advice.panels if panel.design]
    short = [advice.nearest, *(panel.best for panel in advice.panels)]
    assert all(each.probability >= 0.8 and each.assured <= target for each in meeting)
    assert all(each.probability < 0.8 and each.assured > target for each in short if each)
    cheapest = next((each for each in advice.frontier if each.assured <= target), None)
    assert cheapest == advice.design
    assert advice.shown in advice.frontier
    means = job.results.values("balanced_error").mean(axis=0)
    for each in advice.frontier:
        assert each == advice.shown or each.expected == pytest.approx(
            means[each.scenario, each.pipeline]
        )


@pytest.fixture(scope="module")
def lucky_panels():
    @cache
    def job_with(luck):
        job = Job(MANY_SIZES | {"samples": [40, 80, 160, 320]}, analysis=PANELS)
        job.results.outcomes.values[:] -= luck
        return job

    return job_with


def test_a_design_at_the_limit_comes_with_a_safer_one():
    job = Job(MANY_SIZES)
    given = [job.advise(target_error=target) for target in (0.13, 0.14, 0.15, 0.16, 0.17, 0.45)]
    close = [advice for advice in given if advice.design.probability < 0.84]
    assert close == [advice for advice in given if advice.safer] != []
    for advice in close:
        assert advice.safer.probability >= 0.84
        assert advice.design.cost < advice.safer.cost < 1.3 * advice.design.cost


def test_no_lucky_point_of_the_frontier_undercuts_the_safer_design(any_seed):
    job = with_shared_luck(Job(MANY_SIZES, seed=any_seed), 0.03)
    given = [job.advise(target_error=target) for target in (0.105, 0.11, 0.115, 0.12)]
    close = [advice for advice in given if advice.safer]
    assert close
    for advice in close:
        cheaper = [each for each in advice.frontier if each.cost < advice.safer.cost]
        assert max(each.probability for each in cheaper) < advice.safer.probability


PANELS = {"selection": ["none", "t-test"], "features": [10, 50], "classifier": "ridge"}


def test_a_small_panel_costs_samples_and_genes_cost_money(any_seed):
    job = clear_job(MANY_SIZES, any_seed, analysis=PANELS)
    free = job.advise(target_error=0.16)
    assert not free.design.is_panel
    assert all(panel.design.probability >= 0.8 for panel in free.panels)
    needed = [4 / (0.16 - 0.083 - handicap) for handicap in (0.05, 0.02, 0)]
    assert [panel.design.samples for panel in free.panels] == pytest.approx(needed, rel=0.15)
    assert job.advise(target_error=0.16, max_genes=49).design.genes == 10
    priced = job.advise(target_error=0.16, cost_per_gene=20)
    assert priced.design.genes == 50
    assert priced.design.cost == priced.design.samples * 250 + 50 * 20
    with pytest.raises(SpecError, match="smallest panel"):
        job.advise(max_genes=5)


def test_the_printed_prices_give_the_printed_cost():
    prices = {"cost_per_sample": 149.5, "cost_per_donor": 33.33, "cost_per_million_reads": 4.125}
    advice = Job().advise(target_error=0.2, assigned_fraction=0.7, **prices)
    (bill,) = (table for table in advice.tables if table.name == "bill")
    *lines, total = ([cell.replace(",", "") for cell in row[1:]] for row in bill.rows)
    assert {float(price) for _, price, _ in lines} == set(prices.values())
    for quantity, price, cost in lines:
        assert round(float(quantity) * float(price), 2) == float(cost)
    assert sum(float(cost) for *_, cost in lines) == pytest.approx(float(total[-1]), abs=1e-6)
    assert f"at a cost of {bill.rows[-1][-1]}," in advice.reason


@pytest.mark.parametrize("metric", ["specificity", "sensitivity", "ppv", "ks", "brier"])
def test_a_useless_classifier_is_never_recommended_in_any_metric(metric):
    job = Job(metrics=[metric, "balanced_error"])
    target = 0.7 if METRICS[metric].higher_is_better else 0.3
    assert job.advise(metric=metric, target_error=target).design
    job.results.outcomes.values[..., 1] = 0.49
    advice = job.advise(metric=metric, target_error=target)
    assert (advice.design, advice.shortfall, advice.tables) == (None, "guessing", [])


def test_sensitivity_and_specificity_come_together_and_never_without_a_guard():
    job = Job(metrics="specificity", advice={"metric": "Specificity"})
    assert job.study.metrics == ["specificity", "sensitivity", "balanced_error"]
    advice = job.advise(metric="specificity", target_error=0.8)
    figure = dict(advice.key_facts)["Expected sensitivity"]
    assert f"with sensitivity {figure}" in advice.reason
    assert "Expected sensitivity" in advice.tables[-1].header
    with pytest.raises(SpecError, match="can be had by guessing"):
        Job(metrics="specificity").advise(metric="specificity")


def test_a_models_own_error_widens_the_range_and_lowers_the_chance(any_seed):
    job = clear_job({"model": "transcriptome", "reads": "10M", "samples": 80}, any_seed)
    (scenario,) = job.study.scenarios
    unsure = {"shape": scenario.shape.model_copy(update={"model_error": 0.06})}
    study = job.study.model_copy(update={"scenarios": [scenario.model_copy(update=unsure)]})
    job.results = replace(job.results, study=study)
    (design,) = job.advise(target_error=0.13).frontier
    sd = np.hypot(SPREAD, 2 * 0.06 * np.sqrt(0.116 * 0.884))  # by the delta method
    assert design.expected == pytest.approx(0.116, abs=0.002)
    assert design.high - design.low == pytest.approx(2 * norm.ppf(0.9) * sd, rel=0.05)
    assert design.probability == pytest.approx(norm.cdf(0.13, 0.116, sd), abs=0.03)
    assert design.replicates == 2000


def test_an_error_that_naming_the_larger_class_would_reach_is_not_worth_paying_for():
    job = Job(evaluation={"test_samples": 100, "prevalence": 0.08}, metrics=["error"])
    advice = job.advise(metric="error", target_error=0.2)
    assert advice.design is None
    assert "guessing" in advice.reason


def test_an_error_given_as_the_target_for_auc_is_refused():
    with pytest.raises(SpecError, match=r"such as 0\.9; got 0\.1"):
        AdviceRequest(metric="auc", target_error=0.1).suited_to(2)


def test_a_budget_is_spent_on_the_best_design_within_it(any_seed):
    design = Job(FINE_DEPTHS, seed=any_seed).advise(budget=12_000).design
    reads = np.geomspace(1e6, 1e7, 200)
    least = np.min(0.06 + 4 * (50 + 20 * reads / 1e6) / 12_000 + 60_000 / reads)
    assert 11_000 < design.cost <= 12_000
    assert 0.06 + 4 / design.samples + 60_000 / design.reads == pytest.approx(least, abs=0.003)
    assert design.probability is None


def test_noise_does_not_make_more_samples_look_worse(any_seed):
    job = Job(MANY_SIZES, seed=any_seed)
    sizes = np.array([scenario.settings["samples"] for scenario in job.study.scenarios])
    job.results.outcomes.values[:, sizes == 100] -= 0.035
    assert job.advise(budget=1e6).design.samples >= 240


def test_with_no_target_or_budget_spending_stops_where_it_stops_helping(any_seed):
    data = {"model": "transcriptome", "reads": ["1M", "3M", "10M", "30M", "100M"]}
    design = clear_job(data, any_seed).advise().design
    best = 0.06 + 4 / 160 + 60_000 / 1e8
    assert 0.06 + 4 / design.samples + 60_000 / design.reads == pytest.approx(
        best + 0.02, abs=0.004
    )


@pytest.mark.parametrize(
    ("request_", "verdict", "words"),
    [
        ({"target_error": 0.02}, "unreachable", "No design on the grid meets"),
        ({"target_error": 0.2, "budget": 3000}, "over_budget", "which is over the budget of 3,000"),
        ({"budget": 10}, "over_budget", "buys no design"),
    ],
)
def test_refusals_say_why(request_, verdict, words):
    advice = Job().advise(**request_)
    assert (advice.verdict, advice.design) == (verdict, None)
    assert words in advice.reason
    assert advice.frontier


def test_guessing_is_not_worth_a_budget():
    advice = Job({"model": "transcriptome", "reads": "140K"}).advise(budget=1e9)
    assert advice.design is None
    assert "guessing" in advice.reason


def test_failed_fits_count_against_a_design():
    job = Job()
    status = job.results.outcomes.status.copy()
    status[::3, :, 1] = Status.FAILED
    job.results = replace(job.results, outcomes=replace(job.results.outcomes, status=status))
    assert job.advise(target_error=0.2).design.pipeline == 0


def test_the_middling_case_leads_and_all_stand_in_a_table():
    job = Job({"model": "transcriptome", "reads": "10M", "case": ["weak", "middling", "strong"]})
    advice = job.advise(target_error=0.15)
    assert job.study.scenarios[advice.design.scenario].fields["case"] == "middling"
    assert advice.reason.endswith("That is for the middling case.")
    (table,) = (table for table in advice.tables if table.name == "cases")
    names = ["Case weak (falls short)", "Case middling", "Case strong"]
    assert [row[0] for row in table.rows] == names
    assert table.rows[table.strong_row][1] == str(advice.design.samples)


def test_otherwise_the_design_holds_in_every_case(any_seed):
    job = Job({"model": "transcriptome", "reads": "10M", "case": ["weak", "strong"]}, seed=any_seed)
    advice = job.advise(target_error=0.26)
    weak, strong = (4 / (0.26 - 0.083 - handicap) for handicap in (0.1, 0))
    assert advice.design.samples == pytest.approx(weak, rel=0.1)
    assert [c.design.samples for c in advice.cases] == pytest.approx([weak, strong], rel=0.1)
    refused = job.advise(target_error=0.15)
    assert [bool(each.design) for each in (refused, *refused.cases)] == [False, False, True]
    assert "least favourable case" in refused.reason


def test_the_papers_model_gives_no_depth_and_no_pipeline_that_knows_the_markers(any_seed):
    job = Job(
        {"model": "gaussian-poisson", "reads": ["latent", "1M", "10M"], "noise": [0.05, 0.1]},
        analysis={"selection": ["markers", "t-test"], "classifier": "knn"},
        metrics=["error"],
        seed=any_seed,
    )
    advice = job.advise(target_error=0.2)
    design = advice.design
    assert (design.reads, design.cost) == (None, design.samples * 50)
    assert design.samples == pytest.approx(36, rel=0.1)  # the first even size past 4 / 0.117
    assert job.study.scenarios[design.scenario].fields["reads"] == "10M"
    assert job.study.pipelines[design.pipeline].fields["selection"] == "t-test"
    assert [each.case for each in advice.cases] == ["noise 0.05", "noise 0.1"]
    assert not advice.covers_depth
    assert "million" not in advice.tables[-1].caption


def test_a_metric_where_higher_is_better_turns_the_target_round():
    job = Job(metrics=["accuracy"])
    by_accuracy = job.advise(metric="accuracy", target_error=0.8).design
    by_error = job.advise(target_error=0.2).design
    assert by_accuracy.scenario == by_error.scenario
    assert by_accuracy.assured == pytest.approx(1 - by_error.assured)
    assert by_accuracy.low < by_accuracy.assured < by_accuracy.expected


def test_a_metric_that_was_not_measured_is_refused():
    with pytest.raises(SpecError, match="did not measure 'auc'"):
        Job().advise(metric="auc")
