"""`icx-sql snapshot -o`."""

import pytest
from datasette.app import Datasette
from helpers import cli, start
from reviewing import numbered, people, put_audit, review, reviews_by_note, visiting
from site_helpers import Visitor

from icx_sql.reviews.log import Reviews


def export(db, path):
    result = cli("snapshot", db, "-o", path)
    assert result.exit_code == 0, result.output


@pytest.mark.slow
def test_exporting_again_merges_the_reviews_of_both_files(tmp_path):
    db, path = tmp_path / "audits.duckdb", tmp_path / "export.sqlite"
    put_audit(db, numbered(people()))
    with visiting(db) as officer:
        review(officer, 1, "first thought", "justified")
        export(db, path)
        review(Visitor(Datasette([str(path)]), "guest"), 2, "on the export")
        review(officer, 1, "second thought")
        export(db, path)
        export(db, path)
        assert set(reviews_by_note(officer)) == {"first thought", "second thought"}
    merged = Visitor(Datasette([str(path)]), "guest").json("/-/icx/loans/reviews")["reviews"]
    assert sorted((each["id"], each["note"], each["latest"], each["changed"]) for each in merged) == [
        ("1", "first thought", False, False),
        ("1", "second thought", True, False),
        ("2", "on the export", True, False),
    ]


@pytest.mark.slow
@pytest.mark.parametrize("exported_before", [False, True])
@pytest.mark.parametrize("too_large", ["snapshot", "reviews"])
def test_a_full_disk_leaves_what_was_there(tmp_path, exported_before, too_large):
    db, folder = tmp_path / "audits.duckdb", tmp_path / "out"
    folder.mkdir()
    put_audit(db, numbered(people()))
    Reviews(db).add("loans", "1", "open", "early", "ann", "a digest")
    if exported_before:
        export(db, folder / "export.sqlite")
    before = {file.name: file.read_bytes() for file in folder.iterdir()}
    if too_large == "snapshot":
        put_audit(db, numbered([row | {"remark": "x" * 200_000} for row in people()]))
    # The database itself must fit, because it is read from a copy.
    limit = db.stat().st_size + 100_000
    if too_large == "reviews":
        for _ in range(limit // 40_000 + 1):
            Reviews(db).add("loans", "1", "open", "\N{GRINNING FACE}" * 10_000, "ann", "a digest")
    full = f"resource.setrlimit(resource.RLIMIT_FSIZE, ({limit}, {limit}))"
    failed = start("snapshot", db, "-o", folder / "export.sqlite", before=full)
    errors = failed.communicate()[1]
    assert failed.returncode == 2, errors
    assert "export." in errors.splitlines()[-1] and "disk" in errors
    assert {file.name: file.read_bytes() for file in folder.iterdir()} == before
