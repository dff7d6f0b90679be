"""`compile --plain` is the definition, and the pruned search gives exactly what it gives."""

import pyarrow as pa
import pytest
from helpers import HIRING, cli
from oracle import Oracle, assert_matches
from random_cases import as_amount, random_case, seeds, with_limits
from two_ways import assert_same_audit, both_ways
from warehouses import load_postgres, postgres_rows

import icx_sql

pytestmark = pytest.mark.filterwarnings("ignore::icx_sql.AuditWarning")


def case(seed):
    rows, spec = with_limits(*random_case(seed, rows=120), seed)
    return rows, spec | {"within": spec.get("within", [])[:1], "protected": {"group": {}}, "situation": seed % 2 == 0}


@pytest.mark.parametrize("seed", seeds(801, slow=[800]))
def test_the_search_equals_the_method_and_the_oracle(seed, tmp_path, tiny_leaves):
    rows, spec = case(seed)
    plain, pruned = both_ways(rows, spec, tmp_path / "data.duckdb")
    assert_same_audit(plain, pruned)
    assert_matches(Oracle(rows, spec), plain.scores.to_dicts(), plain.neighbours.to_dicts())


@pytest.mark.slow
def test_the_same_for_an_amount(tmp_path, tiny_leaves):
    assert_same_audit(*both_ways(*as_amount(*case(809), seed=809), tmp_path / "data.duckdb"))


@pytest.mark.parametrize("seed", [800, 801])
def test_the_same_on_postgres(postgres, seed, tiny_leaves):
    rows, spec = as_amount(*case(seed), seed) if seed % 2 else case(seed)
    spec["scorecard"] = True
    load_postgres(postgres, "people", pa.Table.from_pylist(rows))
    postgres_rows(postgres, icx_sql.compile_sql(postgres, spec, table="people", name="plain", plain=True))
    pruned = icx_sql.audit(postgres, spec, table="people", name="pruned")
    assert_same_audit(icx_sql.open_audit(postgres, "plain"), pruned)


def test_the_plain_script_has_nothing_of_the_search():
    script = cli("compile", HIRING[0], "--spec", HIRING[1], "--plain").stdout
    assert "-- nearest:" in script
    assert [word for word in ("boxes", "shells", "mask_", "reach ") if word in script] == []
