"""Conditions, cut-offs, amounts and listed values on small tables, with answers worked out by hand."""

import datetime as dt
from decimal import Decimal

import duckdb
import pyarrow as pa
import pytest
from helpers import column, notices

import icx_sql
from icx_sql import AuditError
from icx_sql.columns import Column
from icx_sql.compiler.listed import keys_of
from icx_sql.compiler.templates import render
from icx_sql.dialects import DuckDBDialect

pytestmark = pytest.mark.filterwarnings("ignore::icx_sql.AuditWarning")
PLAIN = {"k": 1, "scorecard": False, "outcome": {"column": "y", "positive": 1}, "attributes": {"x": "numeric"}}


def audit(source, **keys):
    return icx_sql.audit(pa.table(source) if isinstance(source, dict) else source, PLAIN | keys)


def rehearsed(source, **keys):
    """For what needs no search: the counts, and all the notices as one text."""
    counts = icx_sql.rehearse(pa.table(source) if isinstance(source, dict) else source, PLAIN | keys)
    return counts, "\n".join(message for _, message in counts.notices)


def written(folder, text):
    (folder / "rows.csv").write_text(text, encoding="utf-8")
    return folder / "rows.csv"


def test_python_and_sql_agree_on_what_matches():
    texts = [
        "Größe",
        "GRÖSSE\u00a0",
        "ΟΔΟΣ",
        "İz",
        "e\u0301",
        "1.00",
        "1,0",
        "1.000",
        "-0.50",
        "TRUE",
        "a.0",
        "",
        "it's",
    ]
    dialect = DuckDBDialect()
    relation = f"(VALUES {', '.join(f'({dialect.string(text)})' for text in texts)}) AS cells (x)"
    for text in texts:
        columns = [Column("x", "text")]
        query = render("sources/unlisted", dialect, relation=relation, columns=columns, keys={"x": keys_of([text])})
        emptied = {text for text, (cell,) in zip(texts, duckdb.sql(query).fetchall(), strict=True) if cell is None}
        alike = [{"Größe", "GRÖSSE\u00a0"}, {"1.00", "1,0", "TRUE"}, {text}]
        assert emptied == next(group for group in alike if text in group)


def test_rows_that_fail_a_condition_cannot_stop_the_run(tmp_path):
    rows = [
        "id;lender;amount;day;x;y",
        "1;A;1.200,50 €;31.01.2024;1;1",
        "1;B;$7;soon;n.a.;1",
        "2;a ;999,99 €;01.02.2024;2;0",
        "3;A;2.000,00 €;02.02.2024;45%;0",
        "4;A;1.000,00 €;29.02.2024;4;0",
        "5;A;pending;03.02.2024;5;1",
        "6;A;1.500,00 €;01.03.2024;inf;1",
        "Sum;A;;;all;",
    ]
    where = {"lender": "A", "amount": {"at_least": 1000, "below": 2000}, "day": {"below": dt.date(2024, 3, 1)}}
    result = audit(written(tmp_path, "\n".join(rows)), id="id", where=where)
    assert column(result.scores, "id") == [1, 4]
    assert [(s["description"], s["removed"], s["remaining"]) for s in result.relation("funnel").to_dicts()] == [
        ("rows in the source", 0, 8),
        ('lender = "A"', 1, 7),
        ("amount = { at_least = 1000, below = 2000 }", 4, 3),
        ('day = { below = "2024-03-01" }', 1, 2),
    ]
    assert "leaves out 1 row only because 'amount' could not be read as numbers such as 1.234,5" in notices(result)
    assert "Values found: 'pending'." in notices(result)


AGE = {"edges": [62], "missing_values": [8888, 999.9], "unknown": ["9999"], "groups": {"Firms": [7777]}}
SIZES = {"< 62": 2, "≥ 62": 1, "(missing)": 2, "(unknown)": 1, "Firms": 1}


