import json
import tomllib

import duckdb
import pytest
from helpers import HIRING, cli, column, dict_rows, everything_in

import icx_sql
from icx_sql.findings import TABLES

CSV, SPEC = HIRING


@pytest.fixture
def db(hiring_db):
    return hiring_db


def test_the_summary_and_its_json(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    summary = cli("audit", CSV, "--spec", SPEC).stdout
    for text in ("0.5556", "0.8333", "0.3889", "icx-sql show audits.duckdb 0"):
        assert text in summary
    details = " ".join(cli("audit", CSV, "--spec", SPEC, "--details").stdout.split())
    assert "tie-break" in details
    assert "6 individuals" in details and "left out" not in details.lower()
    row = json.loads(cli("audit", CSV, "--spec", SPEC, "--json", "-k", 1, "--delta", 1, "--no-scorecard").stdout)
    assert (row["individuals"], row["k"], row["delta"], row["licc"]) == (6, 1, 1, 4)


@pytest.mark.slow
def test_audits_share_a_database_and_leave_nothing_else(db):
    for k in (2, 1):
        cli("audit", CSV, "--spec", SPEC, "--db", db, "--name", "second", "-k", k, "--no-scorecard")
    expected = {f"{name}_{relation}" for name in ("audit", "second") for relation in TABLES}
    assert set(everything_in(db)) == expected | {"icx_audits"}
    assert [column(icx_sql.open_audit(db, name).metrics, "k") for name in ("audit", "second")] == [[3], [1]]
    assert "Pick one with --name" in cli("show", db, 0).stderr


@pytest.mark.slow
def test_the_record_fingerprints_the_rows_and_not_their_order(db, tmp_path):
    header, *lines = CSV.read_text().splitlines()
    for name, rows in {"reversed": lines[::-1], "edited": [*lines[:-1], "5,PhD,5,B,1"]}.items():
        (tmp_path / "copy.csv").write_text("\n".join([header, *rows]))
        cli("audit", tmp_path / "copy.csv", "--spec", SPEC, "--db", db, "--name", name, "--no-scorecard")
    with duckdb.connect(db) as connection:
        records = {row["name"]: row for row in dict_rows(connection, "FROM icx_audits")}
    assert records["audit"]["fingerprint"] == records["reversed"]["fingerprint"] != records["edited"]["fingerprint"]
    assert json.loads(records["audit"]["spec"])["attributes"]["experience"]["range"] == [4, 6]
    assert (records["audit"]["format_version"], records["audit"]["audited_rows"]) == (3, 6)
    assert "row_number() OVER (PARTITION BY" in records["audit"]["sql"]


def test_views_survive_attaching_under_another_name(db):
    with duckdb.connect() as connection:
        connection.execute(f"ATTACH '{db}' AS other (READ_ONLY)").fetchall()
        assert connection.execute("SELECT sum(distance) FROM other.audit_components WHERE id = 0").fetchall() == [
            (1.5,)
        ]


def test_show_marks_differences(db):
    lines = cli("show", db, 0).stdout.splitlines()
    assert lines[0].startswith("Individual 0: flagged")
    assert next(line for line in lines if line.startswith("experience")).split() == ["experience", "5", *"*6*45"]
    unknown = cli("show", db, "-1")
    assert (unknown.exit_code, unknown.stderr) == (2, "Error: The id '-1' is not in the audit.\n")


def test_init_writes_a_spec_that_audit_takes(tmp_path):
    text = cli("init", CSV, "--outcome", "shortlisted", "--positive", "1", "--protected", "university").stdout
    spec = tomllib.loads(text)
    assert (spec["id"], spec["protected"]) == ("id", {"university": {}})
    assert spec["attributes"] == {"education": "nominal", "experience": "numeric"}
    assert "# From 4 to 6" in text
    assert column(icx_sql.audit(CSV, spec, scorecard=False).flagged, "id") == [0]


@pytest.mark.parametrize(
    "name", ["german", pytest.param("compas", marks=pytest.mark.slow), pytest.param("adult", marks=pytest.mark.slow)]
)
def test_demos_fit_their_rows_and_keep_protected_columns_out_of_the_distance(name):
    demo = icx_sql.demos()[name]
    spec, counts = icx_sql.load_spec(demo.spec), icx_sql.rehearse(demo.source, demo.spec)
    assert counts.audited >= 1000 and "error" not in dict(counts.notices)
    assert spec.protected
    assert not set(spec.protected) & set(spec.attributes)


BAD_INPUT = [
    ("experience", "years", [], "no column 'experience'"),
    ("5,PhD", "4,PhD", [], "duplicate values, such as '4'"),
    ("Masters,6", "Masters,six", [], "holds 'six'. See line 5"),
    ("Masters,6,A", "Masters,6", [], "line 5 has fewer values"),
    ("", "", ["-k", "6"], "k = 6 needs at least 7"),
    ("", "", ["--memory-limit", "lots"], "Cannot set memory_limit"),
    (CSV.read_text(), "", [], "is empty"),
    (CSV.read_text().split("\n", 1)[1], "", [], "has no rows"),
]


@pytest.mark.parametrize("target", ["audits.duckdb", pytest.param("new.duckdb", marks=pytest.mark.slow)])
def test_bad_input_exits_with_2_and_changes_nothing(target, db, tmp_path):
    before, bad = everything_in(db), tmp_path / "bad.csv"
    for old, new, flags, message in BAD_INPUT:
        bad.write_text(CSV.read_text().replace(old, new))
        result = cli("audit", bad, "--spec", SPEC, "--db", tmp_path / target, "--name", "audit", *flags)
        assert (result.exit_code, result.stdout, message in result.stderr) == (2, "", True), message
    assert everything_in(db) == before
    assert not (tmp_path / "new.duckdb").exists()


def test_a_table_that_is_not_ours_is_never_replaced(db):
    with duckdb.connect(db) as connection:
        connection.execute("CREATE OR REPLACE TABLE Audit_Scores AS SELECT 'mine' AS note").fetchall()
        connection.execute("DROP VIEW audit_flagged").fetchall()
    before = everything_in(db)
    result = cli("audit", CSV, "--spec", SPEC, "--db", db)
    assert result.exit_code == 2
    assert "Audit_Scores that is not part of this audit" in result.stderr
    assert everything_in(db) == before


def test_a_file_that_is_no_database_is_left_alone(tmp_path):
    (tmp_path / "notes.csv").write_text("a,b\n1,2\n")
    result = cli("audit", CSV, "--spec", SPEC, "--db", tmp_path / "notes.csv")
    assert result.exit_code == 2
    assert (tmp_path / "notes.csv").read_text() == "a,b\n1,2\n"
