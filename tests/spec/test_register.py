"""A mortgage register, audited as it is. The figures are those of an independent implementation."""

import re
import tomllib
from html import unescape

import duckdb
import pandas as pd
import pyarrow as pa
import pytest
from helpers import DATA, column, notices
from warehouses import load_postgres, postgres_rows

import icx_sql
from icx_sql import AuditError

CSV = DATA / "register.csv"
SPEC = tomllib.loads((DATA / "register.toml").read_text()) | {"scorecard": False}
CELLS = pd.read_csv(CSV, dtype=str, keep_default_na=False)
PURPOSE = CELLS.loan_purpose.isin(["1", "31"])
MEETS = PURPOSE & (CELLS.loan_amount.astype(int) < 900_000)
DECIDED = CELLS.action_taken.isin(["1", "2", "3"])
NEITHER = "outcome neither positive nor negative"


def changed(section, **keys):
    return SPEC | {section: SPEC[section] | keys}


def funnel(audit):
    return [(s["stage"], s["column_name"], s["removed"], s["remaining"]) for s in audit.relation("funnel").to_dicts()]


def assert_the_figures(audit):
    metrics = audit.metrics.to_dicts()[0]
    assert (metrics["individuals"], metrics["licc"]) == (389, 87)
    assert (metrics["consistency"], metrics["bcc"]) == pytest.approx((0.737789, 0.669409), abs=5e-7)
    groups = [group for group in audit.groups.to_dicts() if not group["is_intersection"]]
    races = {"White": 133, "Asian": 105, "Black": 71, "(unknown)": 80}
    assert {g["value"]: g["individuals"] for g in groups} == races | {"< 62": 271, "≥ 62": 99, "(missing)": 19}
    assert {g["value"] for g in groups if not g["known"]} == {"(unknown)", "(missing)"}
    assert {g["value"] for g in groups if g["privileged"]} == {"White", "< 62"}
    assert funnel(audit) == [
        ("source", None, 0, 900),
        ("where", "loan_purpose", 900 - PURPOSE.sum(), PURPOSE.sum()),
        ("where", "loan_amount", PURPOSE.sum() - 495, 495),
        ("excluded", "action_taken", 106, 389),
    ]
    assert column(audit.excluded, "reason") == [NEITHER] * 106


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    return tmp_path_factory.mktemp("register") / "audits.duckdb"


@pytest.fixture(scope="module")
def register(db):
    return icx_sql.audit(CSV, SPEC, db=db, scorecard=True, situation=True)


def test_the_figures(register, db):
    assert_the_figures(register)
    with duckdb.connect(db, read_only=True) as connection:
        counts = "SELECT source_rows, audited_rows, excluded_rows FROM icx_audits WHERE name = 'audit'"
        assert connection.execute(counts).fetchall() == [(900, 389, 106)]
    exempt = (CELLS.loan_to_value_ratio[MEETS] == "Exempt").sum()
    assert f"Read as missing in 'loan_to_value_ratio': 'Exempt' ({exempt})." in notices(register)


def test_exclusions_are_counted_by_group(register):
    names = {"2": "Asian", "21": "Asian", "22": "Asian", "3": "Black", "5": "White", "6": "(unknown)", "7": "(unknown)"}
    lost = (~DECIDED[MEETS]).groupby(CELLS["applicant_race-1"][MEETS].map(names)).agg(["sum", "size"])
    rows = [row for row in register.relation("exclusions").to_dicts() if row["attribute"] == "applicant_race-1"]
    assert [(r["value"], r["reason"], r["excluded"], r["rows"]) for r in rows] == [
        (name, NEITHER, excluded, size) for name, excluded, size in lost.itertuples()
    ]


def test_the_unknown_are_on_neither_side(register):
    assert set(column(register.relation("gaps"), "value")) == {"Asian", "Black", "≥ 62"}
    assert set(column(register.situation, "value")) <= {"Asian", "Black", "White", "< 62", "≥ 62"}
    pooled = next(
        r for r in register.parity.to_dicts() if (r["attribute"], r["value"]) == ("applicant_race-1", "(all)")
    )
    assert (pooled["individuals"], pooled["privileged_individuals"]) == (105 + 71, 133)


@pytest.mark.slow
def test_a_script_tests_the_conditions_when_it_runs(tmp_path):
    CELLS[:300].to_csv(tmp_path / "register.csv", index=False)
    script = icx_sql.compile_sql(tmp_path / "register.csv", SPEC | {"id": None})
    CELLS.to_csv(tmp_path / "register.csv", index=False)
    with duckdb.connect(tmp_path / "plain.duckdb") as connection:
        connection.execute(script).fetchall()
    scripted = icx_sql.open_audit(tmp_path / "plain.duckdb")
    assert_the_figures(scripted)
    assert column(scripted.scores, "id") == list(CELLS.index[MEETS & DECIDED] + 1)