def test_a_listed_number_stays_out_of_the_bands_however_it_is_written():
    spellings = {
        "commas": ["30", "40", "70", "8,888", "9,999", "7,777", "999.9"],
        "spaces": ["30", "40", "70", "8 888", "9 999", "7 777", "999.9"],
        "zeros": ["30", "40", "70", "8888.000", "9999.000", "7777.000", "999.900"],
    }
    spellings["decimals"] = [Decimal(text).quantize(Decimal("0.001")) for text in spellings["zeros"]]
    table = spellings | {"x": list(range(7)), "y": [0, 1] * 3 + [0]}
    counts, said = rehearsed(table, protected=dict.fromkeys(spellings, AGE), reading={"decimal": "."})
    for name in spellings:
        assert {group["value"]: group["people"] for group in counts.groups[name]} == SIZES, name
    assert "never holds" not in said


@pytest.mark.slow
def test_so_it_does_with_a_decimal_comma_and_in_a_rerun(tmp_path):
    rows = [f"{x};{age};{x % 2}" for x, age in enumerate(["30", "40", "70", "8.888", "9.999", "7.777", "999,9"])]
    keys = {"protected": {"age": AGE}, "reading": {"decimal": ","}}
    first = audit(written(tmp_path, "\n".join(["x;age;y", *rows])), **keys)
    for result in (first, first.rerun(PLAIN | keys, name="again")):
        assert {group["value"]: group["individuals"] for group in result.groups.to_dicts()} == SIZES
        assert "never holds" not in notices(result)


def test_rows_lost_to_a_value_that_looks_like_a_listed_one_are_counted(tmp_path):
    people = ["active,A", "Active,A", "active.,A", "active.,A", "ａｃｔｉｖｅ,A", "active.,B", "left,A", "inactive,A"]
    rows = [f"{person},{x},{x % 2}" for x, person in enumerate(people)]
    source = written(tmp_path, "\n".join(["status,firm,x,y", *rows]))
    counts, said = rehearsed(source, where={"status": "active", "firm": "A"})
    assert counts.audited == 2
    assert "leaves out 3 rows only because 'status' holds values that look like" in said
    assert "'active.', 'ａｃｔｉｖｅ'. " in said
    counts, said = rehearsed(source, where={"status": ["active", "active.", "ａｃｔｉｖｅ"], "firm": "A"})
    assert (counts.audited, "look like" in said) == (5, False)


@pytest.mark.slow
def test_listed_values_in_typed_columns_come_back_in_a_rerun(tmp_path):
    never = dt.date(9999, 12, 31)
    table = {
        "x": [1.5, float("inf"), 3.0, 4.0, 5.0],
        "band": [1, 2, 2, 9, 1],
        "price": [Decimal("0.10"), Decimal("-1.00"), Decimal("0.30"), Decimal("0.40"), Decimal("0.50")],
        "left": [dt.date(2024, 1, 1), never, dt.date(2024, 1, 3), never, never],
        "open": [True, True, True, True, False],
        "y": [0, 1, 1, 0, 1],
    }
    attributes = {
        "x": {"type": "numeric", "missing_values": [float("inf")]},
        "band": {"type": "numeric", "read_as": {"1": 2, "2": 7.5}, "missing_values": [9]},
        "price": {"type": "numeric", "missing_values": [-1]},
        "left": {"type": "numeric", "missing_values": [never]},
    }
    first = audit(table, attributes=attributes, where={"open": "yes"}, protected={"band": {"unknown": [9]}})
    assert column(first.individuals, "band") == [2, 7.5, 7.5, None]
    assert column(first.attributes, "missing") == [1, 1, 1, 2]
    assert {g["value"]: g["individuals"] for g in first.groups.to_dicts()} == {"1": 1, "2": 2, "(unknown)": 1}

    again = first.rerun(PLAIN | {"attributes": {"band": "numeric"}, "where": {"open": "yes"}, "name": "again"})
    for name in ("x", "band", "left"):
        assert column(again.individuals, name) == table[name][:4]
    assert column(again.individuals, "price") == [0.1, -1, 0.3, 0.4]
    assert again._record.facts["fingerprint"] == first._record.facts["fingerprint"]


@pytest.mark.slow
def test_inferred_attributes_mind_missing_values(tmp_path):
    text = "x,word,y\n1,a,0\nExempt,Exempt,1\nExempt,1.5,1\n4,b,0\n"
    result = audit(written(tmp_path, text), attributes=None, missing_values=["exempt", 1.5])
    assert [(a["type"], a["missing"]) for a in result.attributes.to_dicts()] == [("numeric", 2), ("nominal", 2)]
    assert column(result.individuals, "word") == ["a", "Exempt", "1.5", "b"]


