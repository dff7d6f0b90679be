"""With `person`, a new row is never compared with the stored rows of its own person."""

import pyarrow as pa
import pytest
from new_rows_oracle import NewRowsOracle, case_with_new_rows
from random_cases import with_persons

import icx_sql
from icx_sql.checks import searching
from icx_sql.checks.searching import Thresholds

pytestmark = pytest.mark.filterwarnings("ignore::icx_sql.AuditWarning")


@pytest.mark.parametrize("seed", [0, 4, 6, 17])
def test_the_scan_and_the_tree_equal_all_pairs(seed, monkeypatch, tiny_leaves):
    stored, spec, new = case_with_new_rows(seed)
    rows, spec = with_persons(stored + new, spec, seed)
    stored, new = rows[: len(stored)], rows[len(stored) :] + rows[:10]
    audit, oracle = icx_sql.audit(pa.Table.from_pylist(stored), spec, scorecard=False), NewRowsOracle(stored, spec)
    expected = [oracle.check(row) for row in new]
    assert expected != [oracle.check(row | {"employee": None}) for row in new]
    for limits in (Thresholds(scanned_rows=1000), Thresholds(scanned_rows=0, plain_pairs=0, batch_rows=20)):
        monkeypatch.setattr(searching, "THRESHOLDS", limits)
        assert list(audit.check(pa.Table.from_pylist(new))) == expected
