"""The docs, the descriptions and the migrations all trust what a table declares."""

import duckdb
import pytest
from helpers import TESTS, shared_audit

from icx_sql.findings import TABLES

KINDS = {"BIGINT": "integer", "INTEGER": "integer", "DOUBLE": "double", "BOOLEAN": "boolean", "VARCHAR": "text"}
WITH_MORE = ("individuals", "excluded", "flagged", "codes", "neighbours")


@pytest.mark.parametrize(("name", "files"), [("loans", "loans"), ("pay", "staff")])
def test_each_table_has_the_columns_that_it_declares(name, files):
    db = shared_audit(TESTS / f"formats/2/{files}.csv", TESTS / f"formats/2/{files}.toml")
    with duckdb.connect(db, read_only=True) as connection:
        id_kind = KINDS[str(connection.table(f"{name}_scores").types[0])]
        for short_name, table in TABLES.items():
            stored = connection.table(f"{name}_{short_name}")
            found = [(column, KINDS.get(str(kind))) for column, kind in zip(stored.columns, stored.types, strict=True)]
            declared = [(column, id_kind if kind == "id" else kind) for column, (kind, _) in table.columns.items()]
            assert (found[: len(declared)] if short_name in WITH_MORE else found) == declared, short_name
