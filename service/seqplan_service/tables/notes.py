"""What replicates had to say: failures, fallbacks, tuned settings and a model's own remarks."""

import json
from collections import Counter

import pandas as pd

from seqplan_service.tables.rows import table_of_records
from seqplan_service.tables.source import JobResults
from seqplan_service.tables.summary import summarise


def commonest_failure(results: JobResults) -> str | None:
    notes = note_table(results)
    reasons = notes[notes["kind"] == "failure"].groupby("note")["replicates"].sum()
    return str(reasons.idxmax()) if len(reasons) else None


def note_table(results: JobResults) -> pd.DataFrame:
    finished = summarise(results, results.study.metrics[0]).finished
    records: list[tuple] = []
    for cell, notes in sorted(results.notes().items()):
        tally: Counter[tuple[str, str]] = Counter()
        for note, replicates in notes.items():
            for kind, text in json.loads(note).items():
                for one in text.split("; ") if kind == "fallback" else [text]:
                    tally[kind, one] += replicates
        commonest = sorted(tally.items(), key=lambda item: (item[0][0], -item[1], item[0][1]))
        records += [(*cell, *note, count, count / finished[cell]) for note, count in commonest]
    return table_of_records(results.study, records, ["kind", "note", "replicates", "share"])
