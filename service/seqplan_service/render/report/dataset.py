"""The lab's data: what was read, and what else predicts its labels."""

from seqplan_service.findings.real_samples import dataset_of
from seqplan_service.findings.types import Findings, Samples, WrongSample
from seqplan_service.render.report import blocks
from seqplan_service.render.report.blocks import Block
from seqplan_service.tables.source import JobResults
from seqplan_service.words import MISSING, label, listed, share_text, short_number
from seqplan_workers.dataset import DatasetFacts
from seqplan_workers.models.resample.cohort import cohort_of

_MOST_BATCHES = 40
_MOST_WRONG_SAMPLES = 20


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
        found.append(_wrong_samples(findings.wrong_samples, findings.leaderboard[0].title))
    found.append(blocks.heading("Confounding"))
    cautions = filter(None, [findings.objection, *findings.cautions])
    if flags := [caution.message for caution in cautions if "column" in caution.values]:
        found.append(blocks.bullets(flags))
    batch = findings.batches and findings.batches.check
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


def _wrong_samples(samples: list[WrongSample], pipeline: str) -> Block:
    rows = [
        [
            label(each.sample),
            label(each.label),
            f"{each.times_wrong:,} of {each.times_tested:,}",
            MISSING if each.probability_of_label is None else share_text(each.probability_of_label),
        ]
        for each in samples[:_MOST_WRONG_SAMPLES]
    ]
    caption = (
        f"The samples that “{pipeline}” nearly always gets wrong. Check their labels against "
        "your records. Dropping them for this reason alone would make the error look too low."
    )
    if len(samples) > len(rows):
        caption += f" The first {len(rows)} of {len(samples):,} are shown."
    header = ["Sample", "Label", "Splits wrong", "Probability given to its label"]
    return blocks.table(caption, header, rows, text_columns=2)


def _overview(samples: Samples, facts: DatasetFacts, settings: dict) -> str:
    cohort = cohort_of(facts, min_reads=settings.get("min_reads"))
    (negative, negatives), (positive, positives) = samples.classes.items()
    least, most = (short_number(end(cohort.library_sizes)) for end in (min, max))
    words = (
        f"The job used {samples.genes:,} genes and {negatives + positives:,} samples: "
        f"{positives:,} of “{label(positive)}”, the positive class, and {negatives:,} of "
        f"“{label(negative)}”. Libraries hold from {least} to {most} reads."
    )
    if cohort.dropped:
        words += f" Left out as too shallow: {listed(map(label, cohort.dropped), 60)}."
    if group := settings.get("group"):
        words += f" Samples with the same “{label(group)}” were never separated."
    return words