def test_amounts_that_are_odd_are_counted():
    pay = ["$1,000", "$1,200.50", "$0", "-$5", "", "n.a.", "$5,000,000", "$900", "$1,100", "$9"]
    outcome = {"column": "pay", "better": "higher", "tolerance": "10%"}
    result = audit({"x": list(range(10)), "pay": pay}, outcome=outcome, missing_values=["n.a."])
    assert column(result.scores, "own_amount") == pytest.approx([1000, 1200.5, 0, -5, 5e6, 900, 1100, 9])
    assert column(result.excluded, "reason") == ["no outcome"] * 2
    said = notices(result)
    for count in (
        "2 rows have no amount",
        "1 row has an amount of 0",
        "1 row has a negative",
        "up to 5000000",
    ):
        assert count in said
    assert "Every outcome" not in said
    assert "to 9." in rehearsed({"x": list(range(4)), "pay": pay[-4:]}, outcome=outcome)[1]


def test_a_group_that_loses_every_row_is_still_counted():
    table = {"x": [1, 2, 3, 4, None], "y": [1, 0, 7, 1, 0], "age": ["30", "$70", ">74", "young", None]}
    groups = {"Old": [">74"], "<62": ["young"]}
    result = audit(
        table,
        outcome={"column": "y", "positive": 1, "negative": 0},
        protected={"age": {"edges": [62], "groups": groups}},
        missing="drop",
    )
    lost = {(r["value"], r["reason"][:7]): (r["excluded"], r["rows"]) for r in result.relation("exclusions").to_dicts()}
    assert {key: counts for key, counts in lost.items() if counts[0]} == {
        ("Old", "outcome"): (1, 1),
        ("(missing)", "missing"): (1, 1),
    }
    assert (lost["< 62", "outcome"], lost["≥ 62", "missing"]) == ((0, 2), (0, 1))


DAYS = [dt.date(2024, 1, day) for day in (1, 2, 3)]


@pytest.mark.parametrize(
    ("values", "keys", "message"),
    [
        (["30", "old", "NA"], {"protected": {"z": {"edges": [62]}}}, r"not numbers: 'old' \(1\)\. List them"),
        (["1", "high", "2"], {"outcome": {"column": "z", "at_least": 2}}, "holds 'high'. List what means missing"),
        (DAYS, {"outcome": {"column": "z", "below": 2}}, "does not hold numbers"),
        (DAYS, {"where": {"z": {"below": 2024}}}, "must be dates"),
        (DAYS, {"where": {"z": {"below": DAYS[0]}}}, "Values found: from 2024-01-01 to 2024-01-03"),
        ([1, 2, 3], {"where": {"z": {"below": DAYS[0]}}}, "must be numbers"),
        ([1, 2, 3], {"where": {"z": 1}}, r"1 of 1 rows that meet \[where\]"),
        (["a", "b", "c"], {"where": {"z": {"below": 1}}}, "leaves no rows.*Values found: 'a', 'b', 'c'"),
        (DAYS, {"attributes": {"z": {"type": "numeric", "tolerance": "5%"}}}, "a date has no percentage"),
    ],
)
def test_a_key_that_does_not_suit_its_column(values, keys, message):
    with pytest.raises(AuditError, match=message):
        audit({"x": [1, 2, 3], "y": [0, 1, 1], "z": values}, **keys)


@pytest.mark.slow
def test_a_script_filters_a_table_of_its_own_database(tmp_path):
    path = tmp_path / "data.duckdb"
    with duckdb.connect(path) as connection:
        connection.execute("CREATE TABLE t AS SELECT n AS x, n % 2 AS y, n % 3 AS icx_row FROM range(9) AS r (n)")
    script = icx_sql.compile_sql(path, PLAIN | {"where": {"icx_row": [0, 1], "x": {"at_least": 3}}}, table="t")
    with duckdb.connect(path) as connection:
        connection.execute(script).fetchall()
        assert connection.execute("SELECT id, x FROM audit_individuals").fetchall() == [(4, 3), (5, 4), (7, 6), (8, 7)]
        assert connection.execute("SELECT remaining FROM audit_funnel").fetchall() == [(9,), (6,), (4,)]
