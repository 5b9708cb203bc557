"""Checking a spec and multiplying it out into a study."""

import copy
from collections.abc import Callable, Hashable, Mapping
from typing import Any

from seqplan_workers.checking import as_mapping, checked, chosen_name, refuse_unknown
from seqplan_workers.dataset import DatasetFacts
from seqplan_workers.errors import Problem, SpecError
from seqplan_workers.evaluation import Evaluation
from seqplan_workers.metrics import METRICS, metrics_for, refuse_if_undefined
from seqplan_workers.selections import SELECTIONS
from seqplan_workers.spec.advice import AdviceRequest
from seqplan_workers.spec.axes import Block, blocks_of, in_block, values_of
from seqplan_workers.spec.compatibility import skipped_pairs
from seqplan_workers.spec.header import Header
from seqplan_workers.spec.limits import check_size
from seqplan_workers.spec.pipelines import as_pipelines, distinct_pipelines
from seqplan_workers.spec.scenarios import WrittenModel, distinct_models
from seqplan_workers.study import Scenario, Study

SECTIONS = ("data", "analysis", "evaluation", "metrics", "advice")
MOST_TRACKED_FEATURES = 500  # longer gene lists are not worth a table of how often each is chosen
USUAL_TEST_SAMPLES = 3000
MOST_PREDICTED_REPLICATES = 1000
MOST_PREDICTIONS = 25_000_000  # replicates × scenarios × pipelines × samples: 100 MB


def no_datasets(dataset_id: str) -> DatasetFacts:
    raise SpecError(Problem("data.dataset", f"there is no dataset {dataset_id!r}; upload it first"))


def expand(
    document: Mapping[str, Any], facts_of: Callable[[str], DatasetFacts] = no_datasets
) -> Study:
    """Return the study that a spec describes, or raise SpecError naming the field and the fix."""
    written = as_mapping(copy.deepcopy(document), "spec")
    refuse_unknown(written, [*Header.model_fields, *SECTIONS], "")
    models = distinct_models(written.get("data"))
    defaults = copy.deepcopy(dict(models[0].model.defaults))
    spec = defaults | {name: value for name, value in written.items() if value is not None}

    header = checked(Header, {k: v for k, v in spec.items() if k not in SECTIONS}, "")
    evaluation = _evaluation(written.get("evaluation"), defaults.get("evaluation", {}))
    metrics = _metrics(spec.get("metrics", "error"))
    request = _request(written["advice"]) if "advice" in written else None
    inherited = blocks_of(defaults.get("analysis"), "analysis")[0]
    blocks = [_filled(block, inherited) for block in blocks_of(spec.get("analysis"), "analysis")]
    pipelines = distinct_pipelines(blocks)

    dataset_ids = dict.fromkeys(each.model.dataset_id for each in models)
    datasets = {name: facts_of(name) for name in dataset_ids if name is not None}
    scenarios = _scenarios(models, evaluation, datasets)
    classes = max(scenario.shape.classes for scenario in scenarios)
    if written.get("metrics") is None:
        metrics = [name for name in metrics if name in metrics_for(classes)]
    for name in metrics:
        refuse_if_undefined(name, classes, "metrics")
    if request:
        counts = sorted({scenario.shape.classes for scenario in scenarios})
        request = _suited(request, counts)
        metrics += request.metrics_besides(metrics, counts[0])
    check_size(len(models), len(pipelines), header.replicates, len(metrics), classes)
    tracked = [
        pipeline.features
        for pipeline in pipelines
        if datasets
        and pipeline.selection.takes_features
        and pipeline.features <= MOST_TRACKED_FEATURES
    ]
    return Study(
        spec={
            **header.model_dump(exclude_none=True),
            "data": written["data"],
            "analysis": blocks if len(blocks) > 1 else blocks[0],
            "evaluation": evaluation.model_dump(exclude_none=True),
            "metrics": metrics,
            **({"advice": request.as_written()} if request else {}),
        },
        **dict(header),
        evaluation=evaluation,
        metrics=metrics,
        scenarios=scenarios,
        skipped=skipped_pairs([scenario.shape for scenario in scenarios], pipelines),
        pipelines=as_pipelines(pipelines),
        datasets=datasets,
        tracked_features=max(tracked, default=0),
        predicted_replicates=_predicted_replicates(scenarios, len(pipelines), datasets),
        confusion_size=classes,
    )


def _predicted_replicates(
    scenarios: list[Scenario], pipelines: int, datasets: Mapping[str, DatasetFacts]
) -> int:
    """Leave `replicates` out of it, so that an extended job equals one that asked for more."""
    if not any(scenario.shape.tests_real_samples for scenario in scenarios):
        return 0
    samples = max(len(facts.samples) for facts in datasets.values())
    classes = max(scenario.shape.classes for scenario in scenarios)
    stored = samples * (1 if classes == 2 else classes)
    fitting = MOST_PREDICTIONS // (len(scenarios) * pipelines * stored)
    return min(fitting, MOST_PREDICTED_REPLICATES)


def _filled(block: Block, inherited: Block) -> Block:
    """Asking for some number of genes implies choosing them, where a model's default is all."""
    if "features" in block and "selection" in inherited:
        names = values_of(inherited["selection"], "analysis.selection")
        choosing = (name for name in names if SELECTIONS[name].takes_features)
        inherited = inherited | {"selection": next(choosing, "t-test")}
    return inherited | block


def _evaluation(written: Any, default: Mapping[str, Any]) -> Evaluation:
    given = {k: v for k, v in as_mapping(written, "evaluation").items() if v is not None}
    if not given.keys() & {"test_samples", "holdout"}:
        fresh = {"test_samples": default.get("test_samples", USUAL_TEST_SAMPLES)}
        given = (fresh if "prevalence" in given or not default else dict(default)) | given
    return checked(Evaluation, given, "evaluation")


def _metrics(written: Any) -> list[str]:
    names = (chosen_name(name, METRICS, "metrics") for name in values_of(written, "metrics"))
    return list(dict.fromkeys(names))


def _request(written: Any) -> AdviceRequest:
    given = {k: v for k, v in as_mapping(written, "advice").items() if v is not None}
    try:
        return checked(AdviceRequest, given, "")
    except SpecError as error:
        raise error.under("advice") from None


def _suited(request: AdviceRequest, class_counts: list[int]) -> AdviceRequest:
    try:
        for classes in reversed(class_counts):
            request = request.suited_to(classes)
    except SpecError as error:
        raise error.under("advice") from None
    return request


def _scenarios(
    models: list[WrittenModel], evaluation: Evaluation, datasets: Mapping[str, DatasetFacts]
) -> list[Scenario]:
    families: dict[Hashable, int] = {}
    scenarios, present = [], {each.model for each in models}
    for model, fields, block in models:
        with in_block("data", block):
            shape = model.shape(evaluation, datasets.get(model.dataset_id or ""))
        scenario = Scenario(
            fields=fields,
            settings={"model": model.name, **model.model_dump(mode="json")},
            shape=shape,
            family=families.setdefault((model.name, model.family()), len(families)),
            is_supporting=model.main_scenario() in present,
        )
        scenarios.append(scenario)
    return scenarios
