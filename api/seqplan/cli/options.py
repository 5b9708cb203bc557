"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from seqplan.client.dataset import given
from seqplan.client.errors import InputError
from seqplan.client.specs import parsed
from seqplan.records import AdviceRequest


def _text(placeholder: str, words: str, *names: str) -> Any:
    return Option(*names, metavar=placeholder, help=words, show_default=False)


def _validation(placeholder: str, words: str) -> Any:
    return _text(placeholder, f"Validation: {words[0].lower()}{words[1:]}")


Spec = Annotated[str, Argument(metavar="SPEC_OR_PRESET", help="A YAML or JSON file, or a preset.")]
JobId = Annotated[str, Argument(metavar="JOB", help="A job's id.")]
Out = Annotated[Path, _text("DIR", "The folder for the report, figures and tables.")]
Changes = Annotated[
    list[str] | None,
    _text("FIELD=VALUE", "Change a field of the spec; the value is YAML. Repeatable.", "--set"),
]
Workers = Annotated[
    int | None,
    Option(
        metavar="N", min=1, help="Local workers; by default, one for each core that memory allows."
    ),
]
RunOn = Annotated[str | None, _text("URL", "Use this server instead of this machine.", "--server")]
Server = Annotated[
    str | None,
    _text("URL", "A server, or a local run's --out folder. By default SEQPLAN_URL, or your own."),
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
WithReplicates = Annotated[
    bool, Option("--replicates-csv", help="Also write replicates.csv, with every value.")
]

_COUNTS = "A count table, one file for each sample, or a folder of them."
Counts = Annotated[list[Path], Argument(metavar="COUNTS...", help=_COUNTS)]
MaybeCounts = Annotated[list[Path] | None, Argument(metavar="[COUNTS...]", help=_COUNTS)]
Sheet = Annotated[Path | None, _text("FILE", "The sample sheet: CSV, TSV or xlsx.")]
Label = Annotated[str | None, _text("COLUMN", "The column that holds each sample's class.")]
Classes = Annotated[list[str] | None, _text("A B ...", "The classes to compare; by default all.")]
Positive = Annotated[str | None, _text("CLASS", "Of two classes, the one that counts as class 1.")]
Strand = Annotated[str | None, _text("KIND", "STAR's column: unstranded, forward or reverse.")]
SamplesIn = Annotated[str | None, _text("WHERE", "Where the table has samples: columns or rows.")]
SampleColumn = Annotated[str | None, _text("COLUMN", "The sheet's column of sample names.")]
Ignore = Annotated[list[str] | None, _text("NAME", "A sample or column to leave out. Repeatable.")]
Decimal = Annotated[str | None, _text("MARK", "The decimal mark: point or comma.")]
Group = Annotated[str | None, _text("COLUMN", "The column of donors, or none; found unless given.")]
Batch = Annotated[str | None, _text("COLUMN", "The column that names each sample's batch.")]
MinReads = Annotated[str | None, _text("READS", "Drop libraries with fewer reads, such as 1M.")]
Covariates = Annotated[
    list[str] | None, _text("COLUMN ...", "Sheet columns, such as age, to set against the genes.")
]
Genes = Annotated[Path | None, _text("FILE", "Use only these genes, listed one on each line.")]

TargetError = Annotated[float | None, _text("E", "The error to stay under, such as 0.1.")]
Budget = Annotated[float | None, _text("B", "The most that the training study may cost.")]
Metric = Annotated[str | None, _text("NAME", "The target's metric; by default balanced_error.")]
Probability = Annotated[float | None, _text("P", "How sure to be of the target; by default 0.8.")]
CostPerSample = Annotated[float | None, _text("PRICE", "Collecting and preparing one sample.")]
CostPerMillionReads = Annotated[float | None, _text("PRICE", "Sequencing a million reads.")]
CostPerDonor = Annotated[float | None, _text("PRICE", "Recruiting one donor.")]
AssignedFraction = Annotated[float | None, _text("SHARE", "The share of reads counted in genes.")]
PilotReads = Annotated[str | None, _text("READS", "Sequenced for each pilot sample, such as 25M.")]
MaxGenes = Annotated[int | None, _text("N", "The most genes that the classifier may use.")]
CostPerGene = Annotated[float | None, _text("PRICE", "Each gene of the panel, paid once.")]
Biology = Annotated[
    list[str] | None, _text("COLUMN", "A column that fixes the class and is no batch. Repeatable.")
]
GenesChosen = Annotated[str | None, _text("WHEN", "For a short table: beforehand or on-labels.")]
Target = Annotated[
    float | None, _text("VALUE", "The value to reach in --metric; the same as --target-error.")
]
Sensitivity = Annotated[float | None, _text("SHARE", "The share of cases to find, such as 0.9.")]
Specificity = Annotated[
    float | None, _text("SHARE", "The share of controls to clear, such as 0.8.")
]
Prevalence = Annotated[float | None, _text("SHARE", "The share of cases among the people tested.")]
TotalBudget = Annotated[
    float | None, _text("B", "One sum, to split between training and validation.")
]
Currency = Annotated[str | None, _text("CODE", "Shown with every price, such as EUR or €.")]

ValidationWidth = Annotated[float | None, _validation("W", "Of its 95% intervals; by default 0.1.")]
SensitivityFloor = Annotated[float | None, _validation("SHARE", "Size by the power to beat this.")]
SpecificityFloor = Annotated[float | None, _validation("SHARE", "Size by the power to beat this.")]
AucFloor = Annotated[float | None, _validation("AUC", "Size by the power to beat this.")]
Power = Annotated[float | None, _validation("P", "To beat a floor; by default 0.8.")]
Alpha = Annotated[float | None, _validation("P", "The one-sided level; by default 0.05.")]
CalibrationWidth = Annotated[
    float | None, _validation("W", "Size for calibration too, such as 0.2.")
]
CalibrationFloor = Annotated[
    float | None, _validation("SLOPE", "Size by the power to beat this slope.")
]
AssumedSensitivity = Annotated[float | None, _validation("SHARE", "In place of the forecast's.")]
AssumedSpecificity = Annotated[float | None, _validation("SHARE", "In place of the forecast's.")]
AssumedAuc = Annotated[float | None, _validation("AUC", "In place of the forecast's.")]
Dropout = Annotated[
    float | None, _validation("SHARE", "The share of samples lost; by default 0.1.")
]
CostPerScreened = Annotated[float | None, _validation("PRICE", "Screening one person.")]

_READING = (
    "label",
    "classes",
    "positive",
    "strand",
    "samples_in",
    "sample_column",
    "ignore",
    "decimal",
)


def reading_options(parameters: dict[str, Any]) -> dict[str, Any]:
    """Pick, from a command's parameters, those given that say how to read the files."""
    return given(**{name: parameters.get(name) or None for name in _READING})


def advice_request(parameters: dict[str, Any]) -> dict[str, Any]:
    """Pick those given that say what to advise on."""
    names = AdviceRequest.__annotations__
    return given(
        **{name: value for name, value in parameters.items() if name in names and value != ()}
    )


def parsed_changes(changes: list[str] | None) -> dict[str, Any]:
    from seqplan_workers.spec.text import read_value

    values = {}
    for change in changes or []:
        field, equals, value = change.partition("=")
        if not (field.strip() and equals):
            raise InputError(f"--set {change}: write FIELD=VALUE, such as data.samples=[60,90]")
        try:
            values[field.strip()] = parsed(read_value, value)
        except InputError as error:
            raise InputError(f"--set {change}: the value {error.fields['spec']}") from None
    return values
