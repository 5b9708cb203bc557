"""The commands that manage jobs on a server."""

from typing import Annotated

import typer

from seqplan.cli import options
from seqplan.cli.output import remark, say, say_json, say_table
from seqplan.cli.results import conclude
from seqplan.cli.workspace import connect
from seqplan.client.job import Job
from seqplan.client.progress import duration, progress_words
from seqplan.client.specs import load_spec
from seqplan.records import Estimate

Wait = Annotated[bool, typer.Option("--wait", help="Show progress until the job ends.")]


def submit(
    spec: options.Spec,
    changes: options.Changes = None,
    wait: Wait = False,
    estimate: Annotated[
        bool, typer.Option("--estimate", help="Queue nothing; say what it would take.")
    ] = False,
    server: options.Server = None,
    as_json: options.AsJson = False,
) -> None:
    """Queue a study on a server, and print its id.

    \b
    Examples:
      seqplan submit study.yaml
      seqplan submit ghaffari-2013 --set replicates=2500 --estimate
    """
    document = load_spec(spec, options.parsed_changes(changes))
    with connect(server) as client:
        if estimate:
            answer = client.estimate(document)
            say_json(answer) if as_json else say(_estimate_words(answer))
            return
        job = client.submit(document)
        # The id comes first, so that it outlives an interrupted wait.
        remark(f"Job {job.id}") if as_json else say(job.id)
        if wait:
            job.wait()
    if as_json:
        say_json(job.status)


def jobs(
    state: Annotated[
        str | None, typer.Option(help="Only queued, running, succeeded, failed or cancelled ones.")
    ] = None,
    limit: Annotated[int, typer.Option(metavar="N", min=1, help="The newest N.")] = 50,
    server: options.Server = None,
    as_json: options.AsJson = False,
) -> None:
    """List your jobs, and those shared with the lab.

    \b
    Example:
      seqplan jobs --state running
    """
    with connect(server) as client:
        listed = [job.status for job in client.jobs(state, limit)]
    if as_json:
        say_json(listed)
    else:
        rows = ([job.id, job.name, job.owner, progress_words(job)] for job in listed)
        say_table(["id", "name", "owner", "progress"], rows)


def status(
    job_id: options.JobId,
    wait: Wait = False,
    log: Annotated[bool, typer.Option("--log", help="Also show what happened to it.")] = False,
    server: options.Server = None,
    as_json: options.AsJson = False,
) -> None:
    """Show where a job stands.

    \b
    Example:
      seqplan status 5f0c2a9be1d4 --wait
    """
    with connect(server) as client:
        job = client.job(job_id).wait() if wait else client.job(job_id)
        events = job.log() if log else []
    if as_json:
        say_json(job.status | ({"log": events} if log else {}))
        return
    _say_job(job, as_json)
    for event in events:
        say(f"{event.time[:19]}  {event.message}")


def download(
    job_id: options.JobId,
    out: options.Out,
    replicates_csv: options.WithReplicates = False,
    server: options.Server = None,
    as_json: options.AsJson = False,
) -> None:
    """Save a job's report, figures and tables, finished or not.

    \b
    Example:
      seqplan download 5f0c2a9be1d4 --out results
    """
    with connect(server) as client:
        conclude(client.job(job_id), out, as_json, replicates_csv)


def cancel(
    job_id: options.JobId, server: options.Server = None, as_json: options.AsJson = False
) -> None:
    """Stop a job and keep its results so far.

    \b
    Example:
      seqplan cancel 5f0c2a9be1d4
    """
    with connect(server) as client:
        _say_job(client.job(job_id).cancel(), as_json)


def extend(
    job_id: options.JobId,
    replicates: Annotated[
        int | None, typer.Option(metavar="N", help="The new total. Without it, only resume.")
    ] = None,
    wait: Wait = False,
    server: options.Server = None,
    as_json: options.AsJson = False,
) -> None:
    """Add replicates to a job, or resume a stopped one.

    \b
    Example:
      seqplan extend 5f0c2a9be1d4 --replicates 5000
    """
    with connect(server) as client:
        job = client.job(job_id).extend(replicates)
        _say_job(job.wait() if wait else job, as_json)


def share(
    job_id: options.JobId,
    stop: Annotated[bool, typer.Option("--stop", help="Make it private again.")] = False,
    server: options.Server = None,
    as_json: options.AsJson = False,
) -> None:
    """Let the whole lab read a job.

    \b
    Example:
      seqplan share 5f0c2a9be1d4
    """
    with connect(server) as client:
        _say_job(client.job(job_id).share(not stop), as_json)


def delete(
    job_id: options.JobId, server: options.Server = None, as_json: options.AsJson = False
) -> None:
    """Remove a job and its data for good.

    \b
    Example:
      seqplan delete 5f0c2a9be1d4
    """
    with connect(server) as client:
        client.job(job_id).delete()
    say_json({"deleted": job_id}) if as_json else say(f"Deleted job {job_id}.")


def _estimate_words(estimate: Estimate) -> str:
    size = f"{len(estimate.scenarios):,} scenarios × {len(estimate.pipelines):,} pipelines"
    time = "time unknown" if estimate.seconds is None else duration(estimate.seconds)
    return (
        f"{size} × at most {estimate.replicates:,} replicates: {time} on {estimate.workers} "
        f"workers, and up to {estimate.disk_bytes / 1e6:,.0f} MB of disk"
    )


def _say_job(job: Job, as_json: bool) -> None:
    status = job.status
    if as_json:
        say_json(status)
        return
    shared = ", shared" if status.shared else ""
    say(f"{job.id}  {status.name}  ({job.state}{shared})\n{progress_words(status)}")
    if status.error:
        say(status.error)
