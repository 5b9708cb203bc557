"""Failures, fallbacks, a model's remarks, the usual tuned settings, and what was skipped."""

import pandas as pd

from seqplan_service.findings.grid import grid_of
from seqplan_service.render.report import blocks
from seqplan_service.render.report.blocks import Block
from seqplan_service.render.scenarios import scenario_name
from seqplan_service.tables.notes import note_table
from seqplan_service.tables.source import JobResults
from seqplan_service.tables.summary import summarise
from seqplan_service.words import capital, counted, label, listed, share_text

_MOST = 12
_KINDS = {"failure": "Failed", "fallback": "Fallback", "tuned": "Tuned"}


def section(results: JobResults) -> list[Block]:
    study, table = results.study, note_table(results)
    table = table[table["kind"] != "dropped"]  # the dataset's section names those
    tuned = table["kind"] == "tuned"
    groups = [rows for _, rows in table[~tuned].groupby(["kind", "note"])]
    groups.sort(key=lambda rows: (rows["kind"].iloc[0] != "failure", -rows["replicates"].sum()))
    for _, rows in table[tuned].groupby("pipeline"):
        groups.append(rows[rows["note"] == rows.groupby("note")["replicates"].sum().idxmax()])
    found = []
    if groups:
        caption = "Notes on the fits, over all scenarios. The notes table has them for each one."
        header = ["Kind", "Note", "Pipeline", "Share of fits"]
        found.append(blocks.table(caption, header, [_row(results, g) for g in groups[:_MOST]], 3))
    if study.skipped:
        skipped = [
            f"“{study.pipelines[entry.pipeline].title}” was skipped in "
            f"{counted(len(entry.scenarios), 'scenario')}: {entry.reason.rstrip('.')}."
            for entry in study.skipped[:_MOST]
        ]
        found.append(blocks.bullets(skipped))
    return [blocks.heading("Notes"), *found] if found else []


def _row(results: JobResults, rows: pd.DataFrame) -> list[str]:
    """Sum up one note's rows of the notes table."""
    study, grid, top = results.study, grid_of(results), rows.loc[rows["share"].idxmax()]
    finished, pipelines = (
        summarise(results, study.metrics[0]).finished,
        sorted(set(rows["pipeline"])),
    )
    share = rows["replicates"].sum() / finished[:, pipelines].sum()
    note = capital(label(top["note"], 200))
    if top["kind"] == "tuned":
        note = f"Most often {top['note']}"
    elif grid and grid.included[top["scenario"]] and top["share"] > 1.5 * share:
        note += f" (up to {top['share']:.0%}, with {scenario_name(grid, top['scenario'])})"
    titles = listed((study.pipelines[pipeline].title for pipeline in pipelines), 3)
    who = "All" if len(pipelines) == len(study.pipelines) else titles
    return [_KINDS.get(top["kind"], "Data"), note, who, share_text(share)]
