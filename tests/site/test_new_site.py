"""A site that starts with no database, and one that stops."""

import asyncio
import tempfile

import duckdb
from datasette.app import Datasette
from helpers import TESTS, unpacked
from site_helpers import Visitor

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


def test_stopping_deletes_the_migrated_copy_of_an_export(tmp_path, monkeypatch):
    export = unpacked(TESTS / "formats/2", tmp_path / "stored") / "export.sqlite"
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    site = Datasette([str(export)])
    assert Visitor(site, "officer").get("/-/icx/pay/gaps").status_code == 200
    assert list(tmp_path.glob(".icx-sql-*/export.sqlite"))

    async def start_and_stop():
        events = asyncio.Queue()
        for event in ("startup", "shutdown"):
            events.put_nowait({"type": f"lifespan.{event}"})
        await site.app()({"type": "lifespan"}, events.get, asyncio.Queue().put)

    asyncio.run(start_and_stop())
    assert list(tmp_path.glob(".icx-sql-*")) == []
