"""What stands against acting on a job, and what a lab should know before it does."""

import re

from seqplan_service.advice.menu import Menu
from seqplan_service.advice.types import Design, Verdict
from seqplan_service.advice.wording import money
from seqplan_service.tables.source import JobResults
from seqplan_workers.errors import Problem, SpecError
from seqplan_workers.models import build_model
from seqplan_workers.models.base import Prepared
from seqplan_workers.models.pilot.model import Pilot
from seqplan_workers.models.pilot.verdicts import objection
from seqplan_workers.models.resample.cohort import cohort_of, is_blank

_BATCH_WORDS = re.compile(
    r"batch|flow.?cell|(?<![a-z])(study|run|lane|plate|site|cent(re|er)|lab|platform|instrument)"
    r"(id|no|nr|name)?(?![a-z])",
    re.IGNORECASE,
)
_FAR_BEYOND_SIZE, _FAR_BEYOND_DEPTH = 5, 10
_SMALLEST_TESTED_PILOT = 24


def refuse_resampling(results: JobResults) -> None:
    if any(scenario.settings["model"] == "resample" for scenario in results.study.scenarios):
        message = (
            "this job resamples a dataset, which cannot forecast another study. "
            "Run `seqplan plan` on the dataset, or use the model `pilot`"
        )
        raise SpecError(Problem("", message))


def first_objection(results: JobResults) -> tuple[Verdict, str] | None:
    """Return why no design should be taken from this job's pilots, if there is a reason."""
    for pilot, prepared in _pilots(results):
        if found := _unnamed_batch(results, pilot) or objection(prepared):
            return found
    return None


def notes(results: JobResults, grid: Menu, design: Design | None) -> list[str]:
    found = [_prices(grid)]
    if not grid.covers_depth:
        found.append(
            "This model's gene abundances are unrealistic, so the advice covers samples and "
            "classifier, not depth, and the cost leaves out sequencing. It assumes the deepest "
            "sequencing in the job. For depth, plan from a pilot or with the preset no-pilot."
        )
    if grid.knows_markers:
        found.append("Every pipeline here is told the true markers, which a real study is not.")
    for pilot, prepared in _pilots(results):
        found += _on_dataset(results, pilot) + (_on_reach(prepared, design) if design else [])
    return list(dict.fromkeys(found))


def _pilots(results: JobResults) -> list[tuple[Pilot, Prepared]]:
    settings = [scenario.settings for scenario in results.study.scenarios]
    models = [build_model(each) for each in settings if each["model"] == Pilot.name]
    pilots = {model.preparation(): model for model in models if isinstance(model, Pilot)}
    return [(pilot, fit) for name, pilot in pilots.items() if (fit := results.prepared(name))]


def _unnamed_batch(results: JobResults, pilot: Pilot) -> tuple[Verdict, str] | None:
    """A column that is named like batches and fixes the class counts even without --batch."""
    facts = results.study.datasets[pilot.dataset]
    for name, values in facts.columns.items():
        # One batch, or one for each sample, such as a run accession, is no division into batches.
        divides = 1 < len(set(values)) <= len(values) / 2 and not any(map(is_blank, values))
        if not divides or name == pilot.group or not _BATCH_WORDS.search(name):
            continue
        if not cohort_of(facts, batch=name, min_reads=pilot.min_reads).separable:
            return "confounded", (
                f"Class and batch cannot be told apart in this pilot: column {name!r} all but "
                "fixes the class, so a forecast may describe the batches and not the biology. "
                "Sequence both classes in the same batches, and plan again. If the column does "
                "not name batches, take it out of the sheet."
            )
    return None


def _prices(grid: Menu) -> str:
    request = grid.request
    prices = [f"{money(request.cost_per_sample)} a sample"]
    if request.cost_per_donor:
        prices.append(f"{money(request.cost_per_donor)} a donor")
    if grid.covers_depth:
        prices.append(
            f"{money(request.cost_per_million_reads)} a million reads, of which "
            f"{request.assigned_fraction:.0%} are assigned to genes"
        )
    return f"Costs assume {' and '.join(prices)}. Other prices or targets need no new simulation."


def _on_dataset(results: JobResults, pilot: Pilot) -> list[str]:
    description = results.dataset_description(pilot.dataset)
    named = (pilot.batch or "").casefold()
    found = [
        flag["message"]
        for flag in description.get("confounders", [])
        if (flag["column"] or "library size").casefold() != named
    ]
    if pilot.group is None and (column := description.get("suggested_group")):
        found.append(f"Column {column!r} looks like donors. If it is, use --group {column}.")
    if pilot.batch is not None:
        found.append("The forecast is for a study whose batch effects are absent or corrected.")
    if pilot.class_share == 0.5:
        found.append("Designs have equally many samples in the two classes.")
    return found


def _on_reach(prepared: Prepared, design: Design) -> list[str]:
    larger = design.samples / float(prepared["pilot_samples"])
    deeper = (design.reads or 0) / float(prepared["pilot_reads"])
    found = []
    if (samples := int(prepared["pilot_samples"])) < _SMALLEST_TESTED_PILOT:
        found.append(
            f"The forecast's accuracy is known for pilots of {_SMALLEST_TESTED_PILOT} samples or "
            f"more. With {samples}, it rests more on the model's assumptions: take it as a rough "
            "guide."
        )
    if larger > _FAR_BEYOND_SIZE:
        found.append(
            f"The design is {larger:.0f} times the size of the pilot. "
            "Plan again once part of it is sequenced."
        )
    if deeper > _FAR_BEYOND_DEPTH:
        found.append(
            f"The design is {deeper:.0f} times as deep as the pilot, "
            "which says little of the genes that it barely detected."
        )
    return found
