"""A finished job seen as a menu of designs, each with its price and its prospects."""

import json
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from seqplan_service.advice.types import AdviceRequest, Design
from seqplan_service.tables.source import JobResults
from seqplan_workers.arrays import Array, Floats
from seqplan_workers.errors import Problem, SpecError
from seqplan_workers.metrics import METRICS
from seqplan_workers.metrics.sampling_noise import likely_range, possible_values
from seqplan_workers.models import MODELS
from seqplan_workers.outcomes import Outcomes, Status
from seqplan_workers.spec.study import Scenario, Study

Confirm = Callable[[int, list[int], range], Outcomes]

_CHOSEN_BY_THE_LAB = ("samples", "reads")
_FIRST_FRESH_REPLICATE = 1_000_000_000  # past any that a job can hold
_FEWEST_FRESH, _MOST_FRESH = 50, 400


@dataclass(frozen=True)
class TargetMetric:
    """The requested metric, and the job's metric that gives it."""

    name: str
    source: str

    @classmethod
    def of(cls, study: Study, name: str) -> "TargetMetric":
        if name in study.metrics:
            return cls(name, name)
        alike = ["error", "accuracy"]
        if all(scenario.shape.test[0] == scenario.shape.test[1] for scenario in study.scenarios):
            alike.append("balanced_error")
        if name in alike and (measured := [other for other in alike if other in study.metrics]):
            return cls(name, measured[0])
        message = (
            f"this job did not measure {name!r}. Choose from: {', '.join(study.metrics)}; "
            "or add it to the spec's metrics and run the job again"
        )
        raise SpecError(Problem("metric", message))

    @property
    def sign(self) -> int:
        """Times this, lower is better."""
        return -1 if METRICS[self.name].higher_is_better else 1

    def convert(self, values: Floats) -> Floats:
        opposite = METRICS[self.name].higher_is_better != METRICS[self.source].higher_is_better
        return 1 - values if opposite else values


