"""What Datasette's own pages say about the audits' tables."""

from collections.abc import Iterable
from typing import Any

from markupsafe import Markup

from icx_sql.snapshot.plan import copied_tables
from icx_sql.storage.snapshot_reader import SnapshotRecord

from .served import Served
from .urls import Urls


def example_queries(record: SnapshotRecord) -> dict[str, dict[str, str]]:
    name, is_amount = record.name, record.spec.outcome.is_amount
    flagged, scores, components = map(record.table_of, ("flagged", "scores", "components"))
    queries = {
        "refusals_to_review": (
            "the worse off, least consistent first",
            f'SELECT * FROM "{flagged}"\nWHERE outcome = 0\nORDER BY consistency, radius, id',
        ),
        "fragile_flags": (
            "flags that depend on a tie-break",
            f'SELECT * FROM "{scores}"\nWHERE tie_dependent\nORDER BY id',
        ),
        "differences": (
            "what sets one person apart from their neighbours",
            f'SELECT * FROM "{components}"\nWHERE id = :id AND distance > 0\nORDER BY neighbour_id, distance DESC',
        ),
    }
    if is_amount:
        del queries["fragile_flags"]
    return {f"{name}_{key}": {"title": f"{name}: {title}", "sql": sql} for key, (title, sql) in queries.items()}


def metadata(audits: Iterable[Served], urls: Urls) -> dict[str, Any]:
    """In the form of the `databases` key of Datasette's metadata."""
    databases: dict[str, Any] = {}
    for served in audits:
        record = served.record
        tables = databases.setdefault(served.database, {"tables": {}})["tables"]
        for name, table in copied_tables(record).items():
            linked = Markup('{} <a href="{}">Open the audit</a>.').format(table.description, urls.page(record.name))
            protected = [field.stored for field in record.model.protected if name == record.table_of("individuals")]
            tables[name] = {
                "description_html": str(linked),
                "columns": {column: meaning for column, (_, meaning) in table.columns.items()},
                # Datasette counts a facet's values on every visit, so in a table of people it needs an index.
                "facets": protected or [c for c in table.filters if c in table.indexes or "id" not in table.columns],
                "hidden": name in map(record.table_of, ("codes", "cells")),
            }
    return databases


def configure(datasette: Any, databases: dict[str, Any]) -> None:
    """Datasette 1.0 keeps facets and hidden tables in its config."""
    for database, described in databases.items():
        configured = datasette.config.setdefault("databases", {}).setdefault(database, {}).setdefault("tables", {})
        for table, entry in described["tables"].items():
            configured[table] = {"facets": entry["facets"], "hidden": entry["hidden"], **configured.get(table, {})}


async def store(datasette: Any, databases: dict[str, Any], audits: Iterable[Served]) -> None:
    """Datasette 1.0 keeps descriptions and queries in a database of its own."""
    for database, described in databases.items():
        for table, entry in described["tables"].items():
            if await datasette.get_resource_metadata(database, table):
                continue
            await datasette.set_resource_metadata(database, table, "description_html", entry["description_html"])
            for column, text in entry["columns"].items():
                await datasette.set_column_metadata(database, table, column, "description", text)
    for served in audits:
        for name, query in example_queries(served.record).items():
            # A trusted query runs without the right to type SQL. The plugin's hook decides who may see it.
            await datasette.add_query(served.database, name, query["sql"], title=query["title"], is_trusted=True)
