"""What Datasette's own pages say about the audits' tables."""

from typing import TYPE_CHECKING, Any

from markupsafe import Markup, escape

from icx_sql.compiler.relations import RELATIONS, SCORE_COLUMNS
from icx_sql.record import Record
from icx_sql.repairs import own_repair_tables
from icx_sql.wording import PARITY_MEASURES

if TYPE_CHECKING:
    from .site import Site

_PAIR = {"id": SCORE_COLUMNS["id"], "neighbour_id": "The neighbour's id."}
_METRICS = {
    "individuals": "How many people have a score.",
    "consistency": "The mean consistency.",
    "licc": "How many are flagged.",
    "pcs": "The share not flagged.",
    "bcc": "The mean consistency, with each flagged person counted as 0.",
    "bcc_penalty": "The mean consistency, with each flagged person counted as the penalty.",
}
_COLUMNS = {
    "scores": SCORE_COLUMNS,
    "flagged": SCORE_COLUMNS,
    "metrics": _METRICS,
    "sweep": _METRICS,
    "groups": {**_METRICS, "individuals": "How many people are in the group.", "small": "Fewer than 30 people."},
    "parity": {key: meaning for key, (_, meaning) in PARITY_MEASURES.items()},
    "excluded": {"reason": "Why the row was left out."},
    "neighbours": {
        **_PAIR,
        "rank": "1 for the nearest.",
        "distance": "The sum of the attributes' weighted differences.",
        "neighbour_outcome": SCORE_COLUMNS["outcome"],
    },
    "components": {
        **_PAIR,
        "value": "The individual's value.",
        "neighbour_value": "The neighbour's value.",
        "distance": "What this attribute adds to the pair's distance.",
    },
}


def example_queries(record: Record) -> dict[str, dict[str, str]]:
    name = record.name
    queries = {
        "refusals_to_review": (
            "unexpected refusals, least consistent first",
            f'SELECT * FROM "{name}_flagged"\nWHERE outcome = 0\nORDER BY consistency, radius, id',
        ),
        "fragile_flags": (
            "flags that depend on a tie-break",
            f'SELECT * FROM "{name}_scores"\nWHERE tie_dependent\nORDER BY id',
        ),
        "differences": (
            "what sets one person apart from their neighbours",
            f'SELECT * FROM "{name}_components"\nWHERE id = :id AND distance > 0\nORDER BY neighbour_id, distance DESC',
        ),
    }
    return {f"{name}_{key}": {"title": f"{name}: {title}", "sql": sql} for key, (title, sql) in queries.items()}


def metadata(site: "Site") -> dict[str, Any]:
    """In the form of the `databases` key of Datasette's metadata."""
    databases: dict[str, Any] = {}
    for served in site.audits.values():
        record = served.record
        tables = databases.setdefault(served.database, {"tables": {}})["tables"]
        facets = {
            "scores": ["flagged", "outcome"],
            "flagged": ["outcome"],
            "individuals": [field.stored for field in record.model.protected],
        }
        for relation, info in RELATIONS.items():
            linked = Markup('{} <a href="{}">Open the audit</a>.').format(info.description, site.urls.page(record.name))
            tables[f"{record.name}_{relation}"] = {
                "description_html": str(linked),
                "columns": _COLUMNS.get(relation, {}),
                "facets": facets.get(relation, []),
                "hidden": relation == "codes",
            }
        for table, info in own_repair_tables(record).items():
            tables[table] = {
                "description_html": str(escape(info.description)),
                "columns": {},
                "facets": [],
                "hidden": False,
            }
    return databases


async def store(site: "Site") -> None:
    """Datasette 1.0 keeps descriptions and queries in a database of its own, and settings in its config."""
    datasette = site.datasette
    for database, described in site.metadata.items():
        configured = datasette.config.setdefault("databases", {}).setdefault(database, {}).setdefault("tables", {})
        for table, entry in described["tables"].items():
            configured[table] = {"facets": entry["facets"], "hidden": entry["hidden"], **configured.get(table, {})}
            if await datasette.get_resource_metadata(database, table):
                continue
            await datasette.set_resource_metadata(database, table, "description_html", entry["description_html"])
            for column, text in entry["columns"].items():
                await datasette.set_column_metadata(database, table, column, "description", text)
    for served in site.audits.values():
        for name, query in example_queries(served.record).items():
            await datasette.add_query(served.database, name, query["sql"], title=query["title"])
