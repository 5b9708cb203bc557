"""Advice on jobs whose true errors are known by construction."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import norm

from seqplan_service.advice import AdviceRequest, advise
from seqplan_workers.errors import SpecError
from seqplan_workers.outcomes import Outcomes, Status
from support.held import Held, study_of

SPREAD = 0.02  # of the true error between studies
PRICES = {"cost_per_sample": 50, "cost_per_million_reads": 10, "assigned_fraction": 0.5}
HANDICAPS = {"weak": 0.1, "lda": 0.03, "markers": -0.05}


def mean_error(scenario, pipeline):
    fields = [*scenario.fields.values(), *pipeline.fields.values()]
    handicap = sum(HANDICAPS.get(value, 0) for value in fields)
    reads = scenario.shape.reads or np.inf
    return 0.06 + 4 / scenario.settings["samples"] + 60_000 / reads + handicap


class Job:
    def __init__(self, data=None, lucky=(), **document):
        data = data or {"model": "transcriptome", "reads": ["1M", "10M"]}
        self.study = study_of(
            {
                "replicates": 2000,
                "data": {"samples": [20, 40, 80, 160], **data},
                "analysis": {"transform": "none", "classifier": ["lda", "knn"]},
                "evaluation": {"test_samples": 100},
                "metrics": ["balanced_error"],
                **document,
            }
        )
        self.confirmations = []
        outcomes = self.run(
            range(len(self.study.scenarios)), range(len(self.study.pipelines)), 2000
        )
        for place, scenario in enumerate(self.study.scenarios):
            outcomes.values[:, place] -= 0.15 * (scenario.settings["samples"] in lucky)
        self.results = Held(self.study, outcomes)

    def run(self, scenarios, pipelines, count):
        study, random = self.study, np.random.default_rng(count)
        outcomes = Outcomes.pending((count, len(scenarios), len(pipelines)), 1, 0)
        means = [
            [mean_error(study.scenarios[s], study.pipelines[p]) for p in pipelines]
            for s in scenarios
        ]
        true = random.normal(means, SPREAD, outcomes.values.shape[:3]).clip(0, 1)
        errors = random.binomial(100, true) / 100
        outcomes.values[..., 0] = 1 - errors if study.metrics == ["accuracy"] else errors
        outcomes.status[:] = Status.OK
        return outcomes

    def confirm(self, scenario, pipelines, replicates):
        assert replicates.start >= self.study.replicates
        self.confirmations.append(scenario)
        return self.run([scenario], pipelines, len(replicates))

    def advise(self, **request):
        return advise(self.results, AdviceRequest(**PRICES | request), self.confirm)


def test_the_cheapest_design_that_meets_the_target_is_recommended():
    advice = Job().advise(target_error=0.2)
    design = advice.design
    assert (advice.verdict, design.samples, design.reads) == ("recommended", 80, 1e6)
    assert (design.cost, design.sequenced_reads) == (80 * (50 + 10 * 2), 2e6)
    assert design.pipeline == 1
    assert design.confirmed
    assert "80 samples at 1M assigned reads each (2M sequenced)" in advice.reason


def test_other_prices_give_another_design():
    design = Job().advise(target_error=0.2, cost_per_sample=1000).design
    assert (design.samples, design.reads) == (40, 1e7)


def test_the_probability_is_that_of_the_true_error_not_of_a_small_test_set():
    design = Job().advise(target_error=0.2).design
    # Left in, the test set's noise would make this 0.79.
    assert design.probability == pytest.approx(norm.cdf(0.2, 0.17, SPREAD), abs=0.06)


def test_the_frontier_rises_in_cost_and_falls_in_error():
    frontier = Job().advise(target_error=0.2).frontier
    sizes = [(design.samples, design.reads) for design in frontier]
    assert sizes[:3] == [(20, 1e6), (40, 1e6), (80, 1e6)]
    assert sizes[-1] == (160, 1e7)
    assert np.all(np.diff([design.cost for design in frontier]) > 0)
    assert np.all(np.diff([design.assured for design in frontier]) < 0)


def test_a_lucky_winner_is_passed_over():
    job = Job(lucky=[20])
    advice = job.advise(target_error=0.2)
    assert job.study.scenarios[job.confirmations[0]].settings["samples"] == 20
    assert (advice.design.samples, advice.design.reads) == (80, 1e6)


def test_nothing_is_recommended_when_all_winners_were_lucky():
    advice = Job(lucky=[160]).advise(target_error=0.05)
    assert (advice.verdict, advice.design) == ("unconfirmed", None)


MANY_SIZES = {"model": "transcriptome", "reads": "10M", "samples": list(range(20, 340, 20))}


def job_with_shared_luck(luck):
    job = Job(MANY_SIZES)
    job.results.outcomes.values[:] -= luck
    return job


def test_after_failures_the_tries_close_in_on_the_cheapest_that_holds():
    # True: 0.066 + 4 / samples + 0.017 at 80%, so 0.12 takes about 120; the grid says 40.
    job = job_with_shared_luck(0.065)
    assert 100 <= job.advise(target_error=0.12).design.samples <= 160
    assert len(job.confirmations) <= 5


def test_a_refusal_does_not_quote_a_grid_figure_that_meets_the_target():
    advice = job_with_shared_luck(0.05).advise(target_error=0.065)
    assert advice.verdict == "unconfirmed"
    assert "has a chance of 2" in advice.reason
    assert "which reaches" not in advice.reason


def test_a_design_at_the_limit_is_called_close_and_a_safer_one_is_named():
    job = Job({"model": "transcriptome", "reads": "1M"})
    clear = job.advise(target_error=0.2)
    close = job.advise(target_error=clear.design.assured + 0.002)
    assert "close call" not in clear.reason
    assert close.design.scenario == clear.design.scenario
    assert "close call" in close.reason
    assert "For a margin, take 160 samples at 1M" in close.reason


def test_a_models_own_error_widens_the_range_and_lowers_the_chance():
    job = Job({"model": "transcriptome", "reads": "10M", "samples": 80})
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
        AdviceRequest(metric="auc", target_error=0.1)


def test_a_budget_buys_the_best_design_within_it():
    design = Job().advise(budget=12_000).design
    assert (design.samples, design.reads, design.probability) == (160, 1e6, None)


def test_with_no_target_or_budget_spending_stops_where_it_stops_helping():
    job = Job({"model": "transcriptome", "reads": ["1M", "10M", "100M"]})
    assert (job.advise().design.samples, job.advise().design.reads) == (160, 1e7)


@pytest.mark.parametrize(
    ("request_", "verdict", "words"),
    [
        ({"target_error": 0.02}, "unreachable", "No design of up to 160 samples"),
        ({"target_error": 0.2, "budget": 3000}, "over_budget", "at a cost of 5,600"),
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


def test_the_design_holds_in_every_case():
    job = Job({"model": "transcriptome", "reads": "10M", "case": ["weak", "strong"]})
    advice = job.advise(target_error=0.26)
    assert advice.design.samples == 80
    assert {c.case: c.design.samples for c in advice.cases} == {"case weak": 80, "case strong": 40}
    refused = job.advise(target_error=0.15)
    assert refused.design is None
    assert "For case strong: 80 samples" in refused.reason
    assert (
        "For case weak: no design will do; the best reaches balanced error of 2" in refused.reason
    )
    assert "For case strong: 40 samples" in advice.reason


def test_the_papers_model_gives_no_depth_and_no_pipeline_that_knows_the_markers():
    job = Job(
        {"model": "gaussian-poisson", "reads": ["latent", "1M", "10M"], "noise": [0.05, 0.1]},
        analysis={"selection": ["markers", "t-test"], "classifier": "knn"},
        metrics=["error"],
    )
    advice = job.advise(target_error=0.2)
    design = advice.design
    assert (design.samples, design.reads, design.cost) == (40, None, 40 * 50)
    assert job.study.scenarios[design.scenario].fields["reads"] == "10M"
    assert job.study.pipelines[design.pipeline].fields["selection"] == "t-test"
    assert [each.case for each in advice.cases] == ["noise 0.05", "noise 0.1"]
    assert not advice.covers_depth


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
