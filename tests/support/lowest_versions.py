"""`scripts/check-lowest` runs this beside the loans example, on the lowest versions of the dependencies."""

import re
import subprocess
import sys
from importlib.metadata import PackageNotFoundError, requires, version
from pathlib import Path

import duckdb
import httpx
import ibis
import pandas as pd
import psycopg
from packaging.requirements import Requirement
from packaging.version import Version
from site_helpers import serving

import icx_sql


def command(*arguments, status=0):
    done = subprocess.run([sys.executable, "-m", "icx_sql", *arguments], capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done.stdout + done.stderr


def check_versions():
    """A bound that another library pushes up would go untested."""
    for requirement in map(Requirement, requires("icx-sql")):
        bounds = [Version(clause.version) for clause in requirement.specifier if clause.operator == ">="]
        assert bounds or requirement.marker, f"{requirement} has no lower bound."
        try:
            installed = Version(version(requirement.name))
        except PackageNotFoundError:
            continue
        if bounds:
            assert installed.release[:2] == (*bounds[0].release, 0)[:2], f"{requirement} resolved to {installed}."
    assert psycopg.pq.version()


def check_audits():
    command("audit", "loans.csv", "--spec", "loans.toml", "--fail-if", "individuals = 400", status=1)
    assert command("show", "audits.duckdb", "1").startswith("Individual 1")
    assert "[attributes]" in command("init", "loans.csv", "--outcome", "decision", "--positive", "approved")
    Path("bad.toml").write_text('k = "many"\n' + Path("loans.toml").read_text().replace("k = 7", ""))
    assert "Error: " in command("audit", "loans.csv", "--spec", "bad.toml", status=2)

    stored = icx_sql.open_audit("audits.duckdb")
    assert stored.scores.to_ibis().count().execute() == len(stored.scores.to_pandas()) == 400
    with duckdb.connect() as connection:
        connection.execute(icx_sql.compile_sql("loans.csv", "loans.toml"))
        assert connection.sql("SELECT count(*) FROM loans_flagged").fetchone()[0] == len(stored.flagged.to_dicts())

    # With k = 2, only the third person differs from both neighbours.
    people = pd.DataFrame({"x": [20, 21, 22, 80, 81, 82], "y": [0, 0, 1, 1, 1, 1], "city": "Besançon"})
    spec = {"k": 2, "outcome": {"column": "y", "positive": 1}, "attributes": {"x": "numeric"}}
    people.to_excel("people.xlsx", index=False)
    people.to_csv("people.csv", index=False, encoding="cp1252")
    zoned = people.assign(at=pd.Timestamp("2024-01-01", tz="Europe/Paris"))
    people.to_stata("people.dta", write_index=False, version=118)
    for source in (zoned, ibis.memtable(people), "people.xlsx", "people.csv", "people.dta"):
        result = icx_sql.audit(source, spec)
        assert [row["id"] for row in result.flagged.to_dicts()] == [3]
    assert result.check(people[:1].assign(x=83))[0]["neighbours"] == [6, 5]


def check_verdicts():
    """The outcome model is fitted one way for a yes or no, and another for an amount."""
    for name in ("boston", "wages"):
        demo = icx_sql.demos()[name]
        gaps = icx_sql.audit(demo.source, demo.spec).relation("gaps").to_dicts()
        assert [(row["value"], row["verdict"]) for row in gaps] == [("Black", "worse")], gaps


def check_fixout():
    for settings in ({"model": "rf", "smote": True}, {"model": "lr", "explainer": "lime"}):
        result = icx_sql.run_fixout(
            "loans.csv", "loans.toml", db="audits.duckdb", min_sensitive=1, explained_rows=10, **settings
        )
        assert result.findings["shuffle_change_after"] == 0


def check_site():
    with serving("serve", "audits.duckdb") as link, httpx.Client(follow_redirects=True, timeout=60) as browser:
        origin = link.split("/-/")[0]
        closed = ("/-/icx/loans", "/audits/loans_scores", "/audits.json?sql=select+1")
        assert [browser.get(origin + page).status_code for page in closed] == [403] * 3
        browser.get(link).raise_for_status()
        pages = "/flagged /flagged.csv /gaps /groups /situation /comparators /check /fixout /similarity /report.html"
        for page in ("", *pages.split()):
            browser.get(f"{origin}/-/icx/loans{page}").raise_for_status()
        for page in ("loans_scores", "loans_scores.csv?_size=max"):
            browser.get(f"{origin}/audits/{page}").raise_for_status()

        def submit(path, fields, **more):
            hidden = re.findall(r'<input type="hidden" name="(\w+)" value="(.*?)">', browser.get(origin + path).text)
            return browser.post(origin + path, data=dict(hidden) | fields, **more).raise_for_status().text

        assert "Seen twice." in submit("/-/icx/loans/individual/1", {"status": "justified", "note": "Seen twice."})
        assert "applicant_id" in submit("/-/icx/-/new", {}, files={"file": ("a.csv", Path("loans.csv").read_bytes())})


if __name__ == "__main__":
    check_versions()
    check_audits()
    check_verdicts()
    check_fixout()
    check_site()
    print("Audits, FixOut and the site work on the lowest declared versions.")
