"""A direct audit, a rerun, a compiled script and the stored spec all read a source the same way."""

import datetime as dt
import gzip
import random
import tomllib

import duckdb
import pyarrow as pa
import pyarrow.parquet
import pytest
from helpers import FORMAT_1, HIRING, cli, column, notices
from tables_as_files import read
from test_files import text, workbook

import icx_sql
from icx_sql import AuditError, AuditWarning

pytestmark = pytest.mark.filterwarnings("ignore::icx_sql.AuditWarning")


def spec(attributes, **keys):
    return {"k": 1, "scorecard": False, "outcome": {"column": "y", "positive": 1}, "attributes": attributes, **keys}


def findings(result):
    tables = (result.scores, result.neighbours, result.excluded)
    scores, neighbours, excluded = (table.to_dicts() for table in tables)
    return scores, neighbours, [row["id"] for row in excluded], result._record.facts["fingerprint"]


def run_script(script, db):
    with duckdb.connect(db) as connection:
        connection.execute(script).fetchall()
    return icx_sql.open_audit(db)


@pytest.fixture
def save(tmp_path):
    def saved(content, name="rows.csv"):
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return saved


def varied_file(seed):
    """Its bytes, the options that it needs, and its incomes and dates as values."""
    rng = random.Random(seed)
    delimiter, mark = [(";", ","), (",", "."), ("\t", ","), ("|", ".")][seed % 4]
    order, form = rng.choice([("dmy", "%d/%m/%Y"), ("mdy", "%m/%d/%Y"), ("dmy", "%d.%m.%y"), (None, "%Y-%m-%d")])
    last_day, marker = rng.choice([12, 28]), rng.choice(["NA", "", "n/a"])
    incomes = [rng.randrange(900, 99_000) for _ in range(24)]
    days = [dt.date(2024, rng.randint(1, 12), rng.randint(1, last_day)) for _ in incomes]
    rows = [
        {
            "ref": ref,
            "x": f"{rng.randrange(1000) / 100:.2f}".replace(".", mark),
            "income": f"{income:,}".replace(",", "." if mark == "," else ","),
            "day": day.strftime(form),
            "code": rng.choice(["1.1", "1.10", "2.5", "2.50"]),
            "children": rng.choice([0, 1, "1.0" if mark == "." else 1, 2, marker]),
            "town": rng.choice(["Zürich", "São Paulo, SP", " Bern", "Sankt\nGallen"]),
            "y": rng.choice([0, 1, 0, 1, marker]),
        }
        for ref, income, day in zip(rng.sample(range(500), 24), incomes, days, strict=True)
    ]
    names = rng.sample(list(rows[0]), len(rows[0]))
    titles = rng.choice([[], [["Loans"], []]])
    table = [*titles, names, *([row[name] for name in names] for row in rows)]
    content = text(table, delimiter=delimiter, lineterminator=rng.choice(["\n", "\r\n"]))
    options = {"decimal": mark} | ({"date_order": order} if order and last_day == 12 else {})
    kept = [(income, day) for income, day, row in zip(incomes, days, rows, strict=True) if row["y"] != marker]
    return content.encode(["utf-8", "utf-8-sig", "cp1252"][seed % 3]), options, kept


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.slow
def test_every_path_agrees_on_a_file_in_any_convention(seed, save, tmp_path):
    content, options, expected = varied_file(seed)
    path, ids = save(content), [{"id": "ref"}, {}]
    random.Random(seed).shuffle(ids)
    before = spec({"x": "numeric", "children": "numeric"}, **ids[0])
    roles = {"income": "numeric", "day": "numeric", "code": "nominal", "children": "nominal", "town": "nominal"}
    after = spec(roles, k=3, ties="first", **ids[1])

    direct = icx_sql.audit(path, after, **options)
    assert sorted((row["income"], row["day"]) for row in direct.individuals.to_dicts()) == sorted(expected)
    rerun = icx_sql.audit(path, before, **options).rerun(after)
    assert findings(rerun) == findings(direct)
    assert rerun.individuals.to_dicts() == direct.individuals.to_dicts()
    assert findings(icx_sql.audit(path, save(direct.spec.to_toml(), "recipe.toml"))) == findings(direct)
    if direct.spec.reading.encoding is None:
        scripted = run_script(icx_sql.compile_sql(path, after, **options), tmp_path / "script.duckdb")
        assert findings(scripted) == findings(direct)
        assert findings(scripted.rerun(before)) == findings(rerun.rerun(before))


