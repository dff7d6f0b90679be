"""A derived column behaves as if the source held its values, and a bad formula says what is wrong."""

import datetime as dt
import random
import warnings

import duckdb
import pyarrow as pa
import pyarrow.csv
import pytest
from derived_loans import DERIVED, ODD, SPEC, essentials, loans, table
from helpers import audit_columns, column, notices
from hypothesis import given, settings
from hypothesis import strategies as st

import icx_sql
from icx_sql import AuditError, SpecError
from icx_sql.spec import column_in_formula
from icx_sql.spec.formulas import parse

pytestmark = pytest.mark.filterwarnings("ignore::icx_sql.AuditWarning")
WITH_FORMULAS = SPEC | {"derived": DERIVED}
SMALL = {"k": 1, "scorecard": False, "outcome": {"column": "y", "positive": 1}}


@pytest.fixture(scope="module")
def by_hand():
    return icx_sql.audit(table(loans(), by_hand=True), SPEC)


@pytest.fixture(scope="module")
def from_file(tmp_path_factory):
    folder = tmp_path_factory.mktemp("derived")
    pyarrow.csv.write_csv(table(loans()), folder / "loans.csv")
    return icx_sql.audit(folder / "loans.csv", WITH_FORMULAS, db=folder / "db.duckdb")


def audit_text(tmp_path, text, **spec):
    (tmp_path / "rows.csv").write_text(text, encoding="utf-8")
    return icx_sql.audit(tmp_path / "rows.csv", SMALL | spec)


def test_a_file_gives_the_audit_of_the_values_worked_out_by_hand(by_hand, from_file):
    assert essentials(from_file) == essentials(by_hand)


@pytest.mark.slow
def test_so_do_a_frame_its_rerun_and_a_script_on_other_rows(by_hand, tmp_path):
    first = icx_sql.audit(table(loans()), WITH_FORMULAS)
    assert essentials(first) == essentials(first.rerun(first.spec, name="same")) == essentials(by_hand)
    pyarrow.csv.write_csv(table(loans(seed=2)), csv := tmp_path / "loans.csv")
    script = icx_sql.compile_sql(csv, WITH_FORMULAS)
    pyarrow.csv.write_csv(table(loans()), csv)
    with duckdb.connect(tmp_path / "script.duckdb") as connection:
        connection.execute(script)
    assert essentials(icx_sql.open_audit(tmp_path / "script.duckdb")) == essentials(by_hand)


@pytest.mark.slow
def test_random_formulas_agree_with_python():
    chance = random.Random(5)

    def formula(depth):
        if depth == 0:
            return chance.choice(["a", "b", "c", "a", "2", "0.5", "1e1"])
        inner = f"{formula(depth - 1)} {chance.choice('+-*/')} {formula(chance.randrange(depth))}"
        return chance.choice(["{}", "{}", "({})", "-({})", "--{}"]).format(inner)

    def value(text, row):
        try:
            return eval(text, {name: float(cell) for name, cell in row.items()})
        except ZeroDivisionError:
            return None

    derived = {f"f{number}": f"{formula(3)} + a" for number in range(30)}
    rows = [{name: chance.randrange(-3, 4) for name in "abc"} for _ in range(20)]
    cells = pa.Table.from_pylist(rows).to_pydict()
    found = audit_columns(
        {"a": "numeric"}, spec={"derived": derived, "scorecard": False}, **cells
    ).individuals.to_dicts()
    assert [[row[name] for name in derived] for row in found] == [[value(f, r) for f in derived.values()] for r in rows]


@settings(max_examples=200)
@given(st.text(min_size=1, max_size=30))
def test_any_name_can_be_written_in_a_formula(name):
    assert parse(column_in_formula(name)) == name


