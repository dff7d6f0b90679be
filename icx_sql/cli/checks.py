"""The command that sets new rows beside a stored audit."""

import json
from pathlib import Path
from typing import Any

import click

from ..api import open_audit
from ..checks.words import CAUTION
from ..engines import is_url
from ..files import write_whole
from . import options, output_files
from .output import tell, tell_notices


@click.command()
@click.argument("db")
@options.source
@options.pick_audit
@click.option("--json", "as_json", is_flag=True, help="Print a JSON list, with an object for each row.")
@click.option("-o", "--output", type=click.Path(path_type=Path), help="Write the rows to a CSV or JSON file.")
@output_files.force
def check(
    db: str,
    source: str,
    name: str | None,
    schema: str | None,
    as_json: bool,
    output: Path | None,
    force: bool,
    **settings: Any,
) -> None:
    """Say what happened to the audited people who are most like each new row of SOURCE."""
    output_files.claim_output(output, force, output_files.CHECK, [db, source])
    audit = open_audit(db, name, schema=schema)
    given = {key: value for key, value in settings.items() if value is not None}
    checked = audit.check(source, **given)
    tell_notices(checked.notices)
    if is_url(db):
        tell("Notice: The neighbours' ids and these results are copied out of the warehouse.")
    if output:
        is_json = output.suffix.lower() == ".json" or (as_json and output.suffix.lower() != ".csv")
        write_whole(output, json.dumps(checked, default=str) + "\n" if is_json else checked.to_csv())
        tell(f"Wrote {output}.")
    if as_json:
        tell(CAUTION)
    click.echo(json.dumps(checked, default=str) if as_json else checked.summary())
