"""The first sketch of a spec, which needs no prepared rows, and so costs a fraction of a whole draft."""

from icx_sql.drafts.first_look import first_sketch
from icx_sql.drafts.preset import load_preset
from icx_sql.drafts.table import Table
from icx_sql.engines import DuckDBStore
from icx_sql.sources.opener import opened


def sketched(frame, choices, preset=None):
    with opened(DuckDBStore(None), frame, None, {}) as (engine, rows):
        return first_sketch(Table(engine, rows), choices, preset and load_preset(preset), is_unread=False)
