"""New rows are read as the audit's were. The expected values are worked out by hand."""

import csv
import json
import math

import duckdb
import pyarrow as pa
import pytest
from helpers import cli

import icx_sql
from icx_sql import AuditError, AuditWarning
from icx_sql.checks import search

# Income spans 4,000, and the dates 40 days.
STORED = """\
Loans of 2024

ref;income;since;branch;decision
a;1.000,0;31/01/2024;1;no
b;2.000,0;10/02/2024;1;no
c;3.000,0;20/02/2024;2;yes
d;5.000,0;11/03/2024;2;yes
e;5.000,0;11/03/2024;NA;no
"""
SPEC = {
    "id": "ref",
    "k": 2,
    "scorecard": False,
    "outcome": {"column": "decision", "positive": "yes"},
    "attributes": {"income": "numeric", "since": "numeric", "branch": "nominal"},
}
HEADER = "ref;income;since;branch;decision\n"
KEYS = ["id", "neighbours", "radius", "positive_share", "consistency", "flagged", "unusual", "expected"]
NO_MODEL = "There is no expected figure, because this audit has no outcome model."


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reading")
    (folder / "loans.csv").write_text(STORED)
    icx_sql.audit(folder / "loans.csv", SPEC, db=folder / "audits.duckdb", header_row=3)
    content = (folder / "audits.duckdb").read_bytes()
    yield folder / "audits.duckdb"
    assert (folder / "audits.duckdb").read_bytes() == content
    assert sorted(path.name for path in folder.iterdir()) == ["audits.duckdb", "loans.csv"]


@pytest.fixture
def file(tmp_path):
    def write(text):
        (tmp_path / "new.csv").write_text(text)
        return tmp_path / "new.csv"

    return write


def test_the_audits_marks_settle_what_one_row_leaves_open(db, file):
    """Alone, 2.000 could be two and 10/02 in October. The title above the audit's header is not there."""
    rows = HEADER + "x;2.000;10/02/2024;1.0;yes\nx;9.000;11/03/2024;n/a;\n;3.000;20/02/2024;7;yes\n"
    checked = icx_sql.open_audit(db).check(file(rows))
    assert [list(row) for row in checked] == [KEYS] * 3
    assert [list(row.values()) for row in checked] == [
        ["x", ["b", "a"], 0.5, 0, 0, True, False, None],
        ["x", ["e", "d"], 1, 0.5, None, None, True, None],
        [None, ["c", "b"], 1.5, 0.5, 0.5, False, True, None],
    ]
    assert [row["reasons"] for row in checked.details[1:]] == [
        ["income 9000 is above the audit's range, so it counts as 5000."],
        ["No one in the audit had branch “7”, so it differs from everyone's."],
    ]
    assert checked.to_pandas()["radius"].tolist() == [0.5, 1, 1.5]


def test_a_column_with_two_roles_is_unusual_once(file):
    spec = {"k": 1, "outcome": {"column": "y", "positive": 1}, "scorecard": False, "within": ["job"]}
    stored = pa.table({"job": ["cook", "cook", "vet", "vet"], "pay": [1, 2, 3, 4], "y": [0, 1, 0, 1]})
    audit = icx_sql.audit(stored, spec | {"attributes": {"job": "nominal", "pay": "numeric"}})
    assert audit.check(file("job,pay\npilot,2\n")).details[0]["reasons"] == [
        "No one in the audit had job “pilot”, so it differs from everyone's.",
        "No one in the audit is near enough to compare.",
    ]


def test_labels_and_numbers_keep_the_audits_types(file):
    stored = {"code": ["1.0", "1", "x"], "pay": [19_000_000, 19_990_101, 21_000_000], "own": [True, False, True]}
    spec = {"k": 1, "outcome": {"column": "y", "positive": "yes"}, "scorecard": False}
    spec["attributes"] = {"code": "nominal", "pay": "numeric", "own": "nominal"}
    audit = icx_sql.audit(pa.table(stored | {"y": [True, False, False]}), spec)
    # These look like a whole number, a date and words.
    checked = audit.check(file("code,pay,own,y\n1.0,19990101,yes,true\n"))
    assert list(checked[0].values()) == [1, [1], pytest.approx(990_101 / 2e6), 1, 1, False, False, None]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ref;incme;branch\nx;1;1\n", r"(?s)no column 'income'.*Did you mean 'incme'.*no column 'since'"),
        ("income;since;branch;Branch \n1;31/01/2024;1;1\n", "more than one column named 'branch'"),
        (HEADER + "x;1;31/01/2024;1;no\ny;lots;31/01/2024;1;no\n", "'income' is read as .* holds 'lots'. See line 3"),
        (HEADER + "x;1;45000;1;no\n", "'since' holds numbers, but the audit's holds dates"),
        (HEADER + "x;1;soon;1;no\n", "'since' is read as .* holds 'soon'"),
    ],
)
def test_bad_rows_are_named(db, file, text, message):
    with pytest.raises(AuditError, match=message):
        icx_sql.open_audit(db).check(file(text))


