"""Commands that hand audits to Datasette. They alone import the plugin, and only when they run."""

import getpass
from contextlib import suppress
from pathlib import Path

import click

from ..errors import AuditError
from ..reviews import Reviews
from . import options
from .output import tell


@click.command()
@click.argument("db")
@options.port
@click.option("--user", metavar="NAME", help="The author of reviews.  [default: your login name]")
@click.option("--create", is_flag=True, help="Start with no audits if DB does not exist yet.")
def serve(db: str, port: int, user: str | None, create: bool) -> None:
    """Browse, review and run audits in a browser."""
    if not create and not Path(db).exists():
        raise AuditError(f"There is no database at {db}. Check the path, or pass --create to start an empty one.")
    start_site(db, port, user)


def start_site(db: str, port: int, user: str | None = None, audit: str | None = None) -> None:
    from datasette_icx_sql import server, workspace

    place = workspace.Workspace(Path(db), tell)
    place.user = user or getpass.getuser()
    with suppress(KeyboardInterrupt):
        server.serve(place, port, audit, click.echo)


@click.command()
@click.argument("db")
@click.option("-o", "--output", type=click.Path(path_type=Path), required=True, help="The SQLite file to write.")
def snapshot(db: str, output: Path) -> None:
    """Export the audits as SQLite, for a Datasette of your own."""
    from datasette_icx_sql.snapshot import export, private_copy

    with private_copy(Path(db)) as engine:
        export(engine, db, Reviews(Path(db)), output, tell)
    tell(f"Wrote {output}. Serve it with: datasette {output}")
