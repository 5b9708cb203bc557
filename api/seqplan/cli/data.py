"""The commands that look at a lab's files and datasets."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from seqplan.cli import options
from seqplan.cli.flags import with_flag
from seqplan.cli.output import say, say_json, say_table, say_wrapped
from seqplan.cli.workspace import connect
from seqplan.client.specs import as_input_error
from seqplan.client.uploads import named_files
from seqplan_workers.errors import SpecError
from seqplan_workers.wording import first_few

_MOST_VALUES_SHOWN = 6


def inspect(
    context: typer.Context,
    counts: options.Counts,
    sheet: options.Sheet = None,
    label: options.Label = None,
    classes: options.Classes = None,
    positive: options.Positive = None,
    batch: options.Batch = None,
    strand: options.Strand = None,
    samples_in: options.SamplesIn = None,
    sample_column: options.SampleColumn = None,
    ignore: options.Ignore = None,
    decimal: options.Decimal = None,
    server: Annotated[
        str | None, typer.Option(metavar="URL", help="Upload the files and keep them as a dataset.")
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Say what is understood of your files.

    It also flags any column of the sheet, and library size, that predicts the label.

    \b
    Examples:
      seqplan inspect counts.tsv.gz
      seqplan inspect salmon/*/quant.sf --sheet samples.csv --label condition --json
    """
    reading = options.reading_options(context.params)
    description = _read_here(counts, sheet, reading, batch) if batch or not server else {}
    if server:
        with connect(server) as client:
            dataset = client.upload(counts, sheet, **reading)
        description = {"id": dataset.id, **description, **dataset.description}
    if as_json:
        say_json(description)
        return
    _say_description(description)
    if check := description.get("batch"):
        say()
        rows = ([value, *sizes.values()] for value, sizes in check["table"].items())
        say_table([check["column"], *description["classes"]], rows)
        say_wrapped(check["message"])


def datasets(
    delete: Annotated[str | None, typer.Option(metavar="ID", help="Delete this dataset.")] = None,
    server: options.Server = None,
    as_json: options.AsJson = False,
) -> None:
    """List your datasets on a server, or delete one.

    \b
    Examples:
      seqplan datasets
      seqplan datasets --delete 9c1e07d2ab43
    """
    with connect(server) as client:
        if delete:
            client.dataset(delete).delete()
        listed = client.datasets()
    if as_json:
        say_json([dataset.record for dataset in listed])
        return
    shown = ("genes", "samples", "label")
    say_table(
        ["id", "name", "owner", *shown],
        (
            [each.id, each.name, each.record["owner"], *(each.description[key] for key in shown)]
            for each in listed
        ),
    )


def _read_here(
    counts: list[Path], sheet: Path | None, reading: dict[str, Any], batch: str | None
) -> dict[str, Any]:
    """Call the server's reader directly: reading needs no workers, and nothing is to be kept."""
    from seqplan_service.datasets.options import ReadOptions
    from seqplan_service.datasets.reading import read_upload
    from seqplan_workers.checking import checked

    files = named_files(counts, sheet, Path())
    try:
        upload = read_upload(*files, checked(ReadOptions, reading, ""))
        description = upload.description.model_dump(mode="json")
        if batch:
            from seqplan_service.datasets.confounding import batch_check

            description["batch"] = batch_check(upload.facts, batch).model_dump()
    except SpecError as error:
        raise as_input_error(error) from None
    return description


def _say_description(facts: Mapping[str, Any]) -> None:
    sizes = "{smallest:,.0f} to {largest:,.0f}, median {median:,.0f}".format(
        **facts["library_sizes"]
    )
    lines = {
        "Dataset": facts.get("id"),
        "Format": facts["format"],
        "Genes": f"{facts['genes']:,}, of which {facts['zero_genes']:,} are zero throughout",
        "Samples": f"{facts['samples']:,}",
        "Total": f"{facts['total']:,.{2 if facts['fractional'] else 0}f}",
        "Libraries": f"{sizes} reads",
        "Classes": ", ".join(f"{name} ({size})" for name, size in facts["classes"].items())
        + (f"; class 1 is {facts['positive']}" if facts["positive"] else ""),
    }
    for title, value in lines.items():
        if value:
            say(f"{title:<10} {value}")
    if facts["columns"]:
        say()
        rows = (
            [c["name"], _tally(c["values"]) or f"{c['distinct']} different"]
            for c in facts["columns"]
        )
        say_table(["column", "values"], rows)
    warnings = [with_flag(caution) for caution in facts["cautions"]]
    for title, sentences in [("Notes", facts["notes"]), ("Warnings", warnings)]:
        if sentences:
            say(f"\n{title}")
        for sentence in sentences:
            say_wrapped(sentence, bullet="- ")


def _tally(sizes: Mapping[str, int]) -> str:
    return first_few((f"{value} ({size})" for value, size in sizes.items()), _MOST_VALUES_SHOWN)
