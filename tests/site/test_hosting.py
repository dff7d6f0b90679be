"""Names that SQLite dislikes, odd addresses, permissions, and what the site keeps of earlier work."""

import re
import shutil
import sqlite3
import tomllib
from contextlib import closing

import httpx
import pytest
from reviewing import SPEC, copy_of, downloaded, numbered, people, review, run, started, visiting
from site_helpers import LiveSite, Visitor, configured, hidden_fields

import icx_sql
from datasette_icx_sql import server
from datasette_icx_sql.site import Site

PAGES = ["", "/flagged", "/individuals", "/individual/1", "/tied/1", "/reviews", "/similarity", "/groups"]
PAGES += ["/situation", "/sensitivity", "/flagged.csv", "/reviews.csv", "/report.html"]


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    db = tmp_path_factory.mktemp("hosting") / "audits.duckdb"
    run(db, numbered(people()), protected={"town": {}}, situation=True)
    return db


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


@pytest.mark.slow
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


def test_the_database_page_and_example_queries_under_permissions(db):
    only = {"allow": {"id": "officer"}}
    configs = [
        only,
        {"databases": {"audits": only}},
        {"databases": {"audits": {"tables": {"loans_individuals": only}}}},
    ]
    with started(db) as site:
        anyone = Visitor(site, "anyone")
        links = set(re.findall(r'href="(/audits/[^"?/]+)"', anyone.get("/audits").text))
        tables = {f"/audits/{table['name']}" for table in anyone.get("/audits.json").json()["tables"]}
        queries = {link for link in links - tables if "components" not in link and not link.endswith((".db", ".json"))}
        assert queries
        for config in [*configs, {"allow_sql": False}]:
            limited = server.build(Site.of(site).workspace, **configured(config))
            officer, other = Visitor(limited, "officer"), Visitor(limited, "other")
            assert [path for path in ["/audits", *queries] if officer.get(path).status_code != 200] == [], config
            assert config not in configs or {other.get(path).status_code for path in queries} == {403}, config


@pytest.mark.slow
def test_two_sites_in_one_browser_both_stay_signed_in(db, tmp_path):
    first, second = (LiveSite(shutil.copyfile(db, tmp_path / f"{name}.duckdb")) for name in ("first", "second"))
    with first, second, httpx.Client(trust_env=False, timeout=60) as client:
        forms = {}
        for site in (first, second):
            client.get(site.link())
            page = site.url("/loans/individual/1")
            forms[page] = hidden_fields(client.get(page)) | {"status": "open", "note": page}
        for page, form in forms.items():
            assert client.post(page, data=form).status_code == 303
            assert [each["note"] for each in client.get(f"{page}.json").json()["reviews"]] == [page]


def test_a_snapshot_in_another_layout_is_copied_afresh(db, tmp_path):
    with started(db):
        copy = copy_of(db, tmp_path)
    with closing(sqlite3.connect(copy.with_suffix(".snapshot.sqlite"))) as connection:
        connection.executescript("DELETE FROM loans_scores; PRAGMA user_version = 1")
    with visiting(copy) as officer:
        assert len(officer.json("/-/icx/loans/individuals")["rows"]) == 50


@pytest.mark.slow
def test_the_similarity_form_keeps_how_the_file_was_read(tmp_path):
    source, db = tmp_path / "people.csv", tmp_path / "audits.duckdb"
    source.write_text("x;income;y\n1;1.000;1\n2;2.500;0\n3;900;1\n4;12.000;0\n")
    spec = SPEC | {"name": "loans", "k": 1, "scorecard": False, "attributes": {"x": "numeric"}}
    icx_sql.audit(source, spec, db=db, decimal=",")
    with visiting(db) as officer:
        path = "/-/icx/loans/similarity"
        form = officer.json(path)["fields"] | {"use_1": "on", "type_1": "numeric"}
        assert tomllib.loads(officer.submit(path, form | {"action": "download"}).text)["reading"]["decimal"] == ","
        officer.finish(officer.submit(path, form))
        stored = tomllib.loads(officer.get("/-/icx/loans_2/spec.toml").text)
    assert stored["reading"]["decimal"] == ","
    assert stored["attributes"]["income"]["range"] == [900, 12000]
