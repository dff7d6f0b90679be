"""People to audit, and a reviewer who visits the site between runs."""

import csv
import io
import random
from contextlib import closing, contextmanager

import pyarrow as pa
from site_helpers import Visitor

import icx_sql
from datasette_icx_sql import server
from datasette_icx_sql.workspace import Workspace

SPEC = {"k": 3, "outcome": {"column": "y", "positive": 1}, "attributes": {"age": "numeric", "town": "nominal"}}


def people(count=60, seed=1):
    """No two have the same income."""
    draw = random.Random(seed)
    return [
        {"age": draw.randint(20, 60), "town": draw.choice("abc"), "income": income, "y": draw.randint(0, 1)}
        for income in draw.sample(range(1000, 9000), count)
    ]


def numbered(rows):
    return [{"id": number, **row} for number, row in enumerate(rows, 1)]


def run(db, rows, **spec):
    spec = {"name": "loans", **SPEC, **({"id": "id"} if "id" in rows[0] else {}), **spec}
    return icx_sql.audit(pa.Table.from_pylist(rows), spec, db=db)


@contextmanager
def visiting(db, actor="officer", schema=None, **options):
    with closing(Workspace(db, lambda message: None, schema)) as workspace:
        yield Visitor(server.build(workspace, **options), actor)


def review(visitor, individual, note, status="unjustified"):
    saved = visitor.submit(f"/-/icx/loans/individual/{individual}", {"status": status, "note": note})
    assert saved.status_code == 303, saved.text


def reviews_by_note(visitor):
    return {each["note"]: each for each in visitor.json("/-/icx/loans/reviews")["reviews"]}


def downloaded(response):
    return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))
