"""Files are their owner's alone, no copy outlives its run, and nothing is replaced unless that was asked for."""

import os
import shutil
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import duckdb
import pandas as pd
import pytest
from form_helpers import Filling
from helpers import HIRING, cli, everything_in, shared_audit, start
from marked import own_temporary_folder
from reviewing import numbered, people, put_audit, review, run, visiting

import icx_sql

FLAGS = ["--outcome", "shortlisted", "--positive", "1"]
AUDIT = ["audit", "src.csv", "--spec", "spec.toml", "--no-scorecard"]


@pytest.fixture
def here(tmp_path, monkeypatch):
    """A working folder with a table and its spec, under a umask that hides nothing."""
    own_temporary_folder(tmp_path / "temporary", monkeypatch)
    (folder := tmp_path / "work").mkdir()
    monkeypatch.chdir(folder)
    for original, name in zip(HIRING, ("src.csv", "spec.toml"), strict=True):
        shutil.copyfile(original, name)
        Path(name).chmod(0o600)
    before = os.umask(0)
    yield folder
    assert os.umask(before) == 0


def open_to_others(*folders):
    """What is inside a private folder is out of reach, whatever its own mode."""
    return [path.name for folder in folders for path in folder.iterdir() if path.stat().st_mode & 0o077]


def succeeds(*arguments):
    result = cli(*arguments)
    assert result.exit_code == 0, result.stderr


def test_a_check_from_another_folder_does_not_replace_the_source(here, monkeypatch):
    succeeds(*AUDIT)
    (here / "sub").mkdir()
    monkeypatch.chdir("sub")
    shutil.copyfile(HIRING[0], "new.csv")
    assert cli("check", "../audits.duckdb", "new.csv", "-o", "../src.csv").exit_code == 2
    assert (here / "src.csv").read_bytes() == HIRING[0].read_bytes()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "output", "replaces_its_own"),
    [
        ("check audits.duckdb src.csv -o", "out.csv", True),
        ("check audits.duckdb src.csv -o", "out.json", True),
        ("report audits.duckdb -o", "out.html", True),
        ("snapshot audits.duckdb -o", "out.sqlite", True),
        ("fixout more.csv --spec more.toml --model lr --explained-rows 5 --save", "out.pkl", True),
        ("shortfalls audits.duckdb --name pay -o", "out.csv", False),
        ("init src.csv --outcome shortlisted --positive 1 -o", "out.toml", False),
    ],
)
def test_a_command_replaces_only_its_own_output(here, command, output, replaces_its_own):
    Path("more.csv").write_text("x,sex,y\n" + "".join(f"{n},{'fm'[n % 2]},{n // 20}\n" for n in range(40)))
    Path("more.toml").write_text(
        'scorecard = false\noutcome = {column = "y", positive = 1}\n'
        'attributes = {x = "numeric"}\nprotected = {sex = {}}'
    )
    if "shortfalls" in command:
        amount = {"outcome": {"column": "x", "better": "higher", "tolerance": 1}, "attributes": {"y": "numeric"}}
        icx_sql.audit("more.csv", amount, db="audits.duckdb", name="pay", scorecard=False)
    elif "audits.duckdb" in command:
        shutil.copyfile(shared_audit(*HIRING), "audits.duckdb")
    arguments, theirs = [*command.split(), output], Path(output)
    theirs.write_text("id,name\n1,mine\n")
    refused = cli(*arguments)
    assert (refused.exit_code, theirs.read_text()) == (2, "id,name\n1,mine\n")
    assert "pass --force" in refused.stderr

    succeeds(*arguments, "--force")
    assert b"1,mine" not in theirs.read_bytes()
    assert theirs.stat().st_mode & 0o777 == 0o600
    theirs.chmod(0o640)
    assert (cli(*arguments).exit_code, theirs.stat().st_mode & 0o777) == (0 if replaces_its_own else 2, 0o640)
    read = Path(arguments[1])
    before = read.read_bytes()
    assert (cli(*command.split(), read, "--force").exit_code, read.read_bytes()) == (2, before)


@pytest.mark.parametrize("name", ["src.csv", "spec.toml", "notes.duckdb"])
def test_db_names_no_file_of_another_kind(here, name):
    Path("notes.duckdb").write_text("mine")
    before = Path(name).read_bytes()
    assert (cli(*AUDIT, "--db", name).exit_code, Path(name).read_bytes()) == (2, before)