INCOMES = "x;income;y\n1;1.000;0\n2;2.500;1\n3;900;0\n4;12.000;1\n"


@pytest.mark.slow
def test_a_rerun_remembers_the_decimal_mark_and_asks_where_there_was_none(save):
    first = icx_sql.audit(save(INCOMES), spec({"x": "numeric"}), decimal=",")
    assert column(first.rerun(spec({"income": "numeric"})).individuals, "income") == [1000, 2500, 900, 12000]
    unsettled = icx_sql.audit(save(INCOMES), spec({"x": "numeric"}))
    with pytest.raises(AuditError, match="decimals or thousands"):
        unsettled.rerun(spec({"income": "numeric"}))
    settled = unsettled.rerun(spec({"income": "numeric"}, reading={"decimal": ".", "header_row": 9}))
    assert column(settled.individuals, "income") == [1, 2.5, 900, 12]
    assert settled.spec.to_dict()["reading"] == {"decimal": "."}


@pytest.mark.slow
def test_a_rerun_of_a_frame_sees_its_text_and_its_order_again():
    frame = pa.table({"ref": [30, 10, 20], "code": ["1.10", "1.1", "NA"], "y": [0, 1, 1]})
    first = icx_sql.audit(frame, spec({"code": "numeric"}, id="ref"))
    assert first.rerun(spec({"code": "nominal"})).individuals.to_dicts() == [
        {"id": number, **row} for number, row in enumerate(frame.to_pylist(), start=1)
    ]


def test_a_clean_file_stores_no_cells_and_binds_no_later_file(save):
    result = icx_sql.audit(*HIRING)
    assert column(result.relation("cells"), "part") == ["delimiter"]
    assert result.spec.reading is None
    stored = read(save("x,y\n1.5,0\n2.25,1\n"), spec({"x": "numeric"})).spec
    later = save("Año 2\n\nx;y\n1,5;0\n1.002,25;1\n".encode("cp1252"))
    assert read(later, stored).column("x") == [1.5, 1002.25]


def test_what_was_found_is_stored_and_printed(save):
    path = save("Año 2\n\nx;day;y\n1,5;13/01/2024;0\n2,5;02/03/2024;1\n".encode("cp1252"))
    found = {"header_row": 3, "encoding": "cp1252", "decimal": ",", "date_order": "dmy"}
    result = read(path, spec({"x": "numeric", "day": "numeric"}))
    assert tomllib.loads(result.spec.to_toml())["reading"] == found
    assert tomllib.loads(cli("init", path, "--outcome", "y", "--positive", 1).stdout)["reading"] == found
    book = save(workbook(notes=[["Read me"]], loans=[["x", "y"], [1, 0], [2, 1]]))
    assert read(book, spec({"x": "numeric"})).spec.to_dict()["reading"] == {"sheet": "loans"}


def test_flags_override_the_spec_and_a_frame_ignores_it(save):
    commas = spec({"income": "numeric"}, reading={"decimal": ",", "sheet": "Q1"})
    assert read(save(INCOMES), commas).column("income")[0] == 1000
    assert read(save(INCOMES), commas, decimal=".").column("income")[0] == 1
    assert read(pa.table({"income": [1.5, 2], "y": [0, 1]}), commas).column("income") == [1.5, 2]
    with pytest.raises(AuditError, match=r"reading.date_order: 'dym' is not allowed"):
        read(save(INCOMES), spec(None, reading={"date_order": "dym"}))


@pytest.mark.slow
def test_a_rerun_of_format_1_warns_of_a_column_in_a_new_role(save):
    db = save(gzip.decompress((FORMAT_1 / "audits.duckdb.gz").read_bytes()), "old.duckdb")
    stored = icx_sql.open_audit(db, "loans")
    assert "new role" not in notices(stored.rerun(stored.spec, name="same"))

    icx_sql.audit(save(INCOMES), spec({"x": "numeric"}), db=db, name="incomes")
    with duckdb.connect(db) as connection:
        connection.execute("DROP TABLE incomes_cells; UPDATE icx_audits SET format_version = 1").fetchall()
    with pytest.warns(AuditWarning, match="'income' has a new role"):
        icx_sql.open_audit(db, "incomes").rerun(spec({"income": "numeric"}))