def test_operands_are_read_as_the_audit_reads_numbers(tmp_path):
    text = (
        "Loan;value;from;to;y\n1.500,50 €;2;20240228;01/03/2024;1\n3,00 €;lots;20240101;31/01/2024;0\n"
        "NA;4;20240101;;1\n8,00 €;99;20240102;01/01/2024;0\n5,00 €;0;20230101;01/01/2024;0\n"
    )
    value = {"type": "numeric", "read_as": {"lots": 1.5}, "missing_values": [99]}
    derived = {"ratio": "loan / VALUE", "days": "to - from"}
    audit = audit_text(
        tmp_path, text, derived=derived, attributes={"value": value, "ratio": "numeric"}, missing_values=[-1]
    )
    assert column(audit.individuals, "ratio") == [750.25, 2, None, None, None]
    assert column(audit.individuals, "days") == [2, 30, None, -1, 365]
    assert audit.spec.derived["ratio"] == "Loan / value"
    assert "The formula of 'ratio' divides by zero in 1 row, so" in notices(audit)
    assert "ratio" in audit.show(1)


def test_the_sources_codes_for_missing_are_not_a_formulas_but_its_own_are():
    spec = {"scorecard": False, "missing_values": [-1], "derived": {"gap": "a - b", "twice": "2 * gap"}}
    audit = audit_columns({"gap": {"type": "numeric", "missing_values": [5]}}, spec=spec, a=[1, -1, 7], b=[2, 2, 2])
    assert column(audit.individuals, "gap") == [-1, None, None]
    assert column(audit.individuals, "twice") == [-2, None, None]
    assert "divides" not in notices(audit)


def test_a_stray_or_an_infinity_in_an_operand_stops_the_audit(tmp_path):
    spec = {"derived": {"r": "1 / a"}, "attributes": {"r": "numeric"}}
    with pytest.raises(AuditError, match=r"Column 'a' is read as numbers, but holds 'many'.*line 3"):
        audit_text(tmp_path, "a,y\n1,1\nmany,0\n3,1\n", **spec)
    with pytest.raises(AuditError, match=r"The formula of 'r' meets an infinity.* first at id 2"):
        icx_sql.audit(pa.table({"a": [1, float("inf")], "y": [0, 1]}), SMALL | spec)
    (tmp_path / "rows.csv").write_text("a,y\n1,1\nmany,0\n3,1\n,0\n")
    filtered = icx_sql.rehearse(tmp_path / "rows.csv", SMALL | spec | {"where": {"r": {"at_least": 0}}})
    assert (
        "1 row only because a column in the formula of 'r' could not be read. Values found: 'many'"
        in dict(filtered.notices)["warning"]
    )


@pytest.mark.slow
def test_a_derived_column_can_be_the_id_the_truth_a_breakdown_and_a_listed_condition():
    spec = {"derived": {"key": "10 * a + b", "total": "a + b", "half": "b / 2"}, "id": "key", "by": ["half"]}
    spec |= {"where": {"total": [3, 4]}, "truth": {"column": "half", "at_least": 1}}
    audit = audit_columns({"a": "numeric"}, spec=spec, a=[1, 2, 3, 4], b=[2, 1, 1, 1])
    assert [(row["id"], row["truth"]) for row in audit.codes.to_dicts()] == [(12, 1), (21, 0), (31, 0)]
    checked = audit.check(pa.table({"a": [1, 9], "b": [3, 0]}))
    assert (checked[0]["id"], checked[0]["unusual"]) == (13, False)
    assert any("total" in reason for reason in checked.details[1]["reasons"])


MISTAKES = [
    ({"r": "a +"}, "ends where it needs a column or a number"),
    ({"r": "(a + b"}, "needs a closing bracket"),
    ({"r": "a b"}, "has 'b' at character 3"),
    ({"r": "a; DROP TABLE x"}, "has ';' at character 2"),
    ({"r": "sqrt(a)"}, "has '(' at character 5"),
    ({"r": "a /* x */"}, "has '*' at character 4"),
    ({"r": "{{ a }}"}, "has '{' at character 1"),
    ({"r": "`a"}, "has '`' at character 1"),
    ({"r": '`a" FROM x --`'}, "has no column 'a\" FROM x --'"),
    ({"r": ""}, "is empty"),
    ({"r": 3}, "text in quotes"),
    ({"r": "1 / 2"}, "uses no column"),
    ({"r": "a * 1e999"}, "beyond 1e300"),
    ({"r": "wordz / a"}, "no column 'wordz'. Did you mean 'words'?"),
    ({"r": "words / a"}, "uses 'words', which holds text, such as 'no'"),
    ({"r": "r + 1"}, "circular: 'r' needs 'r'"),
    ({"r": "s + 1", "s": "R * 2"}, "circular: 'r' needs 's' needs 'r'"),
    ({"r": "a", "B": "a * 2"}, "already has a column 'b'"),
    ({"r": "a", "R": "b"}, "'r' is derived already"),
    ({"r": "a", "icx_row": "b"}, "start with icx_"),
    ({"r": "a", "x\ny": "b"}, "on one line"),
    ({"r": "day + day"}, "dates in 'day' as a number"),
    ({"r": "day - 1"}, "dates in 'day' as a number"),
    ({"r": "day"}, "dates in 'day' as a number"),
    ({"r": "(" * 500 + "a" + ")" * 500}, "more than 20 deep"),
    ({"r": "-" * 500 + "a"}, "more than 20 deep"),
    ({"r": "+".join("a" * 65)}, "65 columns and numbers"),
    ({"r": "a" * 9999}, "9,999 characters"),
    ({"r": "+".join("s" * 9), "s": "+".join("a" * 9)}, "at most 64 columns"),
]


