"""Jobs whose true errors are known by construction."""

import numpy as np

from seqplan_workers.metrics import METRICS
from seqplan_workers.outcomes import Outcomes, Status
from support.held import Held, advice_on, study_of

SPREAD = 0.02  # of the true error between studies
PRICES = {"cost_per_sample": 50, "cost_per_million_reads": 10, "assigned_fraction": 0.5}
HANDICAPS = {"weak": 0.1, "lda": 0.03, "markers": -0.05}


def mean_error(scenario, pipeline):
    fields = [*scenario.fields.values(), *pipeline.fields.values()]
    handicap = sum(HANDICAPS.get(value, 0) for value in fields)
    handicap += {10: 0.05, 50: 0.02}.get(pipeline.fields["features"], 0) * ("ridge" in fields)
    reads = scenario.shape.reads or np.inf
    return 0.06 + 4 / scenario.settings["samples"] + 60_000 / reads + handicap


class Job:
    def __init__(self, data=None, lucky=(), seed=0, tested=100, **document):
        data = data or {"model": "transcriptome", "reads": ["1M", "10M"]}
        self.study = study_of(
            {
                "replicates": 2000,
                "data": {"samples": [20, 40, 80, 160], **data},
                "analysis": {
                    "transform": "none",
                    "selection": "t-test",
                    "features": 10,
                    "classifier": ["lda", "knn"],
                },
                "evaluation": {"test_samples": tested},
                "metrics": ["balanced_error"],
                **document,
            }
        )
        self.seed, self.tested, self.rounds = seed, tested, []
        outcomes = self.run(self.study.scenarios, range(len(self.study.pipelines)), 2000)
        for place, scenario in enumerate(self.study.scenarios):
            outcomes.values[:, place] -= 0.15 * (scenario.settings["samples"] in lucky)
        self.results = Held(self.study, outcomes)

    def run(self, scenarios, pipelines, count):
        study, random = self.study, np.random.default_rng([count, self.seed])
        cells = (count, len(scenarios), len(pipelines))
        outcomes = Outcomes.pending(cells, len(study.metrics), 0, confusion_size=study.classes)
        outcomes.confusion[:] = 1
        means = [[mean_error(s, study.pipelines[p]) for p in pipelines] for s in scenarios]
        true = random.normal(means, SPREAD, outcomes.values.shape[:3]).clip(0, 1)
        errors = random.binomial(self.tested, true) / self.tested
        for place, metric in enumerate(study.metrics):
            outcomes.values[..., place] = 1 - errors if METRICS[metric].higher_is_better else errors
        outcomes.status[:] = Status.OK
        return outcomes

    def simulate(self, scenarios, pipeline, replicates, targets):
        assert replicates.start >= self.study.replicates
        self.rounds.append([scenario.settings["samples"] for scenario in scenarios])
        outcomes = self.run(scenarios, [pipeline], len(replicates))
        return outcomes.values[:, :, 0], outcomes.status[:, :, 0]

    def advise(self, **request):
        return advice_on(self.results, self.simulate, **PRICES | request)


def clear_job(data, seed, **document):
    """For judging the search: the noise of 100 test samples can move a design by a tenth."""
    return Job(data, seed=seed, tested=10_000, **document)
