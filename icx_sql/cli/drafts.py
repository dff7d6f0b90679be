"""The command that drafts a spec."""

from pathlib import Path
from typing import Any

import click

from ..drafts.advice import notices_of
from ..drafts.comments import ABOUT_WEIGHTS
from ..drafts.drafting import draft
from ..drafts.preset import PRESETS
from ..drafts.table import draft_for_reading
from ..engines import DuckDBStore, warehouse_of
from ..files import write_whole
from ..problems import SPEC
from ..sources.opening import opened
from ..sources.options import ReadOptions
from . import options, output_files
from .output import tell, tell_notices


@click.command()
@options.source
@options.spec_by_flags
@options.answers
@click.option("--where", metavar="COLUMN=VALUE", multiple=True, help="Use only rows with this value. Repeatable.")
@click.option("--preset", type=click.Choice(PRESETS), help="Start from what is known of this kind of table.")
@click.option("--weigh", is_flag=True, help="Propose weights, from how far each attribute moved the decisions.")
@click.option("--scorecard", is_flag=True, help="Let coded rows leave a warehouse, for --weigh and for verdicts.")
@click.option("-o", "--output", type=click.Path(path_type=Path), help="Write to this new file, not standard output.")
@output_files.force
@options.schema
def init(
    source: str,
    table: str | None,
    schema: str | None,
    output: Path | None,
    preset: str | None,
    weigh: bool,
    force: bool,
    **flags: Any,
) -> None:
    """Print a commented spec for a table, ready to edit.

    Give --outcome and --positive for a decision, --outcome and --better for an amount such as pay, or --preset.
    """
    if not flags["outcome"] and not preset:
        raise click.UsageError("Give --outcome COLUMN, or --preset NAME.")
    output_files.claim_output(output, force, inputs=[source])
    reading = {key: flags.pop(key) for key in ReadOptions.__struct_fields__}
    store, choices = warehouse_of(source, schema) or DuckDBStore(None), _choices(**flags)
    with opened(store, source, table, reading, draft_for_reading(choices)) as (engine, rows):
        drafted = draft(engine, rows, choices, preset, weigh)
    tell_notices(drafted.notices)
    tell_notices(map(SPEC.row, notices_of(drafted.advice)))
    if weigh:
        tell(f"Notice: {ABOUT_WEIGHTS}")
    if output:
        write_whole(output, drafted.toml)
        tell(f"Wrote {output}. Its comments give the reason for each choice.")
    else:
        click.echo(drafted.toml.encode(), nl=False)


def _choices(
    where: tuple[str, ...], scorecard: bool, keep: tuple[str, ...], leave_out: tuple[str, ...], **flags: Any
) -> dict[str, Any]:
    choices = options.flags_as_spec(**flags)
    conditions: dict[str, list[str]] = {}
    for condition in where:
        column, sign, value = condition.partition("=")
        if not sign:
            raise click.UsageError(f"--where takes COLUMN=VALUE, as in --where year=2024, and not {condition!r}.")
        conditions.setdefault(column.strip(), []).append(value.strip())
    answers = {"keep": list(keep), "leave_out": list(leave_out)}
    return {**choices, **answers, "where": conditions, "scorecard": scorecard or None}