@pytest.mark.filterwarnings("ignore::icx_sql.AuditWarning")
def test_postgres(postgres, register):
    postgres_rows(postgres, "CREATE SCHEMA register_live; CREATE SCHEMA register_script")
    load_postgres(postgres, "register", pa.Table.from_pandas(pd.read_csv(CSV)))
    script = icx_sql.compile_sql(CSV, SPEC, dialect="postgres", table="register", schema="register_script")
    postgres_rows(postgres, script)
    scripted = icx_sql.open_audit(postgres, schema="register_script")
    for audit in (scripted, scripted.rerun(SPEC, name="again")):
        assert_the_figures(audit)
        for relation in ("scores", "funnel", "exclusions"):
            ours, theirs = (
                [list(row.values())[:5] for row in a.relation(relation).to_dicts()] for a in (audit, register)
            )
            assert sorted(map(str, ours)) == sorted(map(str, theirs))

    as_text = CELLS.assign(
        loan_amount=CELLS.loan_amount.mask(CELLS.index < 9, "withheld"),
        loan_purpose=CELLS.loan_purpose.mask(CELLS.index == MEETS[9:].idxmax(), "３１"),
    )
    load_postgres(postgres, "register_text", pa.Table.from_pandas(as_text))
    attributes = SPEC["attributes"] | {"income": {"type": "numeric", "read_as": {"none": 0}}}
    spec = changed("where", loan_purpose=[1, 31, 99]) | {"attributes": attributes}
    said = notices(icx_sql.audit(postgres, spec, table="register_text", schema="register_live"))
    assert "[where] lists 99, which 'loan_purpose' never holds" in said
    assert f"[where] leaves out {PURPOSE[:9].sum()} rows only because 'loan_amount' could not be read" in said
    assert "[where] leaves out 1 row only because 'loan_purpose' holds values that look like" in said
    assert "read_as lists 'none', which 'income' never holds" in said
    with pytest.raises(AuditError, match=r"^\[where\] leaves no rows: loan_purpose = 8 is met by none of the 900"):
        icx_sql.audit(postgres, changed("where", loan_purpose=8), table="register", schema="register_live")


@pytest.mark.slow
def test_a_rerun_and_the_reports_recipe_agree(register):
    recipe = tomllib.loads(unescape(re.search(r"<pre[^>]*>([^<]*\[outcome\][^<]*)</pre>", register.report(0))[1]))
    quick = {"scorecard": False, "situation": False, "name": "again"}
    for again in (icx_sql.audit(CSV, recipe | quick), register.rerun(recipe | quick)):
        assert_the_figures(again)
        assert column(again.scores, "consistency") == column(register.scores, "consistency")
        assert again.individuals.to_dicts() == register.individuals.to_dicts()


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::icx_sql.AuditWarning")
def test_a_rerun_can_narrow_the_rows_and_read_them_anew(register):
    spec = changed("where", loan_purpose=1, loan_amount={"below": 500_000}, loan_type=[1, 2])
    spec |= {"id": None, "name": "narrow", "attributes": SPEC["attributes"] | {"credit_score": "numeric"}}
    narrow, direct = register.rerun(spec), icx_sql.audit(CSV, spec)
    assert narrow.scores.to_dicts() == direct.scores.to_dicts()
    assert 8888 in column(narrow.individuals, "credit_score")
    assert (funnel(narrow)[0], funnel(narrow)[-1]) == (("source", None, 0, 900), funnel(direct)[-1])
    again = narrow.rerun(spec | {"name": "narrow_again"})
    assert (again.scores.to_dicts(), funnel(again)) == (narrow.scores.to_dicts(), funnel(narrow))


@pytest.mark.parametrize(
    "spec",
    [
        SPEC | {"where": {"loan_purpose": [1, 31]}},
        changed("where", loan_purpose=[1, 2]),
        changed("where", loan_amount={"below": 900_001}),
        changed("attributes", loan_amount={"type": "numeric", "read_as": {"905000": 1}}),
    ],
)
def test_a_rerun_cannot_bring_back_rows_that_were_never_stored(register, spec):
    with pytest.raises(AuditError, match=r"left out \d+ rows, which a rerun cannot bring back.*audit the source again"):
        register.rerun(spec, name="wider")


RATIO = SPEC["attributes"]["debt_to_income_ratio"]


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        (changed("where", loan_type="FHA"), r"loan_type = \"FHA\" is met by none of the 495 that meet .*found: '1', "),
        (changed("where", loan_amount={"below": 900}), r"loan_amount = \{ below = 900 \} .*Values found: from \d+ to"),
        (changed("where", loan_porpose=1), "no column 'loan_porpose'. Did you mean 'loan_purpose'"),
        (changed("outcome", negative="denied"), "negative lists 'denied', which 'action_taken' never holds.*'3'"),
        (SPEC | {"missing_values": []}, r"holds 'Exempt'.* See line \d+\. .*missing_values.*read_as.*\[where\]"),
        (
            changed("attributes", debt_to_income_ratio=RATIO | {"read_as": {"<2O%": 15}}),
            "Values found: .*'<20%'.*Its read_as has '<2O%'",
        ),
    ],
)
def test_an_error_names_the_key_and_the_values_found(spec, message):
    with pytest.raises(AuditError, match=message):
        icx_sql.audit(CSV, spec)


def test_a_listed_value_that_never_occurs_is_a_warning_where_others_do():
    spec = changed("protected", **{"applicant_race-1": {"groups": {"Asian": [2, 27]}, "unknown": [6, "refused"]}})
    spec["where"] = {"loan_purpose": [1, 310]}
    spec["outcome"] = SPEC["outcome"] | {"negative": [3, 77]}
    spec["attributes"] = {"debt_to_income_ratio": RATIO | {"read_as": RATIO["read_as"] | {">90%": 95}}}
    said = " ".join(text for severity, text in icx_sql.rehearse(CSV, spec).notices if severity == "warning")
    for key, value, name in (
        ("[where]", "310", "loan_purpose"),
        ("negative", "77", "action_taken"),
        ("groups", "27", "applicant_race-1"),
        ("unknown", "'refused'", "applicant_race-1"),
        ("read_as", "'>90%'", "debt_to_income_ratio"),
    ):
        assert f"{key} lists {value}, which '{name}' never holds. Values found: '" in said