class Menu:
    """A lab chooses samples, reads and a pipeline. Any other axis makes cases, which it cannot."""

    def __init__(self, results: JobResults, request: AdviceRequest) -> None:
        self.study = study = results.study
        self.request = request
        self.measure = TargetMetric.of(study, request.metric)
        self.covers_depth = all(
            MODELS[s.settings["model"]].realistic_depth for s in study.scenarios
        )
        self.cases = _cases(study, self._usable_scenarios())
        chooses_blind = [p.fields.get("selection") != "markers" for p in study.pipelines]
        self.knows_markers = not any(chooses_blind)
        values, status = results.values(self.measure.source), results.status(self.measure.source)
        self._designs = {
            (scenario, pipeline): design
            for scenarios in self.cases.values()
            for scenario in scenarios
            for pipeline, blind in enumerate(chooses_blind)
            if blind or self.knows_markers
            if (
                design := self._design(
                    scenario, pipeline, values[:, scenario, pipeline], status[:, scenario, pipeline]
                )
            )
        }
        if not self._designs:
            raise SpecError(Problem("", "the job has no finished replicates to advise from"))

    def loss(self, design: Design) -> float:
        return self.measure.sign * design.assured

    def designs(self, cases: list[str]) -> list[Design]:
        """For each size and depth, the best pipeline, as it does in the worst of these cases."""
        scenarios = {scenario for case in cases for scenario in self.cases[case]}
        in_each_case: dict[tuple[int, float | None, int], list[Design]] = {}
        for (scenario, pipeline), design in self._designs.items():
            if scenario in scenarios:
                in_each_case.setdefault((design.samples, design.reads, pipeline), []).append(design)
        worst = [
            max(designs, key=self._rank)
            for designs in in_each_case.values()
            if len(designs) >= len(cases)
        ]
        best: dict[tuple[int, float | None], Design] = {}
        for design in sorted(worst, key=self._rank):
            best.setdefault((design.samples, design.reads), design)
        return list(best.values())

    def confirmed(self, design: Design, confirm: Confirm) -> Design | None:
        """Measure a design again: the winner of a noisy grid is likely to have been lucky."""
        count = min(max(self.study.replicates, _FEWEST_FRESH), _MOST_FRESH)
        fresh = range(_FIRST_FRESH_REPLICATE, _FIRST_FRESH_REPLICATE + count)
        outcomes = confirm(design.scenario, [design.pipeline], fresh)
        cells = np.s_[:, 0, 0, self.study.metrics.index(self.measure.source)]
        again = self._design(
            design.scenario, design.pipeline, outcomes.values[cells], outcomes.status[cells]
        )
        return again and again.model_copy(update={"confirmed": True})

    def _rank(self, design: Design) -> tuple[float, float]:
        return self.loss(design), self.measure.sign * design.expected

    def _usable_scenarios(self) -> list[int]:
        """Without advice on depth, keep only the deepest counts: latent values cannot be bought."""
        scenarios = list(enumerate(self.study.scenarios))
        if self.covers_depth:
            return [place for place, _ in scenarios]
        counted = [(place, each) for place, each in scenarios if each.shape.counts] or scenarios
        counted.sort(key=lambda pair: pair[1].shape.reads or 0)
        deepest = {(_assumptions(each), self._samples(each)): place for place, each in counted}
        return sorted(deepest.values())

    def _samples(self, scenario: Scenario) -> int:
        held_out = sum(scenario.shape.test) if self.study.evaluation.holdout else 0
        return sum(scenario.shape.training) + held_out

    def _design(self, scenario: int, pipeline: int, values: Floats, status: Array) -> Design | None:
        if not (status == Status.OK).any():
            return None
        request, measure = self.request, self.measure
        shape = self.study.scenarios[scenario].shape
        seen = measure.convert(values[status == Status.OK])
        true = possible_values(seen, measure.name, shape.test, shape.model_error)
        # A study whose fit fails, or that has no value, has missed its target.
        worst = max(measure.sign * bound for bound in METRICS[measure.name].bounds)
        lost = np.isin(status, (Status.FAILED, Status.UNDEFINED)).sum()
        losses = np.append(measure.sign * true, np.full((lost, true.shape[1]), worst))
        low, high = likely_range(seen, measure.name, shape.test, shape.model_error)
        assured = np.sort(losses)[math.ceil(round(request.probability * len(losses), 9)) - 1]
        target = request.target_error

        samples = self._samples(self.study.scenarios[scenario])
        donors = shape.donors and math.ceil(shape.donors * samples / sum(shape.training))
        reads = shape.reads if self.covers_depth else None
        sequenced = reads and reads / request.assigned_fraction
        per_sample = (
            request.cost_per_sample + request.cost_per_million_reads * (sequenced or 0) / 1e6
        )
        return Design(
            scenario=scenario,
            pipeline=pipeline,
            pipeline_title=self.study.pipelines[pipeline].title,
            samples=samples,
            donors=donors,
            reads=reads,
            sequenced_reads=sequenced,
            cost=round(samples * per_sample + (donors or samples) * request.cost_per_donor, 6),
            expected=seen.mean(),
            assured=measure.sign * assured,
            low=low,
            high=high,
            probability=None if target is None else np.mean(losses <= measure.sign * target),
            replicates=len(seen) + lost,
        )


def _assumptions(scenario: Scenario) -> str:
    settings = {k: v for k, v in scenario.settings.items() if k not in _CHOSEN_BY_THE_LAB}
    return json.dumps(settings, sort_keys=True)


def _cases(study: Study, scenarios: list[int]) -> dict[str, list[int]]:
    """Group scenarios by what a lab cannot choose, under the values of the fields that vary."""
    fields = [study.scenarios[scenario].fields for scenario in scenarios]
    varying = [
        name
        for name in fields[0]
        if name not in _CHOSEN_BY_THE_LAB and len({each[name] for each in fields}) > 1
    ]
    cases: dict[str, list[int]] = {}
    for scenario, each in zip(scenarios, fields, strict=True):
        named = [f"{name} {each[name]}" for name in varying if each[name] is not None]
        cases.setdefault(", ".join(named) or "the defaults", []).append(scenario)
    return cases
