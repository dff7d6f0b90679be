"""A percentage tolerance, on amounts of which some are 0 or less."""

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import column, notices
from warehouses import load_postgres

import icx_sql
from datasette_icx_sql.pages.history import Point, change

pytestmark = pytest.mark.filterwarnings("ignore::icx_sql.AuditWarning")
OUTCOME = {"column": "bonus", "better": "higher", "tolerance": "10%"}
SPEC = {"id": "id", "outcome": OUTCOME, "attributes": {"x": "numeric"}, "protected": {"sex": {"privileged": ["m"]}}}
GAPS = ("raw_gap", "gap", "gap_low", "gap_high", "standard_error")


def staff(women=(0, 200), men=(190, 210)):
    """Each of these four amounts occurs ten times at each value of x."""
    ids = np.arange(200)
    bonus = np.resize([*women, *men], 200).astype(float)
    return pa.table({"id": ids, "x": ids // 40, "sex": np.resize(["f", "f", "m", "m"], 200), "bonus": bonus})


def gap_of(table, **spec):
    (row,) = icx_sql.audit(table, SPEC | spec).gaps.to_dicts()
    return row


def test_those_with_nothing_count_in_a_share_of_the_reference_mean():
    result = icx_sql.audit(staff(), SPEC)
    (row,) = result.gaps.to_dicts()
    assert (row["individuals"], row["verdict"]) == (100, "worse")
    figures = [row[key] for key in ("own_mean", "reference_mean", "raw_gap", "gap", "shortfall")]
    assert figures == pytest.approx([100, 200, -0.5, -0.5, 100 * 100], rel=0.01)
    matches = result.matches.to_dicts()
    mean = np.average([m["difference"] for m in matches], weights=[m["weight"] for m in matches])
    assert row["gap"] == pytest.approx(mean / row["reference_mean"])
    assert "the tolerance is 15, which is 10% of the mean absolute amount" in notices(result)
    assert "the raw gap is -50.0% (a mean of 100 against 200)" in " ".join(result.summary(details=True).split())
    assert "geometric" not in result.summary(details=True) + result.report()


@pytest.mark.parametrize(
    ("women", "men", "tolerance", "base"),
    [
        pytest.param((0, 200), (190, 210), "1%", 200, marks=pytest.mark.slow),
        pytest.param((-250, -350), (-190, -210), "40%", 200, marks=pytest.mark.slow),
        # With a reference mean of 0, the mean absolute amount is (100 + 300 + 10 + 10) / 4.
        ((-100, -300), (-10, 10), "40%", 105),
    ],
)
def test_every_figure_is_the_one_in_units_over_one_base_whatever_the_percentage(women, men, tolerance, base):
    in_units, row = (gap_of(staff(women, men), outcome=OUTCOME | {"tolerance": t}) for t in (7, tolerance))
    assert [row[key] for key in GAPS] == pytest.approx([in_units[key] / base for key in GAPS])
    assert (row["verdict"], row["shortfall"]) == ("worse", pytest.approx(in_units["shortfall"]))


def test_flags_and_differences_are_in_units():
    # The mean absolute amount is 100, so the tolerance is 50.
    table = pa.table({"id": [1, 2, 3, 4], "x": [1, 1, 2, 2], "bonus": [-20, 20, 150, 210]})
    result = icx_sql.audit(table, SPEC | {"k": 1, "protected": {}, "outcome": OUTCOME | {"tolerance": "50%"}})
    assert column(result.scores, "difference") == pytest.approx([-40, 40, -60, 60])
    assert column(result.scores, "consistency") == pytest.approx([0.6, 0.6, 0.4, 0.4])
    assert "Their bonus is 60 lower than that of their nearest" in result.report()
    (new,) = result.check(pa.table({"x": [2], "bonus": [0]})).details
    assert (new["difference"], new["flagged"]) == (pytest.approx(-180), True)


def test_amounts_that_are_all_zero_have_no_gap():
    row = gap_of(staff((0, 0), (0, 0)))
    assert (row["gap"], row["verdict"]) == (0, "inconclusive")


@pytest.mark.slow
def test_only_audited_rows_decide_and_a_rerun_decides_afresh(tmp_path):
    table = staff().append_column("paid", pa.array(np.resize([None, 1, 1, 1], 200), pa.int64()))
    first = icx_sql.audit(table, SPEC, db=tmp_path / "a.duckdb", name="everyone")
    assert not icx_sql.open_audit(tmp_path / "a.duckdb").spec.outcome.in_logarithms
    assert icx_sql.load_spec(first.spec).outcome == icx_sql.Outcome(**OUTCOME)
    paid = first.spec.to_dict() | {"attributes": {"x": "numeric", "paid": "numeric"}, "missing": "drop"}
    second = first.rerun(paid, name="paid")
    assert column(second.gaps, "reference_mean") == pytest.approx([(190 * 210) ** 0.5])
    (moved,) = first.compare("paid")["gaps"]
    assert moved["change"] is None
    assert "measured differently" in moved["sentence"]
    points = [Point(a.name, a.name, ["m"], a.gaps.to_dicts()[0], False, a is second) for a in (first, second)]
    assert "cannot be compared" in change(points, first.spec.outcome)[0]


def test_a_check_warns_of_an_amount_that_has_no_logarithm():
    result = icx_sql.audit(staff(women=(100, 200)), SPEC, scorecard=False)
    with pytest.warns(icx_sql.AuditWarning, match="1 row has an amount of 0 or less in 'bonus', and so no score"):
        checked = result.check(pa.table({"x": [1, 1], "bonus": [0, 50]}))
    assert [row["consistency"] for row in checked.details] == [None, 0]


@pytest.mark.slow
def test_a_script_for_logarithms_stops_at_a_zero_until_it_is_compiled_again(tmp_path):
    source = tmp_path / "staff.parquet"
    pq.write_table(staff(women=(100, 200)), source)
    script = icx_sql.compile_sql(source, SPEC)
    pq.write_table(staff(), source)
    with pytest.raises(duckdb.Error, match=r"50 rows have an amount of 0 or less.*Compile it again"):
        duckdb.connect().execute(script)
    script = icx_sql.compile_sql(source, SPEC)
    assert duckdb.connect().execute(script).execute("SELECT raw_gap FROM audit_gaps").fetchone() == pytest.approx(
        [-0.5]
    )
    assert '"mean_size": 150.0' in icx_sql.compile_sql(source, SPEC, dialect="postgres", table="staff")


def test_postgres_gives_the_same_shares(postgres):
    load_postgres(postgres, "bonuses", staff())
    result = icx_sql.audit(postgres, SPEC | {"scorecard": True}, table="bonuses", name="bonuses_audit")
    (row,), local = result.gaps.to_dicts(), gap_of(staff())
    assert [row[key] for key in GAPS] == pytest.approx([local[key] for key in GAPS])