def test_what_would_stop_an_audit_stops_a_check():
    spec = {"k": 1, "missing": "error", "outcome": {"column": "y", "positive": 1}, "attributes": {"x": "numeric"}}
    audit = icx_sql.audit(pa.table({"x": [1.0, 2.0], "y": [0, 1]}), spec, scorecard=False)
    with pytest.raises(AuditError, match=r"(?s)'x' holds an infinity.*id 3.*'x' is empty, first at id 2"):
        audit.check(pa.table({"x": [1.0, None, float("inf")]}))
    assert audit.check(pa.table({"x": pa.array([], pa.float64())})) == []


def test_an_outcome_that_the_audit_never_saw_is_warned_of(db, file):
    with pytest.warns(AuditWarning, match="No one in the audit had decision “pending”"):
        icx_sql.open_audit(db).check(file(HEADER + "x;1;31/01/2024;1;pending\ny;1;31/01/2024;1;NO\n"))


def test_the_command_prints_and_writes(db, file, tmp_path):
    new = file("ref;income;since;branch\n=1+1;2.000;10/02/2024;1\n")
    text = " ".join(cli("check", db, new, "-o", tmp_path / "out.csv").stdout.split())
    assert "Of the 2 most similar people in the audit, 0 had decision “yes”." in text
    assert "It does not recommend a decision: if past decisions were biased" in text
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as written:
        assert list(csv.reader(written)) == [
            [*KEYS[:-1], "unusual_because", "expected", "expected_note"],
            ["'=1+1", "b; a", "0.5", "0.0", "", "", "False", "", "", NO_MODEL],
        ]
    printed = json.loads(cli("check", db, new, "--json", "-o", tmp_path / "out.json").stdout)
    assert printed == [dict(zip(KEYS, ["=1+1", ["b", "a"], 0.5, 0, None, None, False, None], strict=True))]
    assert json.loads((tmp_path / "out.json").read_text()) == printed


def test_the_command_replaces_no_input(db, file, tmp_path):
    new, notes = file(STORED), tmp_path / "notes.txt"
    notes.write_text("mine")
    (tmp_path / "link.csv").symlink_to(db)
    for output in (db, tmp_path / "link.csv", new, db.with_name("loans.csv"), notes):
        before, result = output.read_bytes(), cli("check", db, new, "-o", output)
        assert (result.exit_code, output.read_bytes()) == (2, before)
        assert "is not replaced" in result.stderr


def test_new_rows_in_the_audits_own_file(tmp_path):
    db = tmp_path / "bank.duckdb"
    with duckdb.connect(db) as connection:
        connection.execute("CREATE TABLE old AS FROM (VALUES (-1, 0, 1), (-2, 4, 0), (-4, 10, 0)) v(id, x, y)")
        connection.execute("CREATE TABLE new AS FROM (VALUES (-2, 3), (-1, 1)) v(id, x)")
    spec = {"id": "id", "k": 1, "outcome": {"column": "y", "positive": 1}, "attributes": {"x": "numeric"}}
    audit = icx_sql.audit(db, spec, table="old", scorecard=False)
    assert [(row["id"], row["neighbours"]) for row in audit.check(db, table="new")] == [(-2, [-2]), (-1, [-1])]


