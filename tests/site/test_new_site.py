"""A site that starts with no database."""

import duckdb

from datasette_icx_sql.workspace import Workspace


def test_a_first_run_that_fails_raises_no_alarm(tmp_path):
    workspace = Workspace(db := tmp_path / "audits.duckdb", lambda message: None)
    workspace.refresh()
    duckdb.connect(db).close()
    workspace.refresh()
    db.unlink()
    workspace.refresh()
    assert workspace.problem is None
    workspace.close()
