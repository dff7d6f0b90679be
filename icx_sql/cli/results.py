"""Commands that read stored audits."""

import json
from pathlib import Path

import click

from ..api import open_audit
from ..engines import is_url
from ..files import write_whole
from ..findings.shortfalls import in_words
from ..findings.shortfalls.queries import worse_off_columns
from ..presentation.spreadsheets import csv_chunks
from ..results import Audit
from . import options, output_files
from .output import tell


# An id may begin with a minus sign.
@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("db")
@click.argument("individual", metavar="ID")
@options.pick_audit
def show(db: str, individual: str, name: str | None, schema: str | None) -> None:
    """Show one person beside their neighbours."""
    click.echo(_opened(db, name, schema, "This case is").show(individual))


@click.command()
@click.argument("db")
@click.argument("first", metavar="NAME")
@click.argument("second", metavar="NAME")
@options.schema
@options.as_json
def compare(db: str, first: str, second: str, schema: str | None, as_json: bool) -> None:
    """Set two audits side by side: how each gap changed, and whose flag did."""
    compared = _opened(db, first, schema, "The metrics and some ids are").compare(second)
    for warning in compared.warnings:
        tell(f"Warning: {warning}")
    click.echo(json.dumps(compared, default=str) if as_json else compared.summary())


@click.command()
@click.argument("db")
@click.option("-o", "--output", type=click.Path(path_type=Path), required=True, help="The HTML file to write.")
@click.option("--cases", type=click.IntRange(0, 1000), default=10, show_default=True, help="How many cases to show.")
@options.pick_audit
@output_files.force
def report(db: str, output: Path, cases: int, name: str | None, schema: str | None, force: bool) -> None:
    """Write a self-contained report that prints well."""
    output_files.claim_output(output, force, output_files.REPORT, [db])
    write_whole(output, _opened(db, name, schema, f"The metrics and {cases} cases are").report(cases))
    tell(f"Wrote {output}.")


@click.command()
@click.argument("db")
@click.option("-o", "--output", type=click.Path(path_type=Path), help="Write to this new file, not standard output.")
@options.pick_audit
@output_files.force
def shortfalls(db: str, output: Path | None, name: str | None, schema: str | None, force: bool) -> None:
    """List who is worse off by more than the tolerance, as CSV.

    For an audit of an amount. Each row has what would bring that person to their neighbours' level.
    """
    output_files.claim_output(output, force, inputs=[db])
    audit = _opened(db, name, schema, "The rows of those who are worse off are")
    rows = audit.shortfalls()
    text = "".join(csv_chunks(worse_off_columns(audit._record), ([*row.values()] for row in rows)))
    if output:
        write_whole(output, text)
    else:
        click.echo(text.removeprefix("\ufeff").encode(), nl=False)
    with audit._store.reading() as engine:
        tell(in_words(engine, audit._record) + (f" Wrote {output}." if output else ""))


@click.command()
@click.argument("db")
@options.pick_audit
def spec(db: str, name: str | None, schema: str | None) -> None:
    """Print an audit's spec with its ranges fixed, to apply to later data."""
    click.echo(open_audit(db, name, schema=schema).spec.to_toml().encode(), nl=False)


def _opened(db: str, name: str | None, schema: str | None, copied: str) -> Audit:
    audit = open_audit(db, name, schema=schema)
    if is_url(db):
        tell(f"Notice: {copied} copied out of the warehouse.")
    return audit
