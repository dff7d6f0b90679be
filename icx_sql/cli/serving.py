"""Commands that hand audits to Datasette. They alone import the plugin, and only when they run."""

import getpass
from contextlib import suppress
from pathlib import Path

import click

from ..engines import is_url, open_store
from ..errors import AuditError
from . import options
from .output import tell


@click.command()
@click.argument("db")
@options.port
@click.option("--user", metavar="NAME", help="The author of reviews.  [default: your login name]")
@click.option("--create", is_flag=True, help="Start with no audits if DB does not exist yet.")
@options.schema
def serve(db: str, port: int, user: str | None, create: bool, schema: str | None) -> None:
    """Browse, review and run audits in a browser."""
    if not create and not is_url(db) and not Path(db).exists():
        raise AuditError(f"There is no database at {db}. Check the path, or pass --create to start an empty one.")
    start_site(db, port, user, schema=schema)


def start_site(
    db: str, port: int, user: str | None = None, audit: str | None = None, schema: str | None = None
) -> None:
    from datasette_icx_sql import server, workspace

    place = workspace.Workspace(db, tell, schema)
    place.user = user or getpass.getuser()
    with suppress(KeyboardInterrupt):
        server.serve(place, port, audit, click.echo)


@click.command()
@click.argument("db")
@click.option("-o", "--output", type=click.Path(path_type=Path), required=True, help="The SQLite file to write.")
@options.schema
def snapshot(db: str, output: Path, schema: str | None) -> None:
    """Export the audits as SQLite, for a Datasette of your own."""
    from datasette_icx_sql.snapshot import export

    export(open_store(db, schema), output, tell)
    tell(f"Wrote {output}. Serve it with: datasette {output}")
