"""The `seqplan` command."""

import io
import sys
from collections.abc import Callable
from importlib.metadata import version
from typing import Annotated

import typer

from seqplan.cli import classifying, data, jobs, serve, studies, tokens
from seqplan.cli.command import Command
from seqplan.cli.flags import with_flag
from seqplan.cli.output import complain
from seqplan.client import errors

_EXIT_CODES = {
    errors.InputError: 2,
    errors.UnreachableError: 3,
    errors.AuthenticationError: 4,
    errors.ForbiddenError: 4,
    errors.NotFoundError: 5,
    errors.ConflictError: 6,
    errors.OverLimitError: 6,
}

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # plain help starts in half the time
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
_COMMANDS: list[Callable[..., None]] = [
    studies.run,
    data.inspect,
    studies.evaluate,
    studies.plan,
    classifying.fit,
    classifying.predict,
    studies.presets,
    serve.serve,
    jobs.submit,
    jobs.jobs,
    jobs.status,
    jobs.download,
    jobs.cancel,
    jobs.extend,
    jobs.share,
    jobs.delete,
    data.datasets,
]
for _command in _COMMANDS:
    app.command(cls=Command)(_command)
app.add_typer(tokens.app, name="token")


def _show_version(asked: bool) -> None:
    if asked:
        print(f"seqplan {version('seqplan')}")
        raise typer.Exit


@app.callback()
def seqplan(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """How many samples, how many reads and which classifier an RNA-seq study needs.

    \b
    Examples:
      seqplan run quickstart --out results
      seqplan plan counts.tsv --sheet samples.csv --label condition --target-error 0.1 --out plan
      seqplan serve

    \b
    Exit codes: 0 done, 1 failed, 2 wrong input, 3 no server, 4 not allowed, 5 not found,
    6 refused for now, 130 interrupted.
    """


def main() -> None:
    """Run a command, turning what a user can mend into a message and an exit code."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a name may hold letters that the locale lacks
    try:
        app(prog_name="seqplan")
    except errors.SeqplanError as error:
        complain(error.worded(with_flag))
        sys.exit(_EXIT_CODES.get(type(error), 1))
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        sys.exit(2 if error.filename else 1)
