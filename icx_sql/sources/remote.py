"""Tables in a warehouse: read where they are, or fetched on request."""

import re
from typing import Any

from ..engines import Engine, is_url, warehouse_of
from ..engines.supported import WAREHOUSES
from ..errors import AuditError
from .source import Source


def warehouse_source(engine: Engine, label: str, source: Any, table: str | None) -> Source:
    """`source` is the warehouse's URL, or an Ibis table on it."""
    with engine.explaining(f"Cannot read {table or 'the table'}"):
        if not is_url(source):
            # Ibis uploads any in-memory tables in an expression just before it runs one.
            source.limit(0).to_pyarrow()
            relation, label = f"({source.compile()}) AS ibis_source", f"{label}, an Ibis table"
        elif table is None:
            raise AuditError("url_needs_table")
        else:
            relation, label = engine.find_table(table), f"{label}, table {table}"
        return Source(label, relation, engine.columns(relation), is_remote=True)


def fetched(url: str, table: str | None) -> tuple[str, Any]:
    """A label with no password in it, and the rows as Arrow."""
    if table is None:
        raise AuditError("url_needs_table")
    scheme = re.split("[:+]", url)[0].lower()
    if not any(scheme in known.schemes for known in WAREHOUSES):
        return _fetched_by_ibis(url, table)
    warehouse = warehouse_of(url, None)
    assert warehouse
    with warehouse.reading() as engine:
        source = warehouse_source(engine, warehouse.label, url, table)
        return source.label, engine.arrow(f"SELECT * FROM {source.relation}")


def _fetched_by_ibis(url: str, table: str) -> tuple[str, Any]:
    import ibis

    label, (*schema, name) = re.sub(r"(?<=//).*@|\?.*", "", url), table.split(".")
    try:
        return f"{label}, table {table}", ibis.connect(url).table(name, database=".".join(schema) or None).to_pyarrow()
    except Exception as error:
        # Each backend raises errors of its own, and some quote the URL.
        cause = type(error).__name__ + ("" if label != url else f": {error}")
        raise AuditError("ibis_failed", table=table, source=label, cause=cause) from None
