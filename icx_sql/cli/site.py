"""Commands that hand audits to Datasette. They alone import the plugin, and only when they run."""

import getpass
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import click

from ..engines import is_url
from . import options, output_files
from .output import progress_bar, tell


@click.command()
@click.argument("db")
@options.port
@click.option(
    "--user",
    metavar="NAME",
    multiple=True,
    help="Someone who may read, review and run audits. Repeat it for a link each.  [default: your login name]",
)
@click.option("--public", is_flag=True, help="Let anyone who can reach the port read every row, with no sign-in.")
@click.option(
    "--allow-host",
    metavar="NAME",
    multiple=True,
    help="Also answer to this host name, as a proxy or a tunnel sends it. Repeat it for several.",
)
@click.option("--create", is_flag=True, help="Start with no audits if DB does not exist yet.")
@options.schema
def serve(
    db: str,
    port: int,
    user: tuple[str, ...],
    public: bool,
    allow_host: tuple[str, ...],
    create: bool,
    schema: str | None,
) -> None:
    """Browse, review and run audits in a browser."""
    if not create and not is_url(db) and not Path(db).exists():
        raise click.ClickException(
            f"There is no database at {db}. Check the path, or pass --create to start an empty one."
        )
    start_site(db, port, user, schema=schema, public=public, hosts=allow_host)


def start_site(
    db: str,
    port: int,
    users: Sequence[str] = (),
    audit: str | None = None,
    schema: str | None = None,
    public: bool = False,
    hosts: Sequence[str] = (),
) -> None:
    from datasette_icx_sql import server, workspace

    team = list(dict.fromkeys(name.strip() for name in users if name.strip())) or [_login_name()]
    with suppress(KeyboardInterrupt):
        server.serve(workspace.Workspace(db, tell, schema, progress_bar), team, port, audit, click.echo, public, hosts)


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        raise click.ClickException(
            "This account has no login name. Name the reviews' author: icx-sql serve DB --user NAME"
        ) from None


@click.command()
@click.argument("db")
@click.option("-o", "--output", type=click.Path(path_type=Path), required=True, help="The SQLite file to write.")
@output_files.force
@options.schema
def snapshot(db: str, output: Path, force: bool, schema: str | None) -> None:
    """Export the audits as SQLite, for a Datasette of your own."""
    from ..snapshot_files import export

    output_files.claim_output(output, force, output_files.EXPORT, [db])
    export(db, schema, output, tell, progress_bar)
    tell(f"Wrote {output}. Serve it with: datasette {output} --root")
