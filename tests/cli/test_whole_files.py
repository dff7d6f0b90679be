"""A file that the command writes appears whole or not at all."""

import pytest
from helpers import HIRING, cli, start

import icx_sql
from icx_sql.files import write_whole

CSV, SPEC = HIRING


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def fails_and_changes_nothing(folder, limit, *arguments):
    earlier = contents(folder)
    limited = f"resource.setrlimit(resource.RLIMIT_FSIZE, ({limit}, {limit}))"
    process = start(*arguments, before=limited, cwd=folder)
    assert "File too large" in process.communicate()[1]
    assert process.returncode == 2
    assert contents(folder) == earlier


@pytest.mark.slow
def test_a_report_that_does_not_fit_leaves_the_earlier_one(hiring_db, tmp_path):
    assert cli("report", hiring_db, "-o", tmp_path / "a.html").exit_code == 0
    fails_and_changes_nothing(tmp_path, 4096, "report", hiring_db, "-o", "a.html")


@pytest.mark.slow
def test_a_spec_that_does_not_fit_leaves_no_file(tmp_path):
    fails_and_changes_nothing(tmp_path, 100, "init", CSV, "--outcome", "shortlisted", "--positive", 1, "-o", "a.toml")


@pytest.mark.slow
def test_a_dbt_export_that_does_not_fit_leaves_the_project_as_it_was(tmp_path):
    (tmp_path / "models").mkdir()
    (tmp_path / "models/mine.sql").write_text("SELECT 1")
    # The first models are smaller than this, and a later one is larger.
    fails_and_changes_nothing(tmp_path, 8192, "dbt", CSV, "--spec", SPEC, "-o", ".")


@pytest.mark.slow
def test_a_model_that_does_not_fit_leaves_the_earlier_one(tmp_path):
    (tmp_path / "model.pkl").write_bytes(b"earlier")
    # The database must fit, so the model is made larger than it.
    (tmp_path / "large.py").write_text(
        "from sklearn.naive_bayes import GaussianNB\n"
        "class Large(GaussianNB):\n"
        "    def __getstate__(self):\n"
        "        return {'ballast': bytes(2**26)}\n"
    )
    (tmp_path / "a.csv").write_text("x,sex,y\n" + "".join(f"{n},{'fm'[n % 2]},{n // 20}\n" for n in range(40)))
    (tmp_path / "a.toml").write_text(
        'outcome = {column = "y", positive = 1}\nattributes = {x = "numeric"}\nprotected = {sex = {}}\n'
        "scorecard = false"
    )
    process = start(
        *("fixout", "a.csv", "--spec", "a.toml", "--model", "large.py:Large", "--save", "model.pkl"),
        *("--force", "--explained-rows", 5),
        before="resource.setrlimit(resource.RLIMIT_FSIZE, (2**26, 2**26))",
        cwd=tmp_path,
    )
    assert "Cannot write model.pkl: File too large" in process.communicate()[1]
    assert process.returncode == 2
    assert (tmp_path / "model.pkl").read_bytes() == b"earlier"
    assert list(tmp_path.glob(".*")) == []


def test_a_replaced_file_keeps_its_permissions_and_its_links(tmp_path):
    (tmp_path / "a.html").touch(0o600)
    (tmp_path / "link.html").symlink_to("a.html")
    write_whole(tmp_path / "link.html", "Łódź")
    assert (tmp_path / "a.html").read_bytes() == "Łódź".encode()
    assert (tmp_path / "a.html").stat().st_mode & 0o777 == 0o600
    with pytest.raises(icx_sql.AuditError, match=r"Cannot write .*Not a directory"):
        write_whole(tmp_path / "a.html/b.html", "")