@pytest.mark.parametrize(("derived", "cause"), MISTAKES, ids=[cause for _, cause in MISTAKES])
def test_a_bad_formula_is_named_with_its_cause(derived, cause, tmp_path):
    spec = SMALL | {"derived": derived, "attributes": {"r": "numeric"}}
    (tmp_path / "rows.csv").write_text("a,b,words,day,y\n1,2,no,2024-01-01,1\n3,4,yes,2024-02-01,0\n")
    # A condition on a formula works it out earlier, as the file is read.
    needs_rows = any(words in cause for words in ("no column '", "has a column", "which holds", "dates in"))
    for where in ({}, {"r": {"at_least": 0}}) if needs_rows else (None,):
        with pytest.raises(SpecError) as caught:
            icx_sql.audit(tmp_path / "rows.csv", spec | {"where": where}) if needs_rows else icx_sql.load_spec(spec)
        ((path, reasons),) = caught.value.by_key.items()
        assert path[0] == "derived" and path[1] in derived
        assert cause in reasons[0]
        assert f"derived.{path[1]}: " in str(caught.value)


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ({"attributes": {"twice": "numeric"}}, "'twice' is derived from the outcome, 'pay', and would hide every gap"),
        ({"within": ["hourly"]}, "'hourly' is derived from the outcome"),
        (
            {"outcome": {"column": "hourly", "below": 2}, "attributes": {"pay": "numeric", "hours": "numeric"}},
            "the outcome, 'hourly', can be worked out from 'pay' and 'hours'",
        ),
    ],
)
def test_what_gives_the_outcome_away_cannot_say_who_is_similar(spec, cause):
    base = {"derived": {"hourly": "pay / hours", "twice": "hourly * 2"}, "outcome": {"column": "pay", "below": 2}}
    with pytest.raises(SpecError, match=cause):
        audit_columns({"hours": "numeric"}, spec=base | spec, pay=[1, 2, 3], hours=[1, 1, 2])


def test_inference_takes_formulas_but_not_those_tied_to_the_outcome_or_a_group():
    derived = {"hourly": "pay / hours", "ratio": "a / b", "per_year": "a / age"}
    spec = {"derived": derived, "outcome": {"column": "hourly", "below": 2}, "protected": {"age": {"edges": [30]}}}
    cells = {"pay": [1, 2, 9], "hours": [1, 1, 2], "a": [1, 5, 5], "b": [2, 2, 3], "age": [20, 40, 50]}
    counts = icx_sql.rehearse(pa.table(cells), SMALL | spec)
    assert set(counts.attributes) == {"a", "b", "ratio"}
    assert "'per_year' stands in for the protected column 'age'" in " ".join(message for _, message in counts.notices)


@pytest.mark.slow
def test_a_formula_of_a_protected_column_cannot_explain_its_gap():
    """`coded` says who is a woman. As an ordinary attribute it would leave no one to compare them with."""
    chance = random.Random(1)
    sex = [row % 2 for row in range(400)]
    y = [int(chance.random() < (0.4 if woman else 0.9)) for woman in sex]
    cells = {"sex": sex, "x": [chance.random() for _ in sex]}
    spec = {"k": 5, "derived": {"coded": "10 * sex"}, "protected": {"sex": {"privileged": [0]}}}
    audit = audit_columns({"x": "numeric", "coded": "numeric"}, y, spec, **cells)
    without = audit_columns({"x": "numeric"}, y, spec, **cells)
    assert column(audit.gaps, "verdict") == ["worse"]
    assert column(audit.gaps, "gap") == pytest.approx(column(without.gaps, "gap"))
    assert "'coded' is tied by a formula to the protected column 'sex'" in notices(audit)


