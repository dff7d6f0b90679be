"""Commands that read a source."""

import json
import shlex
from pathlib import Path
from typing import Any

import click

from .. import api
from ..demo import DEMOS, demo_files
from ..drafts.outcomes import sure_direction
from ..files import write_new_files
from ..findings.cases.views import first_to_read
from ..findings.shortfalls.queries import worse_off_total
from ..gates.conditions import Gate, require_sense
from ..report.summary import summary_json
from ..results import Audit
from ..spec import load_spec
from . import options
from .gates import check_gates
from .output import progress_bar, tell, tell_notices
from .site import start_site


@click.command()
@options.source
@options.spec(required=False)
@options.spec_by_flags
@options.answers
@options.results
@options.schema
@options.new_name
@options.overrides
@click.option("--fail-if", metavar="CONDITION", multiple=True, help='Exit 1 if, say, "verdict = worse". Repeatable.')
@click.option("--threads", type=click.IntRange(1, 1024), help="How many cores to use.  [default: all that fit]")
@click.option(
    "--memory-limit", metavar="SIZE", help="Spill to disk beyond this, such as 1GB. The process takes up to 900MB more."
)
@options.as_json
def audit(
    source: str,
    spec: str | None,
    outcome: str | None,
    positive: tuple[str, ...],
    better: str | None,
    id_column: str | None,
    protected: tuple[str, ...],
    keep: tuple[str, ...],
    leave_out: tuple[str, ...],
    db: str | None,
    as_json: bool,
    fail_if: tuple[str, ...],
    **settings: Any,
) -> None:
    """Audit a table of decisions.

    Give a spec. Or give --outcome, with --positive for a decision or --better for an amount, and the rest is drafted
    as by init.
    """
    if spec and (outcome or positive or better or id_column or protected):
        raise click.UsageError("With --spec, set the outcome, id and protected columns in the spec, not by flags.")
    if spec and (keep or leave_out):
        raise click.UsageError("With --spec, list the columns to keep under its [attributes], not by flags.")
    if outcome and not (positive or better):
        better = sure_direction(outcome)
    if not spec and not (outcome and (positive or better)):
        raise click.UsageError(
            "Give --spec FILE, or --outcome COLUMN and --positive VALUE. "
            "For an amount, say which is better for the person, with --better higher or --better lower."
        )
    gates = [Gate.parse(condition) for condition in fail_if]
    definition = spec or options.flags_as_spec(outcome, positive, better, id_column, protected)
    # The gates of an amount that flags name are checked after the run, once its tolerance is drafted.
    if gates and not better:
        require_sense(gates, load_spec(definition, delta=settings["delta"]))
    if isinstance(definition, dict) and (keep or leave_out):
        definition |= {"keep": list(keep), "leave_out": list(leave_out)}
    db = options.results_db(db, source, settings)
    with progress_bar() as progress:
        result = api.audit(source, definition, db=db, progress=progress, **settings)
    _report(result, settings["schema"], as_json)
    if gates:
        check_gates(result, gates)


@click.command()
@click.argument("data_set", type=click.Choice(list(DEMOS)), default="german")
@click.option("--db", metavar="FILE", default=options.DEFAULT_DB, show_default=True, help="Where results go.")
@click.option("--no-serve", is_flag=True, help="Stop after the summary.")
@options.port
def demo(data_set: str, db: str, no_serve: bool, port: int) -> None:
    """Audit a public data set that comes with icx-sql, and open it as a site."""
    tell(f"{DEMOS[data_set].title}. Data: {DEMOS[data_set].credit}")
    with progress_bar() as progress:
        result = api.audit(*demo_files(data_set), db=db, progress=progress)
    _report(result, None, as_json=False)
    if not no_serve:
        click.echo()
        start_site(db, port, audit=result.name)


@click.command("compile")
@options.source
@options.spec(required=True)
@options.new_name
@options.dialect
@options.schema
@click.option("--plain", is_flag=True, help="Compare all pairs, as the method defines it. Slow, but easy to check.")
def compile_(source: str, spec: str, **settings: Any) -> None:
    """Print the audit as a SQL script that needs only the database."""
    click.echo(api.compile_sql(source, spec, **settings).encode(), nl=False)


@click.command()
@options.source
@options.spec(required=True)
@click.option("-o", "--output", type=click.Path(path_type=Path), required=True, help="A dbt project, or a new folder.")
@click.option("--ref", metavar="MODEL", help="Read this dbt model, not the table as a source.")
@options.new_name
@options.dialect
@options.schema
def dbt(source: str, spec: str, output: Path, **settings: Any) -> None:
    """Write the audit as dbt models, with descriptions and tests."""
    files = {output / path: text for path, text in api.export_dbt(source, spec, **settings).items()}
    if (output / "dbt_project.yml").exists():
        del files[output / "dbt_project.yml"]
    if taken := [path.parent for path in files if path.exists()]:
        raise click.ClickException(
            f"{taken[0]} already holds an export. Remove the audit's folders in models and tests first."
        )
    write_new_files(files)
    tell(f"Wrote {len(files)} files to {output}. Run `dbt build` there.")


def _report(result: Audit, schema: str | None, as_json: bool) -> None:
    record, db = result._record, result._store.address
    where = [db, "--schema", schema] if schema else [db]
    tell_notices(result._notices)
    with result._store.reading() as engine:
        if as_json:
            click.echo(json.dumps(summary_json(engine, record)))
            return
        (example,) = first_to_read(engine, record, 1)
        has_shortfalls = record.spec.outcome.is_amount and worse_off_total(engine, record)["people"]
    click.echo(result.summary())
    click.echo(f"\nThe tables {result.name}_gaps, {result.name}_flagged and others are in {db}. Next:")
    command = shlex.join(["icx-sql", "show", *where, str(example["id"]), "--name", result.name])
    click.echo(f"  {command}    # one person beside their neighbours")
    if has_shortfalls:
        command = shlex.join(["icx-sql", "shortfalls", *where, "--name", result.name, "-o", "shortfalls.csv"])
        click.echo(f"  {command}    # who is worse off, and by how much")
    click.echo(f"  {shlex.join(['icx-sql', 'serve', *where])}    # browse and review every case")
