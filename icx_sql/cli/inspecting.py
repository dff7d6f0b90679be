"""Commands that read stored audits."""

import click

from ..api import open_audit
from . import options


# An id may begin with a minus sign.
@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("db")
@click.argument("individual", metavar="ID")
@options.pick_audit
def show(db: str, individual: str, name: str | None) -> None:
    """Show one person beside their neighbours."""
    click.echo(open_audit(db, name).show(individual))
