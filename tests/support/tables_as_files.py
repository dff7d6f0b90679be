"""One small table, to be saved in each kind of file, and a way to read a source without auditing it."""

import io
import zipfile
from typing import NamedTuple

import duckdb
import pandas as pd

import icx_sql
from icx_sql.compiler.plan import Planner
from icx_sql.drafts.drafter import with_attributes
from icx_sql.engines import open_store
from icx_sql.engines.base import CheckFailed
from icx_sql.problems import PYTHON
from icx_sql.sources.opener import opened
from icx_sql.sources.resolution import resolve
from icx_sql.spec.loader import draft_spec

LOANS = pd.DataFrame(
    {
        "id": range(1, 13),
        "income": [0, 12.5, 31, 47.25, 52, 68, 90.5, 101, 133, 150, 171.5, None],
        "town": ["Zürich", "Bern", "Chur"] * 4,
        "approved": [0, 0, 1, 0, 1, 1, 0, 1, 1, 1, 0, 1],
    }
)
OUTCOME = {"k": 2, "outcome": {"column": "approved", "positive": 1}}
SPEC = {**OUTCOME, "id": "id", "attributes": {"income": "numeric", "town": "nominal"}}
CSV = LOANS.to_csv(index=False, lineterminator="\n")


def saved(method, frame=LOANS, **options):
    getattr(frame, method)(content := io.BytesIO(), **options)
    return content.getvalue()


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(content := io.BytesIO(), "w", method) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def written(folder, content):
    """Under a name that says nothing of its kind."""
    (path := folder / "loans").write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


class Typed(NamedTuple):
    rows: list[dict]
    notices: str
    spec: icx_sql.Spec

    def column(self, name):
        return [row[name] for row in self.rows]


def read(source, spec, table=None, **reading):
    """The typed rows from which an audit starts, made by its own first steps, at a fraction of its cost."""
    draft = draft_spec(spec)
    with opened(open_store(None), source, table, reading, draft) as (engine, cells):
        model = resolve(engine, cells, with_attributes(engine, cells, draft))
        planner = Planner(model, engine.dialect, cells.relation)
        for step in planner.code_rows():
            try:
                engine.run(step)
            except CheckFailed as failure:
                raise icx_sql.AuditError(*map(cells.located, failure.rows)) from None
            if step.name == "source":
                break
        rows = engine.rows(f"SELECT * FROM {planner.scratch['source']} ORDER BY id")
    return Typed(rows, "\n".join(map(PYTHON.sentence, model.notices)), model.spec)


def assert_is_loans(typed):
    assert typed.rows == LOANS.astype(object).where(LOANS.notna(), None).to_dict("records")


def script_rows(source, spec, table="audit_individuals"):
    with duckdb.connect() as connection:
        connection.execute(icx_sql.compile_sql(source, spec)).fetchall()
        return connection.table(table).order("1").to_arrow_table().to_pylist()
