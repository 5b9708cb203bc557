"""The commands that take a study from start to finish."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from seqplan.cli import options
from seqplan.cli.flags import with_flag
from seqplan.cli.output import remark, say, say_json, say_table
from seqplan.cli.results import conclude
from seqplan.cli.workspace import Workspace, connect, local_state, workspace
from seqplan.client.errors import InputError
from seqplan.client.specs import load_spec
from seqplan_service.presets import presets as shipped_presets


def run(
    spec: options.Spec,
    out: options.Out,
    changes: options.Changes = None,
    workers: options.Workers = None,
    server: options.RunOn = None,
    replicates_csv: options.WithReplicates = False,
    as_json: options.AsJson = False,
) -> None:
    """Run a study and write its report.

    An interrupted run resumes when the same command is given again.

    \b
    Examples:
      seqplan run quickstart --out results
      seqplan run ghaffari-2013 --set replicates=200 --set 'data.samples=[60,90]' --out results
    """
    document = load_spec(spec, options.parsed_changes(changes))
    with workspace(out, server, workers) as place:
        conclude(place.finish(document), out, as_json, replicates_csv)


def evaluate(
    context: typer.Context,
    counts: options.Counts,
    out: options.Out,
    sheet: options.Sheet = None,
    label: options.Label = None,
    classes: options.Classes = None,
    positive: options.Positive = None,
    group: options.Group = None,
    batch: options.Batch = None,
    min_reads: options.MinReads = None,
    genes: options.Genes = None,
    covariates: options.Covariates = None,
    strand: options.Strand = None,
    samples_in: options.SamplesIn = None,
    sample_column: options.SampleColumn = None,
    ignore: options.Ignore = None,
    decimal: options.Decimal = None,
    changes: options.Changes = None,
    workers: options.Workers = None,
    server: options.RunOn = None,
    replicates_csv: options.WithReplicates = False,
    as_json: options.AsJson = False,
) -> None:
    """Compare classifiers on your own samples.

    \b
    Examples:
      seqplan evaluate counts.tsv --sheet samples.csv --label condition --out results
      seqplan evaluate star/*.tab --sheet samples.xlsx --label tissue --group donor --out results
    """
    edits = options.parsed_changes(changes)
    with workspace(out, server, workers) as place:
        spec = dataset_spec(place, "evaluate", counts, sheet, context.params)
        conclude(place.finish(load_spec(spec, edits)), out, as_json, replicates_csv)


def plan(
    context: typer.Context,
    out: options.Out,
    counts: options.MaybeCounts = None,
    spec: Annotated[
        str | None, typer.Option(metavar="SPEC_OR_PRESET", help="Plan from this, not a pilot.")
    ] = None,
    job: Annotated[
        str | None, typer.Option(metavar="ID", help="Plan from a job, with no new grid.")
    ] = None,
    target_error: options.TargetError = None,
    target: options.Target = None,
    sensitivity: options.Sensitivity = None,
    specificity: options.Specificity = None,
    prevalence: options.Prevalence = None,
    budget: options.Budget = None,
    total_budget: options.TotalBudget = None,
    currency: options.Currency = None,
    metric: options.Metric = None,
    probability: options.Probability = None,
    cost_per_sample: options.CostPerSample = None,
    cost_per_million_reads: options.CostPerMillionReads = None,
    cost_per_donor: options.CostPerDonor = None,
    assigned_fraction: options.AssignedFraction = None,
    pilot_reads: options.PilotReads = None,
    max_genes: options.MaxGenes = None,
    cost_per_gene: options.CostPerGene = None,
    validation_width: options.ValidationWidth = None,
    sensitivity_floor: options.SensitivityFloor = None,
    specificity_floor: options.SpecificityFloor = None,
    auc_floor: options.AucFloor = None,
    power: options.Power = None,
    alpha: options.Alpha = None,
    calibration_width: options.CalibrationWidth = None,
    calibration_floor: options.CalibrationFloor = None,
    assumed_sensitivity: options.AssumedSensitivity = None,
    assumed_specificity: options.AssumedSpecificity = None,
    assumed_auc: options.AssumedAuc = None,
    dropout: options.Dropout = None,
    cost_per_screened: options.CostPerScreened = None,
    biology: options.Biology = None,
    genes_chosen: options.GenesChosen = None,
    sheet: options.Sheet = None,
    label: options.Label = None,
    classes: options.Classes = None,
    positive: options.Positive = None,
    group: options.Group = None,
    batch: options.Batch = None,
    min_reads: options.MinReads = None,
    genes: options.Genes = None,
    strand: options.Strand = None,
    samples_in: options.SamplesIn = None,
    sample_column: options.SampleColumn = None,
    ignore: options.Ignore = None,
    decimal: options.Decimal = None,
    changes: options.Changes = None,
    workers: options.Workers = None,
    server: options.RunOn = None,
    replicates_csv: options.WithReplicates = False,
    as_json: options.AsJson = False,
) -> None:
    """Recommend samples, reads and a classifier, and size their validation.

    Give a pilot's counts, a spec or a job. Asking again with the same --out and other costs or
    another target reuses the simulations. The verdict is in advice.json, and a paragraph for
    a proposal in justification.txt.

    \b
    Examples:
      seqplan plan pilot.tsv --sheet samples.csv --label condition --target-error 0.1 --out plan
      seqplan plan --spec no-pilot --budget 30000 --cost-per-sample 150 --out plan
      seqplan plan --job 5f0c2a9be1d4 --sensitivity 0.9 --specificity 0.8 --out plan
    """
    if [bool(counts), bool(spec), bool(job)].count(True) != 1:
        raise InputError("give one of: a pilot's count files, --spec or --job")
    _refuse_idle_options(context.params)
    request, edits = options.advice_request(context.params), options.parsed_changes(changes)
    if job:
        with connect(server or (str(out) if local_state(out).is_dir() else None)) as client:
            finished = client.job(job).wait()
            advice = (None if request else finished.saved_advice()) or finished.advice(**request)
            conclude(finished, out, as_json, replicates_csv, advice)
        return
    document = load_spec(spec) if spec else {}
    with workspace(out, server, workers) as place:
        if counts:
            document = dataset_spec(place, "plan", counts, sheet, context.params)
        asked = {f"advice.{name}": value for name, value in request.items()}
        finished = place.finish({"advice": {}} | load_spec(document, edits | asked))
        conclude(finished, out, as_json, replicates_csv)


def presets(
    name: Annotated[str | None, typer.Argument(help="Print this preset's spec.")] = None,
    server: options.RunOn = None,
    as_json: options.AsJson = False,
) -> None:
    """List the ready-made studies, or print one.

    \b
    Examples:
      seqplan presets
      seqplan presets quickstart > my-study.yaml
    """
    listed = {
        preset.name: {"name": preset.name, "description": preset.description, "yaml": preset.text}
        for preset in shipped_presets().values()
    }
    if server:
        with connect(server) as client:
            listed = client.presets()
    if name and name not in listed:
        raise InputError(f"there is no preset {name!r}; the presets are {', '.join(listed)}")
    if as_json:
        say_json(listed[name] if name else list(listed.values()))
    elif name:
        say(listed[name]["yaml"].rstrip())
    else:
        say_table(["preset", "study"], ((k, v["description"]) for k, v in listed.items()))


_SPEC_OPTIONS = ("group", "batch", "min_reads", "genes", "covariates")


def dataset_spec(
    place: Workspace,
    purpose: Literal["evaluate", "fit", "plan"],
    counts: list[Path],
    sheet: Path | None,
    parameters: dict[str, Any],
) -> dict[str, Any]:
    dataset = place.upload(counts, sheet, options.reading_options(parameters))
    facts = dataset.description
    classes = ", ".join(f"{size} {name}" for name, size in facts["classes"].items())
    remark(f"Read {facts['genes']:,} genes × {facts['samples']:,} samples. {classes}")
    unheeded = [each for each in facts["cautions"] if not _is_heeded(each, parameters)]
    for line in [*facts["notes"], *(f"warning: {with_flag(each)}" for each in unheeded)]:
        remark(line)
    if purpose == "fit":
        dataset.check_threshold(parameters["sensitivity"], parameters["specificity"])
    return dataset.spec(purpose, **{name: parameters.get(name) for name in _SPEC_OPTIONS})


def _is_heeded(caution: Mapping[str, Any], parameters: dict[str, Any]) -> bool:
    """Whether the option that answers it was given, or its column was named for anything."""
    named = [parameters["group"], parameters["batch"]]
    named += [name for option in ("biology", "covariates") for name in parameters.get(option) or []]
    if (column := caution["values"].get("column")) and caution["code"] == "confounder":
        return column.casefold() in [name.casefold() for name in named if name]
    return bool(parameters.get(caution["option"]))


def _refuse_idle_options(parameters: dict[str, Any]) -> None:
    if parameters["job"] and parameters["changes"]:
        raise InputError("--set cannot change a job that has run; give --spec or the counts")
    about_files = [name for name in ("sheet", *_SPEC_OPTIONS) if parameters.get(name)]
    about_files += options.reading_options(parameters)
    if about_files and not parameters["counts"]:
        raise InputError(f"--{about_files[0].replace('_', '-')} goes with a pilot's count files")