@pytest.mark.slow
def test_an_unnamed_audit_does_not_replace_that_of_another_outcome(here):
    succeeds(*AUDIT)
    pd.read_csv("src.csv").head(5).to_csv("next.csv", index=False)
    pd.read_csv("src.csv").rename(columns={"shortlisted": "promoted"}).to_csv("other.csv", index=False)
    other = ["--outcome", "promoted", "--positive", "1"]
    succeeds("init", "other.csv", *other, "-o", "drafted.toml")
    before = everything_in("audits.duckdb")
    for definition in (other, ["--spec", "drafted.toml"]):
        refused = cli("audit", "other.csv", *definition)
        assert (refused.exit_code, "--name audit" in refused.stderr) == (2, True)
    with pytest.raises(icx_sql.AuditError, match=r"an audit of 'shortlisted' in src\.csv"):
        icx_sql.audit(pd.read_csv("other.csv"), "drafted.toml", db="audits.duckdb")
    assert everything_in("audits.duckdb") == before

    succeeds("audit", "next.csv", "--spec", "spec.toml", "--no-scorecard")
    succeeds("audit", "other.csv", *other, "--no-scorecard", "--name", "audit")
    assert [audit["outcome"] for audit in icx_sql.list_audits("audits.duckdb")] == ["promoted"]


def test_the_demo_does_not_replace_an_audit_of_its_name(here):
    succeeds(*AUDIT, "--name", "german")
    refused = cli("demo", "--no-serve")
    assert (refused.exit_code, [audit["source"] for audit in icx_sql.list_audits("audits.duckdb")]) == (2, ["src.csv"])
    assert "another --db" in refused.stderr


@pytest.mark.slow
def test_an_unnamed_repair_does_not_replace_that_of_another_outcome(here):
    spec = {"scorecard": False, "outcome": {"column": "y", "positive": 1}, "protected": {"town": {}}}
    pd.DataFrame(people()).to_csv("first.csv", index=False)
    pd.DataFrame(people()).rename(columns={"y": "z"}).to_csv("second.csv", index=False)
    icx_sql.run_fixout("first.csv", spec, "lr", db="audits.duckdb", explained_rows=5)
    spec["outcome"]["column"] = "z"
    with pytest.raises(icx_sql.AuditError, match=r"an audit of 'y' in first\.csv"):
        icx_sql.run_fixout("second.csv", spec, "lr", db="audits.duckdb", explained_rows=5)


@pytest.mark.slow
def test_every_file_is_made_for_its_owner(here):
    run("audits.duckdb", people(), scorecard=False)
    with visiting("audits.duckdb") as officer:
        review(officer, 1, "note")
        for command in ("report audits.duckdb -o a.html", "snapshot audits.duckdb -o export.sqlite"):
            succeeds(*command.split())
        form = Filling(officer, here / "src.csv", outcome="shortlisted", outcome_positive="1")
        officer.finish(form.send("run", scorecard="off"))
        assert open_to_others(here, here.parent / "temporary") == []
    succeeds("check", "audits.duckdb", "src.csv", "--name", form.fields["name"][0], "-o", "checked.csv")
    succeeds("init", "src.csv", *FLAGS, "-o", "drafted.toml")
    succeeds("dbt", "src.csv", "--spec", "spec.toml", "-o", "project")
    made = {path.name for path in here.iterdir()}
    assert made >= {"audits.uploads", "audits.runs.sqlite", "audits.reviews.sqlite", "export.reviews.sqlite"}
    assert open_to_others(here, *(path for path in here.rglob("*") if path.is_dir())) == []


@pytest.mark.slow
def test_the_log_and_the_spill_are_private_too(here):
    """While the caller has the file open, its log stays after the run."""
    seen = []

    def look(stage, share):
        if stage == "Writing the results" and not seen:
            callers.execute("SET memory_limit = '30MB'; CREATE TEMP TABLE t AS SELECT random() FROM range(6_000_000)")
            seen.extend(path for path in here.rglob("*.tmp") if path.is_file())
            assert open_to_others(here) == []
            callers.execute("DROP TABLE t; RESET memory_limit")

    succeeds(*AUDIT)
    Path("audits.duckdb").chmod(0o600)
    with duckdb.connect("audits.duckdb") as callers:
        icx_sql.audit("src.csv", "spec.toml", db="audits.duckdb", scorecard=False, progress=look)
        assert seen
        assert (Path("audits.duckdb.wal").exists(), open_to_others(here)) == (True, [])
        # The caller can still spill, though the run that chose the folder is over.
        callers.execute("SET memory_limit = '30MB'; CREATE TEMP TABLE t AS SELECT random() FROM range(6_000_000)")


