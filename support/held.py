"""A `JobResults` held in memory, from real bundles or from made-up values."""

from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np

from seqplan_service.advice.advising import advise
from seqplan_service.dispatch.work import narrowed
from seqplan_service.render.findings import worded_advice, worded_findings
from seqplan_workers.engine.bundle import Bundle, run_bundle
from seqplan_workers.models import build_model
from seqplan_workers.models.base import Inputs
from seqplan_workers.outcomes import Outcomes, Status
from seqplan_workers.spec.advice import AdviceRequest
from seqplan_workers.spec.expand import expand
from seqplan_workers.study import Study
from support.studies import run_study


@dataclass(eq=False)
class Held:
    """Like any JobResults, a fixed view: use `dataclasses.replace` for a changed one."""

    study: Study
    outcomes: Outcomes
    inputs: Inputs = field(default_factory=Inputs)
    descriptions: dict = field(default_factory=dict)  # by dataset id
    complete: bool = True
    advice: dict | None = None
    advice_due: bool = False
    with_data: bool = True
    job_id: str = "held"
    versions: dict = field(default_factory=lambda: {"seqplan": "0.1.0", "science": "1"})

    def values(self, metric):
        return self.outcomes.values[..., self.study.metrics.index(metric)]

    def status(self, metric):
        return self.outcomes.status[..., self.study.metrics.index(metric)]

    def recovered(self):
        return self.outcomes.recovered

    def chosen(self):
        return self.outcomes.chosen

    def confusion(self):
        return self.outcomes.confusion

    def predictions(self, scenario):
        return self.outcomes.predictions[:, scenario]

    def notes(self):
        tallies = {}
        for replicate, scenario, pipeline in np.argwhere(self.outcomes.notes != "").tolist():
            note = self.outcomes.notes[replicate, scenario, pipeline]
            tallies.setdefault((scenario, pipeline), Counter())[note] += 1
        return tallies

    def prepared(self, name):
        return self.inputs.prepared.get(name)

    def dataset_description(self, dataset_id):
        return self.descriptions.get(dataset_id, {})

    def gene_names(self, dataset_id):
        return self.inputs.datasets[dataset_id].gene_names

    def simulate(self, scenarios, pipeline, replicates, targets):
        """Run fresh replicates, as the workers do for `advise`."""
        parts = {"scenarios": scenarios, "pipelines": [self.study.pipelines[pipeline]]}
        study = narrowed(self.study, 0).model_copy(update=parts | {"targets": targets})
        outcomes = run_bundle(Bundle.of(study, range(len(scenarios)), replicates), self.inputs)
        return outcomes.values[:, :, 0], outcomes.status[:, :, 0]


def study_of(document, datasets=None):
    """Expand a spec; `datasets` maps an id to its `Dataset`."""
    return expand(document, lambda dataset_id: datasets[dataset_id].facts)


def computed(document, datasets=None, **fields):
    """Run a spec here and now, preparing its models first."""
    study, prepared = study_of(document, datasets), {}
    for scenario in study.scenarios:
        model = build_model(scenario.settings)
        if (name := model.preparation()) and name not in prepared:
            prepared[name] = model.prepare(datasets[model.dataset_id], study.seed)
    inputs = Inputs(datasets or {}, prepared)
    return Held(study, run_study(study, study.replicates, inputs), inputs, **fields)


def made_up(study, replicates=None, seed=0, **fields):
    """Fill a study with plausible values: better with more samples, reads and later pipelines."""
    rng = np.random.default_rng(seed)
    cells = (study.replicates if replicates is None else replicates, *study.active.shape)
    outcomes = Outcomes.pending(
        cells,
        len(study.metrics),
        study.tracked_features,
        0,
        study.predicted_shape,
        study.confusion_size,
    )
    shapes = [scenario.shape for scenario in study.scenarios]
    scarcity = np.array([[20 / sum(s.training) + 60 / (s.reads or np.inf) ** 0.5] for s in shapes])
    tested = np.array([[sum(shape.test)] for shape in shapes])
    typical = np.minimum(0.03 + 0.2 * scarcity + np.linspace(0.05, 0, cells[2]), 0.45)
    is_loss = np.isin(study.metrics, ["error", "balanced_error", "brier"])
    for replicate in outcomes.values:
        error = np.minimum(typical[..., None] * rng.lognormal(0, 0.2, replicate.shape), 1)
        error = rng.binomial(tested[..., None], error) / tested[..., None]
        replicate[:] = np.where(is_loss, error, 1 - error)
    outcomes.status[:] = Status.OK
    panels = [each.settings.get("features") or 10 for each in study.pipelines]
    for place, shape in enumerate(shapes):
        if shape.markers:
            chance = np.exp(-scarcity[place, 0] / 2)
            found = rng.binomial(min(shape.markers, 10), chance, (cells[0], 1))
            outcomes.recovered[:, place] = np.minimum(found, panels)
    outcomes.status[:, ~study.active] = Status.SKIPPED
    outcomes.values[:, ~study.active] = np.nan
    outcomes.recovered[:, ~study.active] = -1
    return Held(study, outcomes, **fields)


def answer_of(results):
    return worded_findings(results).answer


def advice_on(results, simulate=None, **request):
    """Advice with its words, as a request over HTTP gets it."""
    asked = AdviceRequest(**request).suited_to(results.study.classes)
    given = advise(results, asked, simulate or results.simulate)
    return worded_advice(results, given)


def advised(results, **request):
    """The same results, holding that advice as their own."""
    asked = AdviceRequest(**request).suited_to(results.study.classes)
    given = advise(results, asked, results.simulate)
    return replace(results, advice=given.model_dump(mode="json"))