@pytest.mark.slow
def test_a_folder_named_like_a_partition_changes_nothing(save, tmp_path):
    path = save("x,sex,y\n1,m,0\n2,f,1\n", "sex=f/rows.csv")
    pyarrow.parquet.write_table(pa.table({"x": [1, 2], "sex": ["m", "f"], "y": [0, 1]}), path.with_suffix(".parquet"))
    scripted = run_script(icx_sql.compile_sql(path, spec({"x": "numeric"})), tmp_path / "script.duckdb")
    assert column(scripted.individuals, "sex") == ["m", "f"]
    for file in (path, path.with_suffix(".parquet")):
        assert read(file, spec({"x": "numeric"})).column("sex") == ["m", "f"]


@pytest.mark.slow
def test_a_script_finds_columns_by_name(save, tmp_path):
    script = icx_sql.compile_sql(save("x,c,y\n1,7,0\n2,9,1\n"), spec({"x": "numeric"}))
    save("C,new,x,y\n7,a,1,0\n9,b,2,1\n")
    assert column(run_script(script, tmp_path / "a.duckdb").individuals, "x") == [1, 2]
    save("c,z,y\n7,1,0\n9,2,1\n")
    with pytest.raises(duckdb.Error, match='"x"'):
        run_script(script, tmp_path / "b.duckdb")


@pytest.mark.slow
def test_a_script_takes_a_first_cell_with_a_space_and_a_word_among_digits(save, tmp_path):
    roles = spec({"x": "numeric", "branch": "nominal"})
    script = icx_sql.compile_sql(save("x,note,branch,floor,y\n1, hi,7,1,0\n2,ho,9,2,1\n"), roles)
    path = save("x,note,branch,floor,y\n1, hi,7,ground,0\n2,ho,web,2,1\n3,ha,NA,2,1\n4,he,web,2,0\n")
    scripted, direct = run_script(script, tmp_path / "a.duckdb"), icx_sql.audit(path, roles)
    assert findings(scripted) == findings(direct)
    assert scripted.individuals.to_dicts() == direct.individuals.to_dicts()


@pytest.mark.parametrize("held", ["BOOLEAN", "TEXT"])
def test_a_sample_of_t_and_f_stands_for_booleans_or_text(held, save, postgres):
    import psycopg

    sample, name = save("id,x,y\n1,1,t\n2,2,f\n3,4,f\n"), f"flags_{held.lower()}"
    roles = spec({"x": "numeric"}, id="id", name=name, outcome={"column": "y", "positive": "t"})
    with psycopg.connect(postgres, autocommit=True) as connection:
        connection.execute(f"CREATE TABLE {name} (id INTEGER, x INTEGER, y {held})")
        connection.execute(f"INSERT INTO {name} VALUES (1, 1, 't'), (2, 2, 'f'), (3, 4, 'f')")
        connection.execute(icx_sql.compile_sql(sample, roles, dialect="postgres", table=name))
    stored = icx_sql.open_audit(postgres, name)
    assert column(stored.scores, "outcome") == column(stored.rerun(roles).scores, "outcome") == [1, 0, 0]


def test_a_rerun_in_a_warehouse_sees_its_text_again(postgres):
    import psycopg

    with psycopg.connect(postgres, autocommit=True) as connection:
        connection.execute("CREATE TABLE spelled (id TEXT, code TEXT, y INTEGER)")
        connection.execute("INSERT INTO spelled VALUES ('a', '1.10', 0), ('b', '1.1', 1), ('c', 'NA', 1)")
    first = icx_sql.audit(postgres, spec({"code": "numeric"}, id="id", name="spelled"), table="spelled")
    rerun = first.rerun(spec({"code": "nominal"}, id="id", name="spelled"))
    assert column(rerun.individuals, "code") == ["1.10", "1.1", "NA"]
