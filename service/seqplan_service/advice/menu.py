"""A finished job seen as a menu of designs, each with its price and its prospects.

Designs are rows of a frame until one is chosen, since the search weighs thousands.
"""

import json
import math
from collections.abc import Callable, Mapping
from functools import cache, partial
from operator import add
from typing import Any

import numpy as np
import pandas as pd

from seqplan_service.advice.clinical import at_threshold, predictive_values
from seqplan_service.advice.pilots import pilots_of
from seqplan_service.advice.prices import Order
from seqplan_service.advice.prospects import Prospects, Read
from seqplan_service.advice.types import Design
from seqplan_service.tables.confusion import confusion_counts, shares_of
from seqplan_service.tables.parts import declared, genes_used, knows_markers, model_of, panel_size
from seqplan_service.tables.source import JobResults
from seqplan_workers.arrays import Array, Floats
from seqplan_workers.classifiers.threshold import Targets
from seqplan_workers.evaluation import ClassSizes
from seqplan_workers.models.base import DESIGN_AXES, Shape
from seqplan_workers.spec.advice import AdviceRequest
from seqplan_workers.spec.scenarios import resized
from seqplan_workers.study import Scenario

# From scenarios, a pipeline, replicates and what its threshold aims for, to values and status,
# as replicate × scenario × metric.
Simulate = Callable[[list[Scenario], int, range, Targets | None], tuple[Floats, Array]]
Row = Mapping[str, Any]

POINT = ["pipeline", "reads", "samples"]  # what tells designs apart
_FIRST_FRESH_REPLICATE = 1_000_000_000  # past any that a job can hold
_FEWEST_FRESH, _MOST_FRESH = 50, 400
_USUAL_FRESH, _USUAL_EVENLY_SPREAD = 200, 140
_SMALLEST_USUAL_GRID = 25  # replicates; fewer ask for a quick look
_GIVEN_UP = 0.5  # of the share of a class that guessing finds


