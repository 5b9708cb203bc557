"""The lab's data: what was read, and what else predicts its labels."""

from seqplan_service.findings import checks
from seqplan_service.render.report import blocks
from seqplan_service.render.report.blocks import Block
from seqplan_service.render.wording import label, listed, short_number
from seqplan_service.tables.source import JobResults
from seqplan_workers.dataset import DatasetFacts
from seqplan_workers.models.resample.cohort import cohort_of

_MOST_BATCHES = 40


def section(results: JobResults) -> list[Block]:
    if (facts := checks.focus_facts(results)) is None:
        return []
    settings = checks.focus_settings(results)
    notes = results.dataset_description(settings["dataset"]).get("notes", [])
    found = [blocks.heading("The dataset"), blocks.paragraph(_overview(facts, settings))]
    found += [blocks.bullets(notes)] * bool(notes)
    found.append(blocks.heading("Confounding"))
    if flags := checks.confounding_flags(results):
        found.append(blocks.bullets(flags))
    batch = checks.batch_check(results)
    if not flags:
        found.append(
            blocks.paragraph(
                f"Neither library size nor any {'other ' * bool(batch)}column of the sample sheet "
                "predicts the label. What the sheet does not record could not be checked."
            )
        )
    if batch:
        rows = [
            [label(name), *(f"{sizes.get(kind, 0):,}" for kind in facts.classes)]
            for name, sizes in list(batch.table.items())[:_MOST_BATCHES]
        ]
        caption = "Samples by batch and class."
        if len(batch.table) > len(rows):
            caption += f" The first {len(rows)} of {len(batch.table):,} batches are shown."
        header = [label(batch.column), *map(label, facts.classes)]
        found += [blocks.paragraph(batch.message, keep_with_next=True)]
        found.append(blocks.table(caption, header, rows))
    return found


def _overview(facts: DatasetFacts, settings: dict) -> str:
    positives, sizes = sum(facts.labels), sorted(facts.library_sizes)
    negative, positive = map(label, facts.classes)
    words = (
        f"It has {facts.genes:,} genes and {len(sizes):,} samples: {positives:,} of “{positive}”, "
        f"the positive class, and {len(sizes) - positives:,} of “{negative}”. Libraries hold from "
        f"{short_number(sizes[0])} to {short_number(sizes[-1])} reads."
    )
    if dropped := cohort_of(facts, min_reads=settings.get("min_reads")).dropped:
        words += f" Left out as too shallow: {listed(map(label, dropped), 60)}."
    if group := settings.get("group"):
        words += f" Samples with the same “{label(group)}” were never separated."
    return words
