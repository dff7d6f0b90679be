"""An exported dbt project builds the audit that a direct run gives."""

from urllib.parse import urlsplit

import duckdb
import pytest
from conformance import assert_same_audit, assert_same_check, lending, pay
from helpers import cli
from warehouses import PASSWORD, load_postgres

import icx_sql

pytestmark = pytest.mark.filterwarnings("ignore::icx_sql.AuditWarning")


def export(source, table_name, expected, folder):
    """The project for the spec of that audit."""
    (spec_file := folder / "spec.toml").write_text(expected.spec.to_toml(), encoding="utf-8")
    assert cli("dbt", source, "--table", table_name, "--spec", spec_file, "-o", folder / "project").exit_code == 0
    return folder / "project"


def test_on_duckdb(dbt, tmp_path, tiny_leaves):
    table, spec, *_ = lending()
    spec |= {"situation": True, "ties": "first"}
    spec["attributes"]["age"] = {"type": "binned", "edges": [40]}
    with duckdb.connect(db := tmp_path / "data.duckdb") as connection:
        connection.from_arrow(table).create("people")
    expected = icx_sql.audit(table, spec, name="loans")
    target = {"type": "duckdb", "path": str(db), "config_options": {"autoinstall_known_extensions": False}}
    dbt(export(db, "main.people", expected, tmp_path), target)
    assert_same_audit(icx_sql.open_audit(db), expected, scripted=True)
    assert_same_check(icx_sql.open_audit(db), expected, table)


def test_on_postgres(dbt, postgres, tmp_path):
    table, spec, *_ = pay()
    load_postgres(postgres, "awkward", table)
    expected = icx_sql.audit(table, spec, name="pay")
    target = {"type": "postgres", "host": "127.0.0.1", "port": urlsplit(postgres).port, "threads": 2}
    target |= {"user": "owner", "password": PASSWORD, "dbname": "postgres", "schema": "Fair-Dev"}
    dbt(export(postgres, "public.awkward", expected, tmp_path), target)
    assert_same_audit(icx_sql.open_audit(postgres, schema="Fair-Dev"), expected, scripted=True)
