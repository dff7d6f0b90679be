"""A zip gives its one table, and never unpacks past the limit."""

import struct
import zipfile

import pytest
from helpers import start
from tables_as_files import CSV, LOANS, SPEC, assert_is_loans, read, saved, written, zipped

import icx_sql
from icx_sql import AuditError
from icx_sql.sources.opener import sheets_or_tables

pytestmark = pytest.mark.filterwarnings("ignore::icx_sql.AuditWarning")
CLUTTER = {"data/": "", "__MACOSX/data/._t": "x", ".DS_Store": "x", "README.txt": "Loans", "codes.pdf": "%PDF-1.7"}


@pytest.mark.parametrize("method", ["to_csv", "to_parquet", "to_excel"])
def test_the_only_table(method, tmp_path):
    result = read(written(tmp_path, zipped({**CLUTTER, "data/t": saved(method, index=False)})), SPEC)
    assert_is_loans(result)
    assert "Read 'data/t' from the zip, and not its 2 other files" in result.notices


def test_one_of_several_is_picked(tmp_path):
    path = written(tmp_path, zipped({"a/2023.csv": LOANS[:5].to_csv(), "a/2024.csv": CSV}))
    before = path.read_bytes()
    with pytest.raises(AuditError, match=r"several tables: a/2023.csv, a/2024.csv. Pick one with table="):
        read(path, SPEC)
    with pytest.raises(AuditError, match=r"no table '2025.csv'"):
        read(path, SPEC, table="2025.csv")
    assert_is_loans(read(path, SPEC, sheet="2024"))
    assert_is_loans(picked := read(path, SPEC, table="2024.csv"))
    assert_is_loans(read(path, picked.spec))
    assert sheets_or_tables(path, "loans") == ["a/2023.csv", "a/2024.csv"]
    assert path.read_bytes() == before


def test_a_script_says_that_it_cannot_unzip(tmp_path):
    with pytest.raises(AuditError, match="Unzip it"):
        icx_sql.compile_sql(written(tmp_path, zipped({"t.csv": CSV})), SPEC)


@pytest.fixture(scope="module")
def bomb(tmp_path_factory):
    """One member of 640 MB, more than the memory that the run is given."""
    path = tmp_path_factory.mktemp("bomb") / "t.zip"
    archive = zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1)
    with archive, archive.open("_rels/.rels", "w") as member:
        member.writelines(b"1" * 10**7 for _ in range(64))
    return path.read_bytes()


@pytest.mark.parametrize("is_workbook", [False, True])
@pytest.mark.parametrize(("stated", "message"), [(3 * 10**9, "the limit is 2 GB"), (900, "may be damaged")])
@pytest.mark.slow
def test_too_much_is_refused_under_a_memory_cap(stated, message, is_workbook, bomb, tmp_path):
    path = written(tmp_path, bomb.replace(b"_rels/.rels", b"_rels/.rels" if is_workbook else b"a/table.csv"))
    if is_workbook:
        with zipfile.ZipFile(path, "a") as archive:
            archive.writestr("[Content_Types].xml", "<Types/>")
    content = bytearray(path.read_bytes())
    # The unpacked size, in the first entry of the zip's directory.
    struct.pack_into("<I", content, content.index(b"PK\x01\x02") + 24, stated)
    path.write_bytes(content)
    capped = "resource.setrlimit(resource.RLIMIT_DATA, (6 * 10**8, 6 * 10**8))"
    run = start("audit", path, "--outcome", "y", "--positive", 1, "--threads", 2, before=capped, cwd=tmp_path)
    errors = run.communicate()[1]
    assert (run.returncode, message in errors) == (2, True), errors
