import gzip
import pickle
import shutil
import subprocess
import sys
import tempfile
import warnings
from hashlib import sha256
from pathlib import Path

import duckdb
import pyarrow as pa
from click.testing import CliRunner

import icx_sql
from icx_sql.cli import main
from icx_sql.compiler.layout import Tuning

TESTS = Path(__file__).parent.parent
DATA, FORMAT_1 = TESTS / "data", TESTS / "formats/1"
HIRING = DATA / "hiring.csv", DATA / "hiring.toml"
FIVE = ("consistency", "licc", "pcs", "bcc", "bcc_penalty")
# A deep tree and several batches, so that a few hundred rows are really pruned.
TINY_LEAVES = Tuning(leaf_size=4, fan_out=3, smallest_tree=0, batch_rows=400, rare_people=3)
_SHARED = tempfile.TemporaryDirectory(prefix="icx-shared-audits-")


def cli(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)


def start(*arguments, before="pass", cwd=None):
    """The command as a process of its own, which first runs the statement `before`."""
    # `preexec_fn` would run Python in a fork of this process, which is unsafe while a Spark client's threads are alive.
    script = f"import resource, signal; {before}; from icx_sql.__main__ import run; run()"
    # With -B it still reads cached bytecode, but writes none, which a limit on the size of files would cut short.
    command = [sys.executable, "-B", "-c", script, *map(str, arguments)]
    return subprocess.Popen(command, cwd=cwd, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def shared_audit(source, spec, **options):
    """The file of `icx_sql.audit(source, spec, **options)`, which is run once in each worker.

    Only read it. To change it, or to keep reviews or a snapshot beside it, make a copy with `shutil.copy`.
    """
    db = Path(_SHARED.name, sha256(pickle.dumps((source, spec, options))).hexdigest(), "audits.duckdb")
    if not db.exists():
        db.parent.mkdir(exist_ok=True)
        with warnings.catch_warnings(action="ignore", category=icx_sql.AuditWarning):
            icx_sql.audit(source, spec, db=db, **options)
    return db


def audit_columns(attributes, y=None, spec=None, **columns):
    """An audit of the given columns, with ids from 1 and the outcome `y`."""
    size = len(next(iter(columns.values())))
    table = pa.table({**columns, "y": y or [row % 2 for row in range(size)]})
    return icx_sql.audit(
        table, {"k": 1, "outcome": {"column": "y", "positive": 1}, "attributes": attributes, **(spec or {})}
    )


def column(relation, name):
    return [row[name] for row in relation.to_dicts()]


def distances_from(result, individual):
    return {r["neighbour_id"]: r["distance"] for r in result.neighbours.to_dicts() if r["id"] == individual}


def five(row):
    return {key: row[key] for key in FIVE}


def notices(result):
    return "\n".join(column(result.notices, "message"))


def dict_rows(connection, sql):
    cursor = connection.execute(sql)
    names = [description[0] for description in cursor.description]
    return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]


def everything_in(db):
    with duckdb.connect(db, read_only=True) as connection:
        names = [name for (name,) in connection.execute("SHOW TABLES").fetchall()]
        return {name: sorted(map(str, dict_rows(connection, f'FROM "{name}"'))) for name in names}


def unpacked(folder, copy):
    """A copy of a release's stored files, with those that are compressed unpacked."""
    shutil.copytree(folder, copy, dirs_exist_ok=True)
    for packed in copy.glob("*.gz"):
        packed.with_suffix("").write_bytes(gzip.decompress(packed.read_bytes()))
    return copy
