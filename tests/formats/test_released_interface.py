"""A program written against a release keeps working. `interface.py` made the listing, under that release."""

import json
import re

import interface
import pytest
from helpers import FORMAT_1

import icx_sql
from datasette_icx_sql.routes import ROUTES

FOLDER = FORMAT_1
RELEASED = json.loads((FOLDER / "interface.json").read_text())
# Each released route matches one of these at least.
PATHS = [
    *("/-/icx/-/site.css", "/-/icx/-/site.js", "/-/icx/-/sign-in"),
    *(f"/-/icx/loans/{file}" for file in ("spec.toml", "report.html", "individual", "individual/3")),
    *(f"/-/icx/loans/{table}.csv" for table in ("flagged", "individuals", "reviews", "compare/other")),
    *(
        f"/-/icx{page}{ending}"
        for page in (
            *("", "/-/new", "/-/data/a1", "/-/data/a1/similarity", "/-/run/a1", "/loans", "/loans/compare/other"),
            *("/loans/flagged", "/loans/individuals", "/loans/groups", "/loans/situation", "/loans/sensitivity"),
            *("/loans/fixout", "/loans/reviews", "/loans/similarity"),
        )
        for ending in ("", "/", ".json")
    ),
]


def by_position(parameters):
    return [p["name"] for p in parameters if p["kind"] == "POSITIONAL_OR_KEYWORD"]


@pytest.mark.parametrize("name", RELEASED["functions"])
def test_a_function_takes_what_it_took(name):
    old, new = RELEASED["functions"][name], interface.python_names()["functions"][name]
    # A parameter that had to be given may have become optional.
    or_required = [*new, *({**parameter, "default": None} for parameter in new)]
    assert [parameter for parameter in old if parameter not in or_required] == []
    assert by_position(new)[: len(by_position(old))] == by_position(old)
    added = [p for p in new if p not in old and not p["kind"].startswith("VAR_")]
    assert [p["name"] for p in added if p["default"] is None] == []


def test_classes_keep_their_members():
    today = interface.python_names()["classes"]
    for name, members in RELEASED["classes"].items():
        assert set(members) <= set(today[name]), name


def test_commands_keep_their_arguments_flags_and_choices():
    today = interface.commands()
    for name, old in RELEASED["commands"].items():
        assert today[name]["arguments"] == old["arguments"]
        assert set(today[name]["required"]) <= set(old["required"])
        for flag, choices in old["flags"].items():
            assert set(choices) <= set(today[name]["flags"][flag]), (name, flag)


@pytest.mark.filterwarnings("ignore::icx_sql.AuditWarning")
def test_tables_keep_their_columns(tmp_path):
    files, db = (FOLDER / "loans.csv", FOLDER / "loans.toml"), tmp_path / "audits.duckdb"
    icx_sql.audit(*files, db=db)
    icx_sql.run_fixout(*files, "lr", db=db, explained_rows=10)
    today = interface.tables(db)
    for table, columns in RELEASED["tables"].items():
        assert [column for column in today[table] if column in columns] == columns, table
    assert today["icx_audits"] == RELEASED["tables"]["icx_audits"]


@pytest.mark.parametrize("released", RELEASED["routes"])
def test_a_route_still_matches_its_paths(released):
    paths = [path for path in PATHS if re.match(released, path)]
    assert paths
    assert [path for path in paths if not any(re.match(pattern, path) for pattern, _ in ROUTES)] == []
