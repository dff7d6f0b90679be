"""Options that several commands share."""

from collections.abc import Callable
from typing import Any

import click

from ..engines import DIALECTS, is_url
from ..engines.locations import keeps_its_results
from ..spec.keys import ROOT, Key

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

DEFAULT_DB = "audits.duckdb"


def together(*decorators: Decorator) -> Decorator:
    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def for_key(key: Key, *names: str) -> Decorator:
    """The flag that overrides a key of the spec, with that key's type and help."""
    flag = "--" + key.name.replace("_", "-")
    kinds: dict[str, dict[str, Any]] = {
        "whole_number": {"type": int, "metavar": "N"},
        "number": {"type": float, "metavar": "NUMBER"},
        "choice": {"type": click.Choice(list(key.choices))},
        "tick": {"is_flag": True},
        "on_off": {},
        "column": {"metavar": "COLUMN"},
        "text": {"metavar": "NAME"},
    }
    default_names = [f"{flag}/--no{flag[1:]}" if key.shape == "on_off" else flag]
    return click.option(*(names or default_names), default=None, help=key.hint, **kinds[key.shape])


source = together(
    click.argument("source"),
    click.option("--table", metavar="TABLE", help="The table to read, when SOURCE is a database or a zip."),
    *map(for_key, ROOT.children["reading"].children.values()),
)
overrides = together(
    for_key(ROOT.children["k"], "-k"), *(for_key(ROOT.children[name]) for name in ("delta", "situation", "scorecard"))
)
results = together(
    click.option(
        "--db", metavar="FILE", help="Where results go.  [default: a DuckDB or warehouse SOURCE, or audits.duckdb]"
    ),
    click.option("--copy", is_flag=True, help="Fetch a remote table, and work on it in a local DuckDB."),
)
schema = click.option("--schema", metavar="SCHEMA", help="Where a warehouse keeps the results.")
pick_audit = together(
    click.option("--name", metavar="NAME", help="Which audit, where the database holds several."), schema
)
dialect = click.option("--dialect", type=click.Choice(list(DIALECTS)), help="The engine.  [default: SOURCE's own]")
new_name = click.option("--name", metavar="NAME", help="The audit's name, in place of the spec's.")
port = click.option(
    "--port", type=click.IntRange(0, 65535), default=8001, show_default=True, help="On localhost; 0 picks a free one."
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


def results_db(db: str | None, source: str, settings: dict[str, Any]) -> str | None:
    """None keeps the results in the source's own database."""
    in_database = not settings["copy"] and (is_url(source) or keeps_its_results(source, settings["table"]))
    return db or (None if in_database else DEFAULT_DB)


def spec(required: bool) -> Decorator:
    return click.option("--spec", metavar="FILE", required=required, help="The similarity spec, in TOML.")


spec_by_flags = together(
    click.option("--outcome", metavar="COLUMN", help="The column of decisions or amounts."),
    click.option("--positive", metavar="VALUE", multiple=True, help="A favourable decision. Repeatable."),
    for_key(ROOT.children["outcome"].children["better"]),
    for_key(ROOT.children["id"], "--id", "id_column"),
    click.option("--protected", metavar="COLUMN", multiple=True, help="A column to report on. Repeatable."),
)
answers = together(
    click.option("--keep", metavar="COLUMN", multiple=True, help="It came before the outcome. Repeatable."),
    click.option("--leave-out", metavar="COLUMN", multiple=True, help="It is no attribute. Repeatable."),
)


def flags_as_spec(
    outcome: str | None,
    positive: tuple[str, ...],
    better: str | None,
    id_column: str | None,
    protected: tuple[str, ...],
) -> dict[str, Any]:
    if positive and better:
        raise click.UsageError("Give --positive for a decision, or --better for an amount, but not both.")
    keys = {"column": outcome, "positive": positive[0] if len(positive) == 1 else list(positive), "better": better}
    return {
        "id": id_column,
        "outcome": {key: value for key, value in keys.items() if value},
        "protected": {column: {} for column in protected},
    }