def test_listed_values_are_read_as_the_audits_were(file):
    stored = "dti,job,area,y\n<20%,cook,n,1\n55,none,Exempt,3\n35,vet,,1\n999,vet,n,3\n45,cook,,4\n"
    spec = {
        "k": 1,
        "missing_values": ["Exempt"],
        "within": ["area"],
        "outcome": {"column": "y", "positive": 1, "negative": 3},
        "attributes": {"dti": {"type": "numeric", "read_as": {"<20%": 15}, "missing_values": [999]}, "job": "nominal"},
        "protected": {"job": {"missing_values": ["none"]}},
    }
    with pytest.warns(AuditWarning, match="is a protected column"):
        audit = icx_sql.audit(file(stored), spec, scorecard=False)
    checked = audit.check(file("dti,job,area,y\n<20%,vet,exempt,3\n999,vet,N,4\n45,NONE,,1\nExempt,vet,n,3\n"))
    assert [(row["neighbours"], row["radius"], row["consistency"], row["unusual"]) for row in checked] == [
        ([3], 0.5, 0, False),
        ([4], 0, None, False),
        ([2], 0.25, 0, False),
        ([4], 0, 1, False),
    ]
    with pytest.raises(AuditError, match=r"holds '>60%'\. See line 2\. Correct or empty the value\. .* reads '<20%'"):
        audit.check(file("dti,job,area\n>60%,vet,n\n"))


def test_a_cut_off_decides_a_new_outcome(file):
    spec = {"k": 1, "outcome": {"column": "score", "at_least": 600}, "attributes": {"x": "numeric"}}
    audit = icx_sql.audit(file("x,score\n0,500\n9,700\n"), spec, scorecard=False)
    assert [row["flagged"] for row in audit.check(file("x,score\n8,600\n8,599.5\n8,\n"))] == [False, True, None]
    assert "had score of 600 or more" in audit.check(file("x,z\n8,1\n")).summary()


@pytest.mark.slow
@pytest.mark.parametrize("limits", [(), ("SCANNED_ROWS", "PLAIN_PAIRS")], ids=["scan", "tree"])
@pytest.mark.filterwarnings("ignore:1 row has an amount of 0 or less")
def test_amounts(limits, monkeypatch, tiny_leaves):
    """The neighbours of x = 0 are paid 100, and 400 or 1,600, who share the second place."""
    for name in limits:
        monkeypatch.setattr(search, name, 0)
    stored = pa.table({"x": [0, 1, 1, 9], "pay": [100, 400, 1600, 50]})
    new = pa.table({"x": [0, 0, 0, 0], "pay": [500, 651, None, 0]})

    def checked(tolerance):
        outcome = {"column": "pay", "better": "higher", "tolerance": tolerance}
        spec = {"k": 2, "outcome": outcome, "attributes": {"x": "numeric"}, "scorecard": False}
        result = icx_sql.audit(stored, spec).check(new)
        assert [row["positive_share"] for row in result] == [None] * 4
        return [[row[key] for key in ("neighbours_amount", "difference", "consistency", "flagged")] for row in result]

    assert checked(100) == [[550, -50, 0.75, False], [550, 101, 0.495, True], [550, *[None] * 3], [550, -550, 0, True]]
    mean = math.sqrt(100 * 800)
    scores = [1 - math.log(pay / mean) / (2 * math.log(2)) for pay in (500, 651)]
    expected = [[mean, 500 / mean - 1, scores[0], False], [mean, 651 / mean - 1, scores[1], True]]
    assert checked("100%") == [pytest.approx(row) for row in expected + [[mean, None, None, None]] * 2]


def test_a_row_outside_the_audits_conditions_is_checked_and_marked(file):
    spec = {"k": 1, "outcome": {"column": "y", "positive": 1}, "attributes": {"x": "numeric"}}
    spec["where"] = {"purpose": [1, 31], "amount": {"below": 900}}
    stored = "purpose,amount,x,y\n1,100,0,0\n2,100,1,0\n31,800,4,1\n1,900,3,0\n"
    audit = icx_sql.audit(file(stored), spec, scorecard=False)
    checked = audit.check(file(stored))
    assert [(row["id"], row["neighbours"], row["reasons"]) for row in checked.details] == [
        (1, [1], []),
        (2, [1], ["The audit kept only rows with purpose = [1, 31], and this is not one."]),
        (3, [3], []),
        (4, [3], ["The audit kept only rows with amount = { below = 900 }, and this is not one."]),
    ]
    assert [row["unusual"] for row in audit.check(file("x,other\n1,2\n"))] == [False]