@pytest.mark.slow
def test_a_rerun_can_keep_change_or_remove_a_formula(from_file):
    first = from_file
    changed = first.rerun(SPEC | {"derived": DERIVED | {ODD: "debt * 2"}}, name="changed")
    assert column(changed.individuals, ODD) == [2 * debt for debt in column(first.individuals, "debt")]
    compared = first.compare("changed")
    assert compared["ids_with_other_values"] == 0
    assert f"derived.{ODD}" in [row["setting"] for row in compared["spec_differences"]]

    fewer = {name: formula for name, formula in DERIVED.items() if name != ODD}
    removed = first.rerun(SPEC | {"derived": fewer, "attributes": {"debt": "numeric"}}, name="removed")
    assert ODD not in removed.individuals.to_dicts()[0]
    with duckdb.connect(first._store.path, read_only=True) as connection:
        prints = "SELECT count(DISTINCT fingerprint) FROM icx_audits WHERE name <> 'removed'"
        assert connection.execute(prints).fetchall() == [(1,)]
    with pytest.raises(SpecError, match=r"cannot bring back.*with its formula"):
        first.rerun(SPEC | {"derived": DERIVED | {"to_value": "loan / 1000"}}, name="wider")


@pytest.mark.slow
def test_new_rows_need_only_the_operands(by_hand, from_file, tmp_path):
    audit, new = from_file, loans(25, seed=3)
    expected = by_hand.check(table(new, by_hand=True)).details
    pyarrow.csv.write_csv(table(new).drop_columns(["born", "applied"]), tmp_path / "new.csv")
    # The values that were read differ: these rows have the operands too.
    found = audit.check(tmp_path / "new.csv").details
    assert [row | {"values": None} for row in found] == [row | {"values": None} for row in expected]
    undecided = audit.check(table(new).drop_columns("rate"))
    assert [(row["neighbours"], row["flagged"]) for row in undecided] == [(r["neighbours"], None) for r in expected]
    with pytest.raises(AuditError, match="no column 'loan', which the formula of 'to_value' needs"):
        audit.check(table(new).drop_columns("loan"))


@pytest.mark.slow
def test_a_single_new_row_takes_its_operands_kinds_from_the_audit():
    days = [dt.date(2024, 1, day) for day in (1, 11, 21)]
    spec = {"scorecard": False, "derived": {"wait": "(b - a) * joint"}, "where": {"wait": {"at_least": 0}}}
    audit = audit_columns({"wait": "numeric"}, spec=spec, a=days[:1] * 3, b=days, joint=[True] * 3)

    def nearest(**cells):
        row = audit.check(pa.table({name: [cell] for name, cell in cells.items()}))[0]
        return row["neighbours"], row["radius"]

    assert nearest(a="2024-03-01", b="2024-03-19", joint="Yes") == ([3], pytest.approx(0.1))
    assert nearest(a="2024-03-01", b="2024-03-19", joint="false") == ([1], 0)
    assert nearest(a="2024-03-01", b="", joint="1")[1] == 1
    with pytest.raises(AuditError, match=r"^Column 'b' .* holds 'soon'"):
        nearest(a="2024-03-01", b="soon", joint="1")


@pytest.mark.slow
def test_fixout_learns_from_formulas_and_counts_a_stand_in_as_sensitive():
    attributes = {"to_value": "numeric", "older": "numeric"}
    spec = WITH_FORMULAS | {"derived": DERIVED | {"older": "years + 1"}, "attributes": attributes}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        result = icx_sql.run_fixout(table(loans(200)), spec, "lr", explained_rows=10)
    rows = result.audits["original"].individuals.to_dicts()
    assert [row["to_value"] for row in rows] == [row["loan"] / row["House Value"] for row in rows]
    assert result.classifier.sensitive == ["years", "older"]
