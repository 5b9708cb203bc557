"""The lab's data: what was read, and what else predicts its labels."""

from collections.abc import Iterator

from seqplan_service.datasets.description import BatchCheck
from seqplan_service.datasets.labels import positive_of
from seqplan_service.findings.real_samples import dataset_of
from seqplan_service.findings.types import Findings, SamplesUsed
from seqplan_service.render.covariates import covariate_tables
from seqplan_service.render.report import blocks
from seqplan_service.render.report.blocks import Block
from seqplan_service.render.wrong_samples import wrong_samples_table
from seqplan_service.tables.source import JobResults
from seqplan_service.words import label, listed, quoted, short_number
from seqplan_workers.dataset import DatasetFacts
from seqplan_workers.models.resample.cohort import cohort_of

_MOST_BATCHES = 40
_CLASSES_ACROSS = 5


def section(results: JobResults, findings: Findings) -> list[Block]:
    scenario = results.study.scenarios[findings.focus.scenario if findings.focus else 0]
    if not findings.samples or not (facts := dataset_of(results, scenario)):
        return []
    settings = scenario.settings
    notes = results.dataset_description(settings["dataset"]).get("notes", [])
    overview = _overview(findings.samples, facts, settings)
    found = [blocks.heading("The dataset"), blocks.paragraph(overview)]
    found += [blocks.bullets(notes)] * bool(notes)
    if findings.wrong_samples:
        found.append(blocks.ready_table(wrong_samples_table(findings)))
    if tables := covariate_tables(findings):
        found += [blocks.heading("Covariates"), *map(blocks.ready_table, tables)]
    return found + _confounding(findings, facts, results.with_data)


def _confounding(findings: Findings, facts: DatasetFacts, is_owner: bool) -> list[Block]:
    found, named = [blocks.heading("Confounding")], _declared(findings, is_owner)
    batch = findings.batches and findings.batches.check
    cautions = filter(None, [findings.objection, *findings.cautions])
    if flags := [caution.message for caution in cautions if "column" in caution.values]:
        found.append(blocks.bullets(flags + [f"The label is predicted by {named}."] * bool(named)))
    else:
        opening = f"Apart from {named}, neither" if named else "Neither"
        found.append(
            blocks.paragraph(
                f"{opening} library size nor any {'other ' * bool(named or batch)}column of the "
                "sample sheet predicts the label. What the sheet does not record could not be "
                "checked."
            )
        )
    if batch:
        found += [blocks.paragraph(batch.message, keep_with_next=True)]
        found += _batch_tables(batch, facts.classes)
    return found


def _declared(findings: Findings, is_owner: bool) -> str:
    """Such as: “age”, which you named."""
    names = [
        quoted(name) if name else "a column that is not shared"
        for name in findings.declared_confounders
    ]
    who = "you" if is_owner else "the job’s owner"
    return f"{listed(names)}, which {who} named" if names else ""


def _batch_tables(batch: BatchCheck, classes: tuple[str, ...]) -> Iterator[Block]:
    """As many as the page's width asks for."""
    shown = list(batch.table.items())[:_MOST_BATCHES]
    for start in range(0, len(classes), _CLASSES_ACROSS):
        some = classes[start : start + _CLASSES_ACROSS]
        caption = f"Samples by batch and class{', continued' * bool(start)}."
        if len(batch.table) > len(shown):
            caption += f" The first {len(shown)} of {len(batch.table):,} batches are shown."
        rows = [[label(name), *(f"{sizes[each]:,}" for each in some)] for name, sizes in shown]
        yield blocks.table(caption, [label(batch.column), *map(label, some)], rows)


def _overview(samples: SamplesUsed, facts: DatasetFacts, settings: dict) -> str:
    cohort = cohort_of(facts, min_reads=settings.get("min_reads"))
    positive = positive_of(facts.classes)
    sizes = [f"{size:,} of “{label(name)}”" for name, size in samples.classes.items()]
    classes = (
        f"{sizes[1]}, the positive class, and {sizes[0]}" if positive else listed(sizes, len(sizes))
    )
    least, most = (short_number(end(cohort.library_sizes)) for end in (min, max))
    words = (
        f"The job used {samples.genes:,} genes and {sum(samples.classes.values()):,} samples: "
        f"{classes}. Libraries hold from {least} to {most} reads."
    )
    if cohort.dropped:
        words += f" Left out as too shallow: {listed(map(label, cohort.dropped), 60)}."
    if group := settings.get("group"):
        words += f" Samples with the same “{label(group)}” were never separated."
    return words