@pytest.mark.slow
def test_a_shared_database_stays_shared_but_old_side_files_do_not(here):
    put_audit("audits.duckdb", numbered(people()))
    with visiting("audits.duckdb") as officer:
        review(officer, 1, "note")
    modes = {"duckdb": 0o640, "reviews.sqlite": 0o640, "snapshot.sqlite": 0o600}
    for ending in modes:
        Path(f"audits.{ending}").chmod(0o640 if ending == "duckdb" else 0o644)
    run("audits.duckdb", people(seed=2), scorecard=False)
    with visiting("audits.duckdb"):
        assert {ending: Path(f"audits.{ending}").stat().st_mode & 0o777 for ending in modes} == modes


def paused_on_a_zip(*more):
    """A run that has unpacked its table, and waits."""
    with zipfile.ZipFile("x.zip", "w") as archive:
        archive.write("src.csv")
    pause = (
        "import time; from icx_sql.runs.run import Run; "
        "Run.search = lambda *_: (print(flush=True), [time.sleep(0.1) for _ in range(3000)]); "
        "[signal.signal(number, signal.SIG_DFL) for number in (signal.SIGTERM, signal.SIGHUP)]"
    )
    process = start("audit", "x.zip", "--spec", "spec.toml", "--no-scorecard", *more, before=pause)
    assert process.stdout.readline() == "\n", process.stderr.read()
    return process


def left_over(here):
    """Jinja keeps our compiled templates, which hold no one's rows."""
    temporary = [path for path in (here.parent / "temporary").iterdir() if "jinja2-cache" not in path.name]
    return sorted([*temporary, *here.glob(".*"), *here.glob("*.tmp")])


@pytest.mark.slow
@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGHUP], ids=["SIGTERM", "SIGHUP"])
@pytest.mark.parametrize("command", ["audit", "serve"])
def test_a_signal_leaves_no_copy(here, command, ending):
    if command == "audit":
        process = paused_on_a_zip()
    else:
        shutil.copyfile(shared_audit(*HIRING), "audits.duckdb")
        process = start("serve", "audits.duckdb", "--port", 0, before="signal.signal(signal.SIGHUP, signal.SIG_DFL)")
        assert any("Ctrl-C" in line for line in process.stdout)
    assert left_over(here)
    process.send_signal(ending)
    said = process.communicate()[1]
    assert (process.returncode, left_over(here), "Traceback" in said) == (-ending, [], False), said


@pytest.mark.slow
def test_the_next_run_clears_what_its_owners_killed_run_left_and_nothing_else(here, monkeypatch):
    stat = Path.stat

    def as_anothers(path, **options):
        # Only root could give the folders away.
        found = stat(path, **options)
        return os.stat_result((*found[:4], found.st_uid + 1, *found[5:])) if path in left else found

    with paused_on_a_zip("--db", "live.duckdb") as live:
        try:
            for name in ("icx-sql-checkout", ".icx-sql-notes"):
                (here.parent / "temporary" / name).mkdir()
            others = left_over(here)
            with paused_on_a_zip() as killed:
                killed.kill()
            left = left_over(here)
            assert len(left) > len(others)
            with monkeypatch.context() as patch:
                patch.setattr(Path, "stat", as_anothers)
                succeeds(*AUDIT)
            assert left_over(here) == left
            succeeds(*AUDIT)
            assert left_over(here) == others
        finally:
            live.kill()


@pytest.mark.slow
def test_python_keeps_its_signal_handlers(here):
    script = (
        "import signal, icx_sql; icx_sql.audit('src.csv', 'spec.toml', db='a.duckdb', scorecard=False); "
        "icx_sql.remove_audit('a.duckdb', 'audit'); assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL"
    )
    assert (subprocess.run([sys.executable, "-c", script], check=False).returncode, left_over(here)) == (0, [])
