"""One small table, to be saved in each kind of file."""

import io
import zipfile

import duckdb
import pandas as pd

import icx_sql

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


def assert_is_loans(result):
    expected = icx_sql.audit(LOANS, SPEC)
    assert result.neighbours.to_dicts() == expected.neighbours.to_dicts()
    assert result.scores.to_dicts() == expected.scores.to_dicts()
    assert [row["town"] for row in result.individuals.to_dicts()] == list(LOANS["town"])


def script_rows(source, spec, table="audit_individuals"):
    with duckdb.connect() as connection:
        connection.execute(icx_sql.compile_sql(source, spec)).fetchall()
        return connection.table(table).order("1").to_arrow_table().to_pylist()
