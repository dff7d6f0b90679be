"""0 is success, 1 a gate, 2 bad input and 3 a fault of ours, whatever becomes of the output."""

import os
import subprocess
import sys

import click
import pytest
from helpers import HIRING, cli, start

import icx_sql

CSV, SPEC = HIRING
AUDIT = ["audit", CSV, "--spec", SPEC]


def status(arguments, folder, redirect="", **options):
    """Runs the command from a shell, which can close its streams."""
    command = ["sh", "-c", f'exec "$@" {redirect}', "sh", sys.executable, "-m", "icx_sql", *map(str, arguments)]
    return subprocess.run(command, cwd=folder, **options).returncode


def file_size_limit(size):
    return f"resource.setrlimit(resource.RLIMIT_FSIZE, ({size}, {size}))"


@pytest.fixture
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ([*AUDIT, "--no-scorecard", "--fail-if", "pcs<0.9"], 1),
        (["audit", "missing.csv", "--spec", SPEC], 2),
        (["audit", "--no-such-flag"], 2),
        (["--help"], 0),
    ],
)
def test_a_closed_pipe_changes_no_status(arguments, expected, closed_pipe, tmp_path):
    assert status(arguments, tmp_path, stdout=closed_pipe, stderr=closed_pipe) == expected


@pytest.mark.slow
@pytest.mark.parametrize("redirect", ["<&- >&- 2>&-", "2>/dev/full"])
def test_an_audit_is_stored_and_gated_with_nowhere_to_print(redirect, tmp_path):
    # With no spec, there are notices to print.
    flags = ["--outcome", "shortlisted", "--positive", "1", "--no-scorecard", "--fail-if", "individuals = 6"]
    assert status(["audit", CSV, *flags], tmp_path, redirect, stdout=subprocess.DEVNULL) == 1
    assert len(icx_sql.open_audit(tmp_path / "audits.duckdb").scores.to_dicts()) == 6


@pytest.mark.slow
def test_a_narrow_encoding_escapes_text_and_leaves_specs_in_utf8(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    (tmp_path / "a.csv").write_text("id,city,y\n1,Łódź,1\n2,Łódź,0\n3,Köln,1\n", encoding="utf-8")
    spec = {"id": "id", "k": 1, "scorecard": False, "outcome": {"column": "y", "positive": 1}}
    icx_sql.audit(
        tmp_path / "a.csv",
        spec | {"attributes": {"city": {"type": "ordinal", "order": ["Köln", "Łódź"]}}},
        db=tmp_path / "a.duckdb",
    )
    for arguments, expected in [
        (["show", "a.duckdb", 1], b"\\u0141\xf3d\\u017a"),
        (["spec", "a.duckdb"], "Łódź".encode()),
    ]:
        assert status(arguments, tmp_path, ">out") == 0
        assert expected in (tmp_path / "out").read_bytes()


@pytest.mark.slow
@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_output_that_is_cut_short_is_no_success(unbuffered, hiring_db, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONUNBUFFERED", unbuffered)
    before = f"import os; os.dup2(os.open('a.toml', os.O_WRONLY | os.O_CREAT), 1); {file_size_limit(100)}"
    process = start("spec", hiring_db, before=before, cwd=tmp_path)
    assert "Cannot write to standard output, so it is incomplete" in process.communicate()[1]
    assert process.returncode == 2


@pytest.mark.slow
def test_a_full_disk_is_no_success(tmp_path):
    assert status(["--version"], tmp_path, ">/dev/full") == 2


@pytest.mark.parametrize(
    ("error", "expected"),
    [
        (KeyError("postgresql://me:secret@host/db"), 3),
        (EOFError(), 3),
        (SystemExit(1), 3),
        (SystemExit(0), 3),
        (BrokenPipeError(32, "Broken pipe"), 2),
        (click.FileError("a.csv"), 2),
        (click.Abort(), 130),
    ],
)
def test_no_failure_passes_for_a_gate_or_a_success(error, expected, monkeypatch):
    def failing(*arguments, **keywords):
        raise error

    monkeypatch.setattr("icx_sql.api.audit", failing)
    result = cli(*AUDIT)
    assert result.exit_code == expected
    assert ("a fault in icx-sql" in result.stderr) == ("ICX_SQL_TRACEBACK=1" in result.stderr) == (expected == 3)
    assert "Traceback" not in result.stderr
    monkeypatch.setenv("ICX_SQL_TRACEBACK", "1")
    traced = cli(*AUDIT).stderr
    assert ("in failing" in traced) == (expected == 3)
    assert "secret" not in result.stderr + traced


def test_a_library_that_does_not_load_is_a_fault():
    process = start("--version", before="import sys; sys.modules['duckdb'] = None")
    assert "a fault in icx-sql" in process.communicate()[1]
    assert process.returncode == 3
