"""The short account of a job's results that a command ends with."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from seqplan.cli.output import remark, say, say_json, say_table, say_wrapped
from seqplan.client.job import Job

_MOST_ROWS = 20
_MOST_COLUMNS = 8


def conclude(
    job: Job, out: Path, as_json: bool, replicates: bool, advice: Mapping[str, Any] | None = None
) -> None:
    """Write the job's files, and print its answer."""
    job.save(out, replicates, advice)
    sentences = job.answer()
    if advice and advice["reason"] not in sentences:
        sentences = [advice["reason"]]
        remark("This advice is in advice.json. The report keeps to what the job's owner asked.")
    if as_json:
        extra = {"advice": advice} if advice else {}
        results = {"answer": sentences, "summary": job.rows("summary"), **extra}
        say_json({**job.status, "out": str(out), **results})
        return
    say()
    for sentence in sentences:
        say_wrapped(sentence)
    if not advice:
        _say_means(job)
    say(f"\nJob {job.id}. The report is {out / 'report.pdf'}, with figures and tables beside it.")


def _say_means(job: Job) -> None:
    study = job.study()
    metric = study["metrics"][0]
    for reason in dict.fromkeys(skipped["reason"] for skipped in study["skipped"]):
        remark(f"Some combinations were skipped. {reason}")
    scenarios, pipelines = study["scenarios"][:_MOST_ROWS], study["pipelines"][:_MOST_COLUMNS]
    rows = job.rows("summary", metric=metric, scenario=[scenario["id"] for scenario in scenarios])
    cells = {(row["scenario"], row["pipeline"]): _mean(row) for row in rows}
    axes = [field for field in study["axes"] if field in scenarios[0]["fields"]] or ["samples"]
    if study["datasets"] and "samples" in axes:
        axes[axes.index("samples")] = "training_samples"  # as the sentences above count them
    say(f"\nMean {metric} ± Monte Carlo standard error")
    say_table(
        [*axes, *(pipeline["title"] for pipeline in pipelines)],
        (
            [scenario["fields"].get(field, scenario.get(field)) for field in axes]
            + [cells.get((scenario["id"], pipeline["id"])) for pipeline in pipelines]
            for scenario in scenarios
        ),
    )
    if len(scenarios) < len(study["scenarios"]) or len(pipelines) < len(study["pipelines"]):
        whole = f"{len(study['scenarios'])} scenarios and {len(study['pipelines'])} pipelines"
        say(f"These are the first of {whole}; summary.csv has them all.")


def _mean(row: Mapping[str, Any]) -> str:
    failed = f" ({row['failed']} failed)" if row["failed"] else ""
    if row["mean"] is None:
        return f"none{failed}"
    return f"{row['mean']:.3f}" + ("" if row["se"] is None else f" ±{row['se']:.3f}") + failed
