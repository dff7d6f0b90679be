"""One suite on every engine: each relation equals DuckDB's, and the scores equal the oracle's."""

import datetime as dt
import random
from decimal import Decimal

import duckdb
import pyarrow as pa
import pyarrow.csv
import pytest
from oracle import Oracle, assert_matches
from random_cases import random_case
from reference import reference_spec
from warehouses import load_postgres, load_spark

import icx_sql
from icx_sql.demo import demo_files

ON_SPARK = pytest.param("spark", marks=pytest.mark.xdist_group("spark"))
EXACT = ("scores", "neighbours", "metrics", "sweep", "groups", "opposite", "distribution", "situation_neighbours")


@pytest.fixture(params=["duckdb", "postgres", ON_SPARK])
def audited(request, tmp_path):
    """Loads a table into an engine, and audits it there."""

    def audit(table, spec):
        if request.param == "duckdb":
            with duckdb.connect(source := str(tmp_path / "data.duckdb")) as connection:
                connection.from_arrow(table).create("decisions")
        elif request.param == "postgres":
            load_postgres(source := request.getfixturevalue("postgres"), "decisions", table)
        else:
            session, source = request.getfixturevalue("spark")
            load_spark(session, "decisions", table)
        result, local = icx_sql.audit(source, spec, table="decisions"), icx_sql.audit(table, spec)
        for relation in (*EXACT, "notices"):
            assert result.relation(relation).to_dicts() == local.relation(relation).to_dicts(), relation
        for relation in ("parity", "situation"):
            expected = [pytest.approx(row, abs=1e-12) for row in local.relation(relation).to_dicts()]
            assert result.relation(relation).to_dicts() == expected, relation
        assert result.spec == local.spec
        example = local._headline.example_id
        assert result.show(example) == local.show(example)
        return result

    return audit


@pytest.mark.parametrize("name", ["german", "compas"])
def test_public_data(audited, name):
    result = audited(pyarrow.csv.read_csv(demo_files(name)[0]), reference_spec(name))
    assert result.metrics.to_dicts()[0]["licc"] == {"german": 278, "compas": 1787}[name]


def awkward_table():
    rng = random.Random(0)
    words = [
        "Größe",
        "GRÖSSE ",
        "e\u0301cole",
        "\u00c9COLE",
        "it's",
        "a\\b;${x}",
        "ΟΔΟΣ",
        "οδος",
        "İz",
        "iz",
        "{{ 1 }}",
        "",
        None,
    ]
    draws = {
        "select": lambda: rng.choice(words),
        'a"b': lambda: rng.choice([Decimal("0.10"), Decimal("0.20"), Decimal("0.30"), Decimal("0.90"), None]),
        "x.y": lambda: dt.date(2024, 1, 1) + dt.timedelta(rng.randint(0, 9)),
        "größe": lambda: rng.choice([1, 2, 5]),
        "distance": lambda: rng.choice([0.1, 0.2, 0.3, 2e7, float("nan"), None]),
        "Mixed Case": lambda: rng.choice(["1.5", " 2", "NA", "1e1"]),
        "1e0": lambda: rng.choice([True, False]),
        "Level": lambda: rng.choice(["low", "HIGH", "it's"]),
        "Sex": lambda: rng.choice(["F", "f", "M", None]),
        "Verdict": lambda: rng.choice(["Yes", "yes ", "no", "no", None]),
    }
    rows = [{"Who": f"{rng.choice('aBéZ_')}{i}", **{name: draw() for name, draw in draws.items()}} for i in range(90)]
    attributes = dict.fromkeys(('a"b', "x.y", "größe", "distance", "Mixed Case"), "numeric")
    attributes |= {
        "select": "nominal",
        "1e0": "nominal",
        "Level": {"type": "ordinal", "order": ["low", "it's", "high"]},
    }
    spec = {"name": "A" * 40, "id": "Who", "k": 3, "ties": "first", "situation": True, "attributes": attributes}
    return pa.Table.from_pylist(rows), spec | {
        "outcome": {"column": "Verdict", "positive": "YES"},
        "protected": {"Sex": {}},
        "within": ["1e0"],
        "max_distance": 2,
    }


def test_awkward_names_text_decimals_and_dates(audited, tiny_leaves):
    assert len(audited(*awkward_table()).situation.to_dicts()) > 5


@pytest.mark.parametrize("audited", ["duckdb", "postgres"], indirect=True)
def test_a_random_case_with_strata(audited, tiny_leaves):
    rows, spec = random_case(3, rows=300)
    spec |= {"within": ["region"], "max_distance": 1, "ties": "share"}
    result = audited(pa.Table.from_pylist(rows), spec)
    assert_matches(Oracle(rows, spec), result.scores.to_dicts(), result.neighbours.to_dicts())


@pytest.mark.parametrize("audited", ["duckdb", "postgres"], indirect=True)
def test_seventy_nominals(audited):
    rng, attributes = random.Random(0), {f"c{number}": "nominal" for number in range(70)}
    rows = [{"id": n, "y": n % 2, **{c: rng.choice(["a", "A", "b", None]) for c in attributes}} for n in range(30)]
    spec = {"id": "id", "outcome": {"column": "y", "positive": 1}, "attributes": attributes}
    result = audited(pa.Table.from_pylist(rows), spec)
    assert_matches(Oracle(rows, spec), result.scores.to_dicts(), result.neighbours.to_dicts())


@pytest.mark.parametrize("seed", range(700, 712))
def test_more_random_cases_on_postgres(postgres, seed, tiny_leaves):
    rows, spec = random_case(seed)
    load_postgres(postgres, "decisions", pa.Table.from_pylist(rows))
    result = icx_sql.audit(postgres, spec, table="decisions")
    assert_matches(Oracle(rows, spec), result.scores.to_dicts(), result.neighbours.to_dicts())
