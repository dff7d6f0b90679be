"""A rerun keeps the rows that its own spec would keep. A check says what it lacks, and keeps to a budget."""

import pandas as pd
import pytest
from helpers import cli, column, shared_audit
from tables_as_files import LOANS, SPEC, written

import icx_sql
from icx_sql import AuditError
from icx_sql.engines import DuckDBEngine
from icx_sql.engines import duckdb as engine_module
from icx_sql.runs import run as runner

pytestmark = pytest.mark.filterwarnings("ignore::icx_sql.AuditWarning")
X = {"k": 1, "scorecard": False, "outcome": {"column": "y", "positive": 1}, "attributes": {"x": "numeric"}}
SINCE_JUNE = {"where": {"w": {"at_least": "2024-06-01"}}}
DAYS = ["03/08/2024", "04/09/2024", "10/02/2024", "11/12/2024"]


def rows_with(folder, values):
    return written(folder, "x;y;w;z\n" + "".join(f"{n};{n % 2};{w};{n},5\n" for n, w in enumerate(values, start=1)))


@pytest.mark.parametrize(
    ("values", "keys", "before", "after"),
    [
        (DAYS, SINCE_JUNE, {"date_order": "dmy"}, {"date_order": "mdy"}),
        ([*DAYS, "13/01/2024"], SINCE_JUNE, {}, {"date_order": "mdy"}),
        (["1/1/25", "2/2/26", "3/3/65"], SINCE_JUNE, {"date_order": "dmy", "first_year": 1930}, {"first_year": 2000}),
        (["500", "900", "1.234"], {"where": {"w": {"at_least": 100}}}, {"decimal": "."}, {"decimal": ","}),
        (
            ["500", "900", "1.234"],
            {"derived": {"half": "w / 2"}, "where": {"half": {"at_least": 100}}},
            {"decimal": "."},
            {"decimal": ","},
        ),
    ],
)
@pytest.mark.slow
def test_a_rerun_that_reads_a_condition_otherwise_is_refused(values, keys, before, after, tmp_path):
    first = icx_sql.audit(rows_with(tmp_path, values), {**X, **keys}, **before)
    with pytest.raises(AuditError, match=f"another {next(iter(after))} could keep other rows. Audit the source again"):
        first.rerun({**X, **keys, "reading": after})


@pytest.mark.slow
def test_a_condition_that_removed_no_row_is_tested_again(tmp_path):
    path = rows_with(tmp_path, ["03/08/2024", "07/09/2024", "11/12/2024"])
    first = icx_sql.audit(path, {**X, **SINCE_JUNE}, date_order="dmy")
    assert column(first.individuals, "x") == [1, 2, 3]
    assert column(first.rerun({**X, **SINCE_JUNE, "reading": {"date_order": "mdy"}}).individuals, "x") == [2, 3]


@pytest.mark.parametrize(
    ("values", "after"),
    [
        (["2024-01-01", "2024-07-01", "2024-08-01"], {"date_order": "mdy"}),
        (["13/01/2024", "13/07/2024", "01/08/2024"], {"date_order": "dmy"}),
        (["13/01/2024", "03/07/2024", "01/08/2024"], {"decimal": ","}),
    ],
)
@pytest.mark.slow
def test_an_option_that_changes_no_condition_may_be_added(values, after, tmp_path):
    first = icx_sql.audit(rows_with(tmp_path, values), {**X, **SINCE_JUNE})
    assert column(first.rerun({**X, **SINCE_JUNE, "reading": after}).individuals, "x") == [2, 3]


@pytest.mark.slow
def test_a_rerun_that_finds_a_decimal_comma_asks_as_an_audit_does(tmp_path):
    path = written(tmp_path, 'x,y,w,z\n1,0,1.500,"0,5"\n2,1,2.500,"1,5"\n3,0,3.500,"2,5"\n')
    where = {"where": {"w": {"at_least": 2}}}
    with pytest.raises(AuditError, match="could have either decimal mark"):
        icx_sql.audit(path, {**X, **where}).rerun({**X, **where, "attributes": {"z": "numeric"}})


@pytest.mark.parametrize("name", ["id", "approved"])
@pytest.mark.slow
def test_a_check_names_the_column_that_it_expected(name, tmp_path):
    db = shared_audit(LOANS, SPEC)
    LOANS.rename(columns={name: "other"}).to_csv(path := tmp_path / "new.csv", index=False)
    result = cli("check", db, path)
    assert result.exit_code == 0
    assert f"The new rows have no column {name!r}" in result.stderr
    assert "another name ('other')" in result.stderr
    assert icx_sql.open_audit(db).check(LOANS.drop(columns=name)).notices == []


@pytest.mark.slow
def test_a_check_of_a_large_audit_keeps_to_its_budget(tmp_path, monkeypatch):
    people = pd.DataFrame({"x": [n * 7 % 1009 for n in range(1000)], "y": [n % 2 for n in range(1000)]})
    audit = icx_sql.audit(people, X, db=tmp_path / "audits.duckdb")
    unbounded, limits, run = audit.check(people), set(), DuckDBEngine.run

    def noting_the_limit(engine, step):
        if any(template.startswith("search/") for template in step.templates):
            limits.add(engine.rows("SELECT current_setting('memory_limit') AS v")[0]["v"])
        run(engine, step)

    monkeypatch.setattr(runner, "PARALLEL_ROWS", 0)
    monkeypatch.setattr(engine_module, "budget_for", lambda values, threads: 200 * 2**20)
    monkeypatch.setattr(DuckDBEngine, "run", noting_the_limit)
    assert audit.check(people) == unbounded
    assert limits == {"200.0 MiB"}
