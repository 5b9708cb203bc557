"""The commands with which an administrator lets people in."""

from typing import Annotated

import typer

from seqplan.cli import options
from seqplan.cli.output import remark, say, say_json, say_table
from seqplan.cli.workspace import connect

app = typer.Typer(no_args_is_help=True)


@app.callback()
def token() -> None:
    """Create, list and revoke users' tokens.

    \b
    Examples:
      seqplan token create ana
      seqplan token list
      seqplan token revoke 3b1f9a0c
    """


@app.command()
def create(
    user: Annotated[str, typer.Argument(help="The user's name. A user may have several tokens.")],
    admin: Annotated[bool, typer.Option("--admin", help="Make an administrator's token.")] = False,
    server: options.Server = None,
    as_json: options.AsJson = False,
) -> None:
    """Make a token and print it, this once."""
    with connect(server) as client:
        made = client.create_token(user, admin)
    if as_json:
        say_json(made)
    else:
        remark(f"Token {made.id} for {made.user}. It is not shown again:")
        say(made.token)


@app.command("list")
def list_tokens(server: options.Server = None, as_json: options.AsJson = False) -> None:
    """List the tokens' ids and users."""
    with connect(server) as client:
        listed = client.tokens()
    if as_json:
        say_json(listed)
    else:
        rows = ([t.id, t.user, "yes" if t.admin else "no", t.created[:10]] for t in listed)
        say_table(["id", "user", "administrator", "created"], rows)


@app.command()
def revoke(
    token_id: Annotated[str, typer.Argument(metavar="ID", help="From `seqplan token list`.")],
    server: options.Server = None,
    as_json: options.AsJson = False,
) -> None:
    """Make a token stop working at once. The user's jobs stay."""
    with connect(server) as client:
        client.revoke_token(token_id)
    say_json({"revoked": token_id}) if as_json else say(f"Revoked token {token_id}.")
