"""The short account of a job's results that a command ends with."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from seqplan.cli.flags import flagged_sentences, with_flag
from seqplan.cli.output import remark, say, say_json, say_table, say_wrapped
from seqplan.client.job import Job
from seqplan.records import Advice

_MOST_ROWS = 20
_MOST_COLUMNS = 8


def conclude(
    job: Job, out: Path, as_json: bool, replicates: bool, advice: Advice | None = None
) -> None:
    """Write the job's files, and print its answer. `advice` may be a colleague's own."""
    job.save(out, replicates, advice)
    findings = job.findings()
    if advice and (findings.advice is None or advice.request != findings.advice.request):
        sentences = [with_flag(advice.objection) if advice.objection else advice.reason]
        remark("This advice is in advice.json. The report keeps to what the job's owner asked.")
    else:
        advice, sentences = findings.advice, flagged_sentences(findings["answer"])
    if as_json:
        extra = {"advice": advice} if advice else {}
        results = {"answer": sentences, "findings": findings, "summary": job.rows("summary")}
        say_json({**job.refresh().status, "out": str(out), **results, **extra})
        return
    say()
    for sentence in sentences:
        say_wrapped(sentence)
    for table in advice.tables if advice else []:
        if table.name != "frontier":
            say(f"\n{table.caption}")
            say_table(table.header, table.rows)
    if not (advice or findings.objection):
        _say_means(job, findings.metric)
    say(f"\nJob {job.id}. The report is {out / 'report.pdf'}, with figures and tables beside it.")


def _say_means(job: Job, metric: str) -> None:
    study = job.study()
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
