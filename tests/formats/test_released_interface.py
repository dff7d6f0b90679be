"""A program written against a release keeps working. `interface.py` made the listing, under that release."""

import json
import re
from pathlib import Path

import interface
import pytest

import icx_sql
from datasette_icx_sql.routes import ROUTES

FOLDERS = [Path(__file__).with_name(number) for number in "12"]
RELEASES = {folder.name: json.loads((folder / "interface.json").read_text()) for folder in FOLDERS}
pytestmark = pytest.mark.parametrize("release", RELEASES)
# Each released route matches one of these at least.
PATHS = [
    *("/-/icx/-/site.css", "/-/icx/-/site.js", "/-/icx/-/sign-in"),
    *(f"/-/icx/loans/{file}" for file in ("spec.toml", "report.html", "individual", "individual/3")),
    *("/-/icx/-/defining.js", "/-/icx/loans/tied", "/-/icx/loans/tied/3"),
    *(
        f"/-/icx/loans/{table}.csv"
        for table in (
            *("flagged", "individuals", "reviews", "compare/other", "check/a1", "matches", "worse_off", "situation"),
            *("comparators", "gaps", "gaps_by", "balance", "scorecard", "groups", "parity", "amounts", "sweep"),
            *("funnel", "exclusions", "comparator_summary"),
        )
    ),
    *(
        f"/-/icx{page}{ending}"
        for page in (
            *("", "/-/new", "/-/data/a1", "/-/data/a1/similarity", "/-/run/a1", "/loans", "/loans/compare/other"),
            *("/loans/flagged", "/loans/individuals", "/loans/groups", "/loans/situation", "/loans/sensitivity"),
            *("/loans/fixout", "/loans/reviews", "/loans/similarity", "/-/sign-out", "/-/runs", "/loans/history"),
            *(
                "/loans/remove",
                "/loans/check",
                "/loans/check/a1",
                "/loans/gaps",
                "/loans/matches",
                "/loans/comparators",
            ),
        )
        for ending in ("", "/", ".json")
    ),
]


def by_position(parameters):
    return [p["name"] for p in parameters if p["kind"] == "POSITIONAL_OR_KEYWORD"]


def test_functions_take_what_they_took(release):
    today = interface.python_names()["functions"]
    for name, old in RELEASES[release]["functions"].items():
        new = today[name]
        # A parameter that had to be given may have become optional.
        or_required = [*new, *({**parameter, "default": None} for parameter in new)]
        assert [parameter for parameter in old if parameter not in or_required] == [], name
        assert by_position(new)[: len(by_position(old))] == by_position(old), name
        added = [p for p in new if p not in old and not p["kind"].startswith("VAR_")]
        assert [p["name"] for p in added if p["default"] is None] == [], name


def test_classes_keep_their_members(release):
    today = interface.python_names()["classes"]
    for name, members in RELEASES[release]["classes"].items():
        assert set(members) <= set(today[name]), name


def test_commands_keep_their_arguments_flags_and_choices(release):
    today = interface.commands()
    for name, old in RELEASES[release]["commands"].items():
        assert today[name]["arguments"] == old["arguments"]
        assert set(today[name]["required"]) <= set(old["required"])
        for flag, choices in old["flags"].items():
            assert set(choices) <= set(today[name]["flags"][flag]), (name, flag)


@pytest.mark.filterwarnings("ignore::icx_sql.AuditWarning")
def test_tables_keep_their_columns(release, tmp_path):
    folder, db = Path(__file__).with_name(release), tmp_path / "audits.duckdb"
    for spec in folder.glob("*.toml"):
        icx_sql.audit(spec.with_suffix(".csv"), spec, db=db)
    icx_sql.run_fixout(folder / "loans.csv", folder / "loans.toml", "lr", db=db, explained_rows=10)
    today = interface.tables(db)
    for table, columns in RELEASES[release]["tables"].items():
        assert [column for column in today[table] if column in columns] == columns, table
    assert today["icx_audits"] == RELEASES[release]["tables"]["icx_audits"]


def test_routes_still_match_their_paths(release):
    for released in RELEASES[release]["routes"]:
        paths = [path for path in PATHS if re.match(released, path)]
        assert paths, released
        assert [path for path in paths if not any(re.match(pattern, path) for pattern, _ in ROUTES)] == []
