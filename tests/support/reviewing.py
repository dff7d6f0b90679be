"""People to audit, and a reviewer who visits the site between runs."""

import csv
import io
import random
import shutil
from contextlib import closing, contextmanager

import pyarrow as pa
from helpers import shared_audit
from site_helpers import Visitor

import icx_sql
from datasette_icx_sql import server
from datasette_icx_sql.site import Site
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


def _source_and_spec(rows, spec):
    return pa.Table.from_pylist(rows), {"name": "loans", **SPEC, **({"id": "id"} if "id" in rows[0] else {}), **spec}


def run(db, rows, **spec):
    return icx_sql.audit(*_source_and_spec(rows, spec), db=db)


def put_audit(db, rows, **spec):
    """Like `run`, but the audit is made once in each worker, and its file takes the place of `db`."""
    return shutil.copyfile(shared_audit(*_source_and_spec(rows, spec)), db)


def copy_of(db, folder):
    """A copy of a database with the files beside it. With its snapshot among them, a site starts much sooner."""
    return shutil.copytree(db.parent, folder, dirs_exist_ok=True) / db.name


@contextmanager
def started(db, users=(), schema=None, **options):
    """The Datasette of `icx-sql serve`, without a port."""
    with closing(Workspace(db, lambda message: None, schema)) as workspace:
        yield server.build(workspace, users, **options)


@contextmanager
def visiting(db, actor="officer", schema=None, **options):
    with started(db, schema=schema, **options) as site:
        yield Visitor(site, actor)


def signed_in(site, user):
    visitor = Visitor(site)
    assert visitor.get(Site.of(site).sign_in_link(user)).status_code == 302
    return visitor


def review(visitor, individual, note, status="unjustified"):
    saved = visitor.submit(f"/-/icx/loans/individual/{individual}", {"status": status, "note": note})
    assert saved.status_code == 303, saved.text


def reviews_by_note(visitor):
    return {each["note"]: each for each in visitor.json("/-/icx/loans/reviews")["reviews"]}


def downloaded(response):
    return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))
