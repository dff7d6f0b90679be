"""`icx-sql list` and `remove`: only the audit's own tables go."""

import gzip
import json
import shutil

import duckdb
import pyarrow.csv
import pytest
from click.testing import CliRunner
from helpers import FORMAT_1, HIRING, cli, everything_in
from warehouses import load_postgres, postgres_rows

import icx_sql
from icx_sql.cli import main
from icx_sql.findings.gaps.tally import tally
from icx_sql.reviews.log import Reviews


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """The second name begins with the first, as the first's tables do."""
    db = tmp_path_factory.mktemp("managing") / "audits.duckdb"
    for name in ("hiring", "hiring_opposite2"):
        icx_sql.audit(*HIRING, db=db, name=name, scorecard=False)
    with duckdb.connect(db) as connection:
        connection.execute("CREATE TABLE hiring_notes AS SELECT 1 AS mine")
        connection.execute("CREATE SCHEMA other; CREATE TABLE other.hiring_scores AS SELECT 2 AS mine")
    return db


@pytest.fixture
def db(stored, tmp_path):
    return shutil.copyfile(stored, tmp_path / "audits.duckdb")


@pytest.fixture
def released(tmp_path):
    shutil.copyfile(FORMAT_1 / "audits.reviews.sqlite", tmp_path / "audits.reviews.sqlite")
    (tmp_path / "audits.duckdb").write_bytes(gzip.decompress((FORMAT_1 / "audits.duckdb.gz").read_bytes()))
    return tmp_path / "audits.duckdb"


def names(db, **where):
    return [audit["name"] for audit in icx_sql.list_audits(db, **where)]


def test_listing(db):
    first, second = json.loads(cli("list", db, "--json").stdout)
    assert [first["name"], second["name"]] == ["hiring", "hiring_opposite2"]
    assert (first["audited_rows"], first["licc"], first["consistency"]) == (6, 1, pytest.approx(5 / 9))
    assert cli("list", db).stdout.splitlines()[1].split()[:7] == [
        *("hiring", "6", "0.5556", f"{first['chance_consistency']:.4f}", "1", "no", "verdict")
    ]
    counts = {"inconclusive": 2}, {"worse": 1, "too few": 3}
    assert tally(*counts, by_old_method=False) == "2 inconclusive; in breakdowns, 1 worse"


def test_only_the_audits_own_tables_go(db):
    before = everything_in(db)
    assert "Removed the audit hiring." in cli("remove", db, "HIRING", "--yes").stdout
    after = everything_in(db)
    assert len(after.pop("icx_audits")) == 1
    assert after == {name: rows for name, rows in before.items() if "opposite2" in name or name == "hiring_notes"}
    with duckdb.connect(db) as connection:
        assert connection.execute("FROM other.hiring_scores").fetchall() == [(2,)]
    icx_sql.remove_audit(db, "hiring_opposite2")
    assert (cli("list", db, "--json").stdout, cli("list", db).exit_code) == ("[]\n", 0)


@pytest.mark.parametrize(("answer", "removes"), [("n\n", False), ("\n", False), ("y\n", True), ("", False)])
def test_it_asks_first_and_takes_no_answer_for_no(db, answer, removes):
    result = CliRunner().invoke(main, ["remove", str(db), "hiring"], input=answer)
    assert "Remove the audit hiring" in result.stderr
    assert answer or "pass --yes" in result.stderr
    assert (result.exit_code, "hiring" in names(db)) == ((0, False) if removes else (2, True))


def test_a_table_that_took_the_place_of_one_of_the_audits_stays(db):
    with duckdb.connect(db) as connection:
        connection.execute("DROP TABLE hiring_metrics; CREATE TABLE hiring_metrics AS SELECT 3 AS mine")
    assert icx_sql.list_audits(db)[0]["consistency"] is None
    assert "hiring_metrics stays" in cli("remove", db, "hiring", "-y").stderr
    assert (everything_in(db)["hiring_metrics"], names(db)) == (["{'mine': 3}"], ["hiring_opposite2"])


def test_an_audit_that_is_run_again_during_the_question_stays(db):
    def run_again(removal):
        return bool(icx_sql.audit(*HIRING, db=db, name="hiring", k=2, scorecard=False))

    with pytest.raises(icx_sql.AuditError, match="run again"):
        icx_sql.remove_audit(db, "hiring", confirm=run_again)
    assert "hiring" in names(db)


def test_a_wrong_name_or_path_changes_nothing(db):
    before, missing = everything_in(db), db.with_name("missing.duckdb")
    assert "Did you mean 'hiring'?" in cli("remove", db, "hirin", "-y").stderr
    assert [cli("remove", missing, "hiring", "-y").exit_code, cli("list", missing).exit_code] == [2, 2]
    assert (everything_in(db), missing.exists()) == (before, False)


@pytest.mark.slow
def test_format_1_and_fixout(released):
    def work():
        return [(r.status, r.note, r.author, r.created_at) for r in Reviews(released).of("loans")]

    kept = work()
    with duckdb.connect(released) as connection:
        connection.execute("CREATE TABLE loans_gaps AS SELECT 4 AS mine")
    icx_sql.remove_audit(released, "loans")
    assert names(released) == [f"loans_fixout_{model}" for model in ("dropped", "ensemble", "original")]
    assert icx_sql.remove_audit(released, "loans_fixout_dropped").fixout_run is None
    assert "loans_fixout_summary" in everything_in(released)
    assert icx_sql.remove_audit(released, "loans_fixout").audits == ["loans_fixout_ensemble", "loans_fixout_original"]
    assert everything_in(released) == {"icx_audits": [], "loans_gaps": ["{'mine': 4}"]}
    assert work() == kept != []


def test_postgres_removes_all_or_nothing_and_only_in_its_schema(postgres):
    def tables(schema):
        listed = f"SELECT table_name FROM information_schema.tables WHERE table_schema = '{schema}' ORDER BY 1"
        return [name for (name,) in postgres_rows(postgres, listed)]

    load_postgres(postgres, "applicants", pyarrow.csv.read_csv(HIRING[0]))
    postgres_rows(postgres, "CREATE SCHEMA removing; CREATE TABLE public.gone_scores AS SELECT 1 AS mine")
    icx_sql.audit(postgres, HIRING[1], table="applicants", schema="removing", name="Gone")
    postgres_rows(postgres, "CREATE VIEW removing.dashboard AS SELECT * FROM removing.gone_excluded")
    before = tables("removing")
    refused = cli("remove", postgres, "gone", "--schema", "removing", "-y")
    assert (refused.exit_code, "depend" in refused.stderr, tables("removing")) == (2, True, before)

    postgres_rows(postgres, "DROP VIEW removing.dashboard")
    assert json.loads(cli("list", postgres, "--schema", "removing", "--json").stdout)[0]["licc"] == 1
    assert cli("remove", postgres, "gone", "--schema", "removing", "-y").exit_code == 0
    assert (tables("removing"), names(postgres, schema="removing")) == (["icx_audits"], [])
    assert {"gone_scores", "applicants"} <= set(tables("public"))