class Menu:
    """A lab chooses samples, reads and a pipeline. Any other axis makes cases, which it cannot.

    A row's `reads` are 0 where the model says nothing of depth.
    """

    def __init__(self, results: JobResults, request: AdviceRequest) -> None:
        self.study = study = results.study
        self.request = request
        self.prospects = Prospects(study, request)
        self.metric = self.prospects.target.metric
        self.pilots = pilots_of(study)
        self.has_depth = all(declared(each).realistic_depth for each in study.scenarios)
        self.assigned_share = self._assigned_share()
        self.cases = self._cases(self._usable_scenarios())
        blind = [place for place, each in enumerate(study.pipelines) if not knows_markers(each)]
        self.knows_markers = not blind
        self._stored = cache(lambda metric: (results.values(metric), results.status(metric)))
        self._confusion = partial(confusion_counts, results)
        self._fresh: dict[tuple, tuple[Shape, Read]] = {}  # by `POINT`
        self._cells = pd.DataFrame(
            row
            for scenarios in self.cases.values()
            for place in scenarios
            for pipeline in blind or range(len(study.pipelines))
            if (
                row := self._row(study.scenarios[place], place, pipeline, self._on(place, pipeline))
            )
        )

    @property
    def goal(self) -> float | None:
        """The most `loss` with which a design meets the target, if there is one."""
        if self.request.clinical_targets:
            return 0.0
        return self.request.target_error and self.metric.sign * self.request.target_error

    @property
    def is_paired(self) -> bool:
        return any(pilot.cohort.paired for pilot in self.pilots)

    @property
    def leading_cases(self) -> list[str]:
        """Those that the recommendation must hold in: all, unless the model leads with one."""
        field, value = declared(self.study.scenarios[0]).leading_case or ("", None)
        leading = [
            case
            for case, (first, *_) in self.cases.items()
            if self.study.scenarios[first].fields.get(field, "") == value
        ]
        return leading or list(self.cases)

    @property
    def sample_step(self) -> int:
        """One that suits every case, since their numbers of classes may differ."""
        study = self.study
        firsts = {each.shape.classes: each for each in reversed(study.scenarios)}
        return math.lcm(
            *(
                model.sample_step(study.datasets.get(model.dataset_id or "")) if model else classes
                for classes, model in zip(firsts, map(model_of, firsts.values()), strict=True)
            )
        )

    def grid(self, cases: list[str]) -> pd.DataFrame:
        """The simulated designs, each as it does in the worst of these cases."""
        if self._cells.empty:
            return self._cells
        scenarios = [scenario for case in cases for scenario in self.cases[case]]
        cells = self.priced(self._cells[self._cells["scenario"].isin(scenarios)])
        alike = cells.groupby(POINT)["edge"]
        cells = cells.assign(edge=alike.transform("min"))[alike.transform("size") >= len(cases)]
        return cells.sort_values("loss", kind="stable").drop_duplicates(POINT, keep="last")

    def priced(self, designs: pd.DataFrame) -> pd.DataFrame:
        """Add `cost`, and `loss`: the assured value or margin, signed so that lower is better."""
        samples = designs["samples"]
        donors = np.ceil((samples * designs["donor_share"]).round(9))
        sequenced = self.sequenced(designs["reads"])
        cost = Order(samples, donors, sequenced, designs["genes"]).cost(self.request)
        loss = self.loss(designs)
        designs = designs.assign(donors=donors, cost=cost.round(6), loss=loss)
        if self.goal is not None:
            # Read off two curves, the chance could contradict the assured value.
            chance, wanted = designs["probability"], self.request.probability
            agrees = (loss <= self.goal) == (chance >= wanted)
            nearest = np.where(chance < wanted, wanted, wanted - 0.01)
            designs["probability"] = chance.where(agrees, nearest)
        return designs

    def loss(self, figures: Any) -> Any:
        """Of one design's figures, or of columns of them."""
        if self.request.clinical_targets:
            return -figures["margin"]
        return self.metric.sign * figures["assured"]

    def sequenced(self, reads: Any) -> Any:
        """The reads to pay for."""
        return reads / (self.assigned_share or math.inf)

    def measured(
        self, designs: pd.DataFrame, simulate: Simulate, quickly: bool = False
    ) -> pd.DataFrame:
        """Run designs of one pipeline on replicates that the grid did not use."""
        rows, study = designs.to_dict("records"), self.study
        scenarios = [self._scenario_of(row) for row in rows]
        count = _FEWEST_FRESH if quickly else _fresh_count(study.replicates, scenarios[0].shape)
        fresh = range(_FIRST_FRESH_REPLICATE, _FIRST_FRESH_REPLICATE + count)
        found = simulate(scenarios, rows[0]["pipeline"], fresh, self.request.clinical_targets)

        def read(number: int, metric: str) -> list[Array]:
            return [each[:, number, study.metrics.index(metric)] for each in found]

        again = []
        for number, (row, scenario) in enumerate(zip(rows, scenarios, strict=True)):
            own = partial(read, number)
            self._fresh[tuple(row[name] for name in POINT)] = scenario.shape, own
            if figures := self._row(scenario, row["scenario"], row["pipeline"], own):
                again.append({**row, **figures, "confirmed": True, "on_grid": row["on_grid"]})
        return self.priced(pd.DataFrame(again, columns=designs.columns))

    def replicates_of(self, design: Design) -> tuple[Shape, Read]:
        """Its fresh ones, or else those of the nearest scenario."""
        shape = self.study.scenarios[design.scenario].shape
        nearest = shape, self._on(design.scenario, design.pipeline)
        return self._fresh.get((design.pipeline, design.reads or 0, design.samples), nearest)

    def design(self, row: Row) -> Design:
        pipeline, reads = self.study.pipelines[row["pipeline"]], row["reads"] or None
        scenario = self._scenario_of(row)
        has_donors = scenario.shape.donors is not None
        same = ("scenario", "on_grid", "pipeline", "genes", "samples", "cost", "confirmed")
        paired = {name: row[name] for name in self.prospects.paired if not math.isnan(row[name])}
        return Design(
            **{name: row[name] for name in (*same, "expected", "assured", "low", "high")},
            classes=dict(
                zip(self.study.class_names(scenario), self._class_sizes(scenario), strict=True)
            ),
            pipeline_title=pipeline.title,
            is_panel=panel_size(pipeline) is not None,
            donors=row["donors"] if has_donors else None,
            reads=reads,
            sequenced_reads=reads and self.assigned_share and reads / self.assigned_share,
            times_pilot_depth=reads / self.pilots[0].depth if reads and self.pilots else None,
            probability=None if self.goal is None else row["probability"],
            paired_metrics=paired,
            predictive_values=predictive_values(paired, self.request.prevalence),
            margin=row.get("margin"),
            replicates=row["replicates"],
        )

    def _assigned_share(self) -> float | None:
        """Of the sequenced reads. A short table's own reads say nothing of those."""
        if self.pilots and self.request.pilot_reads:
            return self.pilots[0].depth / self.request.pilot_reads
        is_unknown = not self.has_depth or any(pilot.is_short for pilot in self.pilots)
        return None if is_unknown else self.request.assigned_fraction

    def _usable_scenarios(self) -> list[int]:
        """Depth that has no price is not on offer: keep the pilot's, or else the deepest counts."""
        scenarios = list(enumerate(self.study.scenarios))
        if self.assigned_share:
            return [place for place, _ in scenarios]
        most = self.pilots[0].depth if self.pilots else math.inf

        def merit(scenario: Scenario) -> tuple[bool, bool, float]:
            reads = scenario.shape.reads or 0
            return scenario.shape.counts, reads <= most, reads if reads <= most else -reads

        scenarios.sort(key=lambda pair: merit(pair[1]))
        if any(each.shape.counts for _, each in scenarios):  # latent values cannot be bought
            scenarios = [(place, each) for place, each in scenarios if each.shape.counts]
        kept = {(_assumptions(each), self._samples(each)): place for place, each in scenarios}
        return sorted(kept.values())

    def _cases(self, scenarios: list[int]) -> dict[str, list[int]]:
        """Group scenarios by what a lab cannot choose, under the values of the fields that vary."""
        fields = [self.study.scenarios[scenario].fields for scenario in scenarios]
        models = (model_of(self.study.scenarios[scenario]) for scenario in scenarios)
        idle = [model.without_effect() if model else () for model in models]

        def values(name: str) -> set[Any]:
            return {each[name] for each, own in zip(fields, idle, strict=True) if name not in own}

        varying = [name for name in fields[0] if name not in DESIGN_AXES and len(values(name)) > 1]
        cases: dict[str, list[int]] = {}
        for scenario, each in zip(scenarios, fields, strict=True):
            named = [f"{name} {each[name]}" for name in varying if each[name] is not None]
            cases.setdefault(", ".join(named) or "the defaults", []).append(scenario)
        return cases

    def _samples(self, scenario: Scenario) -> int:
        return sum(self._class_sizes(scenario))

    def _class_sizes(self, scenario: Scenario) -> ClassSizes:
        """What a lab must collect, which includes any holdout."""
        training, test = scenario.shape.training, scenario.shape.test
        return tuple(map(add, training, test)) if self.study.evaluation.holdout else training

    def _scenario_of(self, row: Row) -> Scenario:
        nearest = self.study.scenarios[row["scenario"]]
        if row["on_grid"]:
            return nearest
        depth = {"reads": row["reads"]} if row["reads"] not in (0, nearest.shape.reads) else {}
        return resized(self.study, nearest, samples=row["samples"], **depth)

    def _on(self, scenario: int, pipeline: int) -> Read:
        """Read one cell of the grid."""
        targets, test = self.request.clinical_targets, self.study.scenarios[scenario].shape.test

        def read(metric: str) -> tuple[Floats, Array]:
            values, status = (each[:, scenario, pipeline] for each in self._stored(metric))
            return at_threshold(metric, values, targets, test) if targets else values, status

        return read

    def _row(self, scenario: Scenario, place: int, pipeline: int, read: Read) -> Row | None:
        shape = scenario.shape
        if (figures := self.prospects.of(shape, read)) is None:
            return None
        return {
            "scenario": place,
            "pipeline": pipeline,
            "genes": genes_used(self.study.pipelines[pipeline], scenario),
            "samples": self._samples(scenario),
            "donor_share": shape.donors / sum(shape.training) if shape.donors else 1.0,
            "reads": (shape.reads or 0.0) if self.has_depth else 0.0,
            "on_grid": True,
            "confirmed": False,
            **figures,
            "edge": min(figures["edge"], self._edge_in_every_class(place, pipeline)),
        }

    def _edge_in_every_class(self, scenario: int, pipeline: int) -> float:
        """Giving up one of two classes is guessing. Of more, it costs only 1/K, so it is barred."""
        classes = self.study.scenarios[scenario].shape.classes
        if classes == 2:
            return math.inf
        found = shares_of(self._confusion(scenario)[pipeline]).diagonal()
        return float(np.fmin.reduce(found, initial=np.inf)) - _GIVEN_UP / classes


def _fresh_count(replicates: int, shape: Shape) -> int:
    """The grid only points the way, so most replicates go to the few designs that decide."""
    usual = _USUAL_EVENLY_SPREAD if shape.evenly_spread else _USUAL_FRESH
    usual = min(usual, usual * replicates // _SMALLEST_USUAL_GRID)
    return min(max(usual, 2 * replicates, _FEWEST_FRESH), _MOST_FRESH)


def _assumptions(scenario: Scenario) -> str:
    settings = {k: v for k, v in scenario.settings.items() if k not in DESIGN_AXES}
    return json.dumps(settings, sort_keys=True)
