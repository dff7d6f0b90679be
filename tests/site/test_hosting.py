"""Names that SQLite dislikes, odd addresses, permissions, and what the site keeps of earlier work."""

import gzip
import re
import shutil
import sqlite3
import tomllib
from contextlib import closing
from html import unescape

import httpx
import pytest
from helpers import FORMAT_1
from reviewing import SPEC, downloaded, numbered, people, review, run, visiting
from site_helpers import configured, serving

import icx_sql

PAGES = ["", "/flagged", "/individuals", "/individual/1", "/tied/1", "/reviews", "/similarity", "/groups"]
PAGES += ["/situation", "/sensitivity", "/flagged.csv", "/reviews.csv", "/report.html"]


@pytest.fixture
def db(tmp_path):
    run(tmp_path / "audits.duckdb", numbered(people()), protected={"town": {}}, situation=True)
    return tmp_path / "audits.duckdb"


def test_columns_that_differ_only_in_case(postgres, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    import psycopg

    with psycopg.connect(postgres, autocommit=True) as connection:
        connection.execute(
            'CREATE SCHEMA two_ages; CREATE TABLE two_ages.people AS SELECT n AS id, 100 + n AS "Age", n * n AS age, '
            "n % 2 AS y FROM generate_series(1, 12) AS n"
        )
    spec = SPEC | {"name": "loans", "id": "id", "attributes": {"age": "numeric"}}
    icx_sql.audit(postgres, spec, table="two_ages.people", schema="two_ages")
    with visiting(postgres, schema="two_ages") as officer:
        review(officer, 3, "seen")
        assert [page for page in PAGES if officer.get(f"/-/icx/loans{page}").status_code != 200] == []
        (row,) = downloaded(officer.get("/-/icx/loans/individuals.csv", column="age_2", op="is", value=9))
        assert (row["id"], row["Age"], row["age_2"], row["review_status"]) == ("3", "103", "9", "unjustified")


def test_an_audit_whose_name_sqlite_reserves(tmp_path):
    run(tmp_path / "audits.duckdb", numbered(people()), name="sqlite_x", protected={"town": {}}, situation=True)
    with visiting(tmp_path / "audits.duckdb") as officer:
        assert [page for page in PAGES if officer.get(f"/-/icx/sqlite_x{page}").status_code != 200] == []
        links = set(re.findall(r'href="(/audits/[^"?]*sqlite_x[^"?]*)"', officer.get("/audits").text))
        officer.client.follow_redirects = True
        assert {officer.get(link).status_code for link in links} == {200}


def test_any_key_in_a_query(db):
    keys = ["self", "audit", "individual", "parts", "query", "name", "caller", "context", "_loop_vars", "__self", "id"]
    query = "&".join(f"{key}=1" for key in keys)
    with visiting(db) as officer:
        for page in PAGES:
            assert officer.get(f"/-/icx/loans{page}?{query}").status_code == 200, page


@pytest.mark.parametrize("level", ["instance", "database", "table", "no SQL"])
def test_the_database_page_and_example_queries_under_permissions(db, level):
    with visiting(db) as anyone:
        links = set(re.findall(r'href="(/audits/[^"?/]+)"', anyone.get("/audits").text))
        tables = {f"/audits/{table['name']}" for table in anyone.get("/audits.json").json()["tables"]}
        queries = {link for link in links - tables if "components" not in link and not link.endswith((".db", ".json"))}
    assert queries
    only = {"allow": {"id": "officer"}}
    config = {
        "instance": only,
        "database": {"databases": {"audits": only}},
        "table": {"databases": {"audits": {"tables": {"loans_individuals": only}}}},
        "no SQL": {"allow_sql": False},
    }[level]
    with visiting(db, **configured(config)) as officer:
        assert [path for path in ["/audits", *queries] if officer.get(path).status_code != 200] == []
    if level != "no SQL":
        with visiting(db, "other", **configured(config)) as other:
            assert {other.get(path).status_code for path in queries} == {403}


def test_two_sites_in_one_browser_both_stay_signed_in(db, tmp_path):
    second = shutil.copyfile(db, tmp_path / "second.duckdb")
    with serving("serve", db) as one, serving("serve", second) as two, httpx.Client(trust_env=False) as browser:
        forms = {}
        for link in (one, two):
            browser.get(link, timeout=60)
            page = link.split("/-/icx")[0] + "/-/icx/loans/individual/1"
            hidden = re.findall(r'hidden" name="(\w+)" value="(.*?)">', browser.get(page, timeout=60).text)
            forms[page] = {key: unescape(value) for key, value in hidden} | {"status": "open", "note": page}
        for page, form in forms.items():
            assert browser.post(page, data=form, timeout=60).status_code == 303
            assert [each["note"] for each in browser.get(f"{page}.json", timeout=60).json()["reviews"]] == [page]


def test_a_snapshot_in_the_first_layout_is_copied_afresh(tmp_path):
    db = tmp_path / "audits.duckdb"
    db.write_bytes(gzip.decompress((FORMAT_1 / "audits.duckdb.gz").read_bytes()))
    (export,) = FORMAT_1.glob("export.sqlite*")
    snapshot = db.with_suffix(".snapshot.sqlite")
    snapshot.write_bytes(gzip.decompress(export.read_bytes()))
    with closing(sqlite3.connect(snapshot)) as connection:
        names = [name for (name,) in connection.execute("SELECT name FROM icx_audits")]
        connection.executescript(f"DELETE FROM {names[0]}_scores")
    with visiting(db) as officer:
        for name in names:
            expected = len(icx_sql.open_audit(db, name).relation("scores").to_dicts())
            assert officer.json(f"/-/icx/{name}/individuals")["total"] == expected > 0


def test_the_similarity_form_keeps_how_the_file_was_read(tmp_path):
    source, db = tmp_path / "people.csv", tmp_path / "audits.duckdb"
    source.write_text("x;income;y\n1;1.000;1\n2;2.500;0\n3;900;1\n4;12.000;0\n")
    spec = SPEC | {"name": "loans", "k": 1, "attributes": {"x": "numeric"}}
    icx_sql.audit(source, spec, db=db, decimal=",")
    with visiting(db) as officer:
        path = "/-/icx/loans/similarity"
        form = officer.json(path)["fields"] | {"use_1": "on", "type_1": "numeric"}
        assert tomllib.loads(officer.submit(path, form | {"action": "download"}).text)["reading"]["decimal"] == ","
        officer.finish(officer.submit(path, form))
        stored = tomllib.loads(officer.get("/-/icx/loans_2/spec.toml").text)
    assert stored["reading"]["decimal"] == ","
    assert stored["attributes"]["income"]["range"] == [900, 12000]
