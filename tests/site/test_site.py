"""The pages, on whichever Datasette is installed."""

import re
import sqlite3
import subprocess
import sys
import tomllib
from datetime import datetime
from html import unescape
from urllib.parse import quote

import duckdb
import pyarrow as pa
import pytest
from datasette.app import Datasette
from helpers import HIRING, cli, five
from oracle import Oracle, metrics
from random_cases import random_case
from reviewing import copy_of, downloaded, started
from site_helpers import Visitor, configured

import icx_sql
from datasette_icx_sql import forms, server
from datasette_icx_sql.site import Site

MARKUP = "<img src=x onerror=alert(1)>"
ODD_IDS = ["a/b c", "..", "x.json", "x", MARKUP, "=1+1", "50%25", "é?#"]
ROWS, SPEC = random_case(7, rows=150)
SPEC = {**SPEC, "name": "mixed", "k": 10, "delta": 0.5, "protected": {"group": {}}}
PAGES = ["", "/flagged", "/individuals", "/individual/0", "/reviews", "/similarity"]
PAGES += ["/groups", "/situation", "/sensitivity", "/compare/mixed"]
FILES = ["/flagged.csv", "/individuals.csv", "/reviews.csv", "/spec.toml", "/report.html", "/compare/mixed.csv"]


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    db = tmp_path_factory.mktemp("site") / "audits.duckdb"
    icx_sql.audit(*HIRING, db=db, name="hiring")
    icx_sql.audit(pa.Table.from_pylist(ROWS), SPEC, db=db)
    odd = {
        "id": ODD_IDS,
        f"={MARKUP}": [MARKUP, "@SUM(1)"] * 4,
        "x": [-1.5, *range(7)],
        "y": [MARKUP, "no", "no", "no"] * 2,
    }
    attributes = {f"={MARKUP}": "nominal", "x": "numeric"}
    spec = {"name": "odd", "id": "id", "k": 2, "outcome": {"column": "y", "positive": "no"}, "attributes": attributes}
    icx_sql.audit(pa.table(odd), {**spec, "protected": {f"={MARKUP}": {}}}, db=db, situation=True)
    days = [datetime(2024, month, 1, 12) for month in (1, 6, 7, 12)]
    rows = {"degree": ["school", "College", "master", "school"], "on": days, "note": list("abcd"), "y": [0, 1] * 2}
    attributes = {"degree": {"type": "ordinal", "order": ["school", "college", "master"]}}
    spec = {"name": "levels", "k": 1, "outcome": {"column": "y", "positive": 1}, "attributes": attributes}
    icx_sql.audit(pa.table(rows), spec, db=db, scorecard=False)
    with started(db):
        return db


@pytest.fixture(scope="module")
def shared_site(stored, tmp_path_factory):
    with started(copy_of(stored, tmp_path_factory.mktemp("shared"))) as site:
        yield site


@pytest.fixture
def site(request, shared_site, stored, tmp_path):
    """A test that asks for `workspace` gets a site of its own, which it may change."""
    if "workspace" not in request.fixturenames:
        yield shared_site
        return
    with started(copy_of(stored, tmp_path)) as own:
        yield own


@pytest.fixture
def workspace(site):
    return Site.of(site).workspace


@pytest.fixture
def officer(site):
    return Visitor(site, "officer")


def test_every_page_answers_as_html_and_json(officer):
    for path in ["/-/icx", "/-/icx/-/new", "/-/icx/-/data/german", *(f"/-/icx/hiring{page}" for page in PAGES)]:
        page = officer.get(path).text
        assert re.search("<h1[ >]", page), path
        assert officer.get(f"{path}.json").json() == officer.json(path), path
        assert not re.search(r'(src|href)="(https?:)?//', page)


@pytest.mark.parametrize(("delta", "penalty"), [(0.5, -1), (0.7, -0.25), (0.3, 0), (1, -0.1)])
def test_another_threshold_gives_the_oracles_metrics(officer, delta, penalty):
    scores = [score["consistency"] for score in Oracle(ROWS, SPEC).scores().values()]
    expected, page = metrics(scores, delta, penalty), officer.json("/-/icx/mixed", delta=delta, penalty=penalty)
    assert five(page["metrics"]) == pytest.approx(expected, abs=1e-14)
    assert sum(bar["flagged"] for bar in page["histogram"]) == expected["licc"]
    assert officer.json("/-/icx/mixed/flagged", delta=delta)["total"] == expected["licc"]


def test_the_hiring_case(officer):
    page = officer.json("/-/icx/hiring/individual/0")
    assert [(other["id"], other["distance"]) for other in page["comparison"]["others"]] == [
        (3, 0.5),
        (4, 0.5),
        (5, 0.5),
    ]
    assert [sum(other["components"].values()) for other in page["comparison"]["others"]] == [0.5] * 3
    assert "while 3 of the 3 most similar got" in page["verdict"]
    assert page["flagged"]


def test_next_and_previous_step_through_the_list(officer):
    listed = [row["id"] for row in downloaded(officer.get("/-/icx/mixed/flagged.csv", outcome=0))]
    assert len(listed) > 5
    for before, own, after in zip([None, *listed], listed, [*listed[1:], None], strict=False):
        page = officer.json(f"/-/icx/mixed/individual/{own}", outcome=0)
        assert [step if step is None else str(step) for step in (page["previous"], page["next"])] == [before, after]


def test_filters_sorting_and_paging(officer):
    audited = Oracle(ROWS, SPEC).rows
    wanted = [row["id"] for row in audited if row["region"] == "north" and row["group"] != "a"]
    query = {"column": ["region", "group"], "op": ["is", "not"], "value": [" NORTH", "a"], "sort": "id", "desc": 1}
    assert [row["id"] for row in officer.json("/-/icx/mixed/individuals", **query)["rows"]] == wanted[::-1]
    pages = [officer.json("/-/icx/mixed/individuals", page=page, sort="id")["rows"] for page in (1, 2, 3)]
    assert [row["id"] for page in pages for row in page] == [row["id"] for row in audited]
    assert len(downloaded(officer.get("/-/icx/mixed/individuals.csv"))) == len(audited)


def test_at_least_follows_levels_and_dates_or_refuses(officer):
    def ids(column, op, value):
        page = officer.get("/-/icx/levels/individuals.json", column=column, op=op, value=value, sort="id")
        return [row["id"] for row in page.json()["rows"]] if page.status_code == 200 else page.status_code

    assert [ids("degree", "min", "college"), ids("on", "max", "2024-07-01")] == [[2, 3], [1, 2, 3]]
    assert [ids("note", "min", "b"), ids("on", "min", "01/07/2024")] == [400, 400]


def test_bad_urls_get_a_message(officer):
    for path in ("/-/icx/nothing", "/-/icx/hiring/individual/99", "/-/icx/hiring/individual/0 OR 1", "/-/icx/-/run/x"):
        assert officer.get(path).status_code == 404, path
    assert "Give a number from 0 to 1" in officer.get("/-/icx/hiring", delta=7).text
    response = officer.get("/-/icx/hiring/individuals", column="experience", op="min", value="1; DROP")
    assert (response.status_code, 'value="1; DROP"' in response.text) == (400, True)
    assert officer.get("/-/icx/hiring/individuals", sort='id"; --').status_code == 400


def test_odd_ids_work_and_markup_stays_text(officer):
    listing = officer.get("/-/icx/odd/individuals").text
    links = [unescape(link) for link in re.findall(r'<th scope="row"><a href="(.*?)">', listing)]
    seen = [unescape(re.search(r"<h1>Individual (.*?) <span", officer.get(link).text)[1]) for link in links]
    assert sorted(seen) == sorted(ODD_IDS)
    officer.submit(f"/-/icx/odd/individual/{quote(MARKUP)}", {"status": "open", "note": MARKUP})
    for path in [*links, "/audits/odd_scores", *(f"/-/icx/odd{page}" for page in [*PAGES, "/report.html"])]:
        assert "<img" not in officer.get(path).text, path
    rows = downloaded(officer.get("/-/icx/odd/individuals.csv"))
    assert {"'=1+1", "a/b c"} <= {row["id"] for row in rows}
    assert {row[f"'={MARKUP}"] for row in rows} == {MARKUP, "'@SUM(1)"}
    assert "-1.5" in {row["x"] for row in rows}


def test_relations_are_ordinary_tables(site, officer):
    workspace = Site.of(site).workspace
    assert 'href="/audits"' in officer.get("/").text
    table = officer.get("/audits/hiring_scores").text
    assert '<a href="/-/icx/hiring/individual/3">3</a>' in table
    assert "Whether consistency is below delta" in table
    assert "facet-results" in table
    assert "the worse off, least consistent first" in officer.get("/audits").text
    assert len(officer.get("/audits/hiring_differences.json", id=0).json()["rows"]) == 3
    with sqlite3.connect(workspace.snapshot) as snapshot:
        assert snapshot.execute("SELECT type FROM sqlite_master WHERE name = 'mixed_components'").fetchone() == (
            "view",
        )
        copied = snapshot.execute("SELECT * FROM mixed_components ORDER BY 1, 2, 3").fetchall()
    original = icx_sql.open_audit(workspace.db, "mixed").components.to_dicts()
    assert [row[-1] for row in copied] == [row["distance"] for row in original]


def test_reviews_are_kept_and_notice_a_changed_case(officer, workspace):
    case = "/-/icx/hiring/individual/0"
    for status in ("open", "unjustified"):
        assert officer.submit(case, {"status": status, "note": f"={status}"}).status_code == 303
    refused = officer.submit(case, {"status": "perhaps", "note": "Keep this"})
    assert (refused.status_code, "Keep this" in refused.text) == (400, True)

    def history():
        return [(r["status"], r["author"], r["changed"]) for r in officer.json(case)["reviews"]]

    for k, changed in ((3, False), (2, True)):
        icx_sql.audit(*HIRING, db=workspace.db, name="hiring", k=k)
        workspace.refresh()
        assert history() == [("unjustified", "officer", changed), ("open", "officer", changed)]
    assert [row["note"] for row in downloaded(officer.get("/-/icx/hiring/reviews.csv", latest=1))] == ["'=unjustified"]
    totals = [
        officer.json("/-/icx/hiring/individuals", review=r)["total"] for r in ("unjustified", "open", "unreviewed")
    ]
    assert totals == [1, 0, 5]
    with sqlite3.connect(workspace.reviews.path) as file, pytest.raises(sqlite3.IntegrityError, match="append-only"):
        file.execute("DELETE FROM reviews")


def test_writing_needs_an_actor_and_a_token(site, workspace):
    stranger, officer, other = Visitor(site), Visitor(site, "officer"), Visitor(site, "other")
    others_token = re.search(r'name="icx_token" value="(.*?)"', other.get("/-/icx/-/new").text)[1]
    for path in (
        "/-/icx/hiring/individual/0",
        "/-/icx/hiring/similarity",
        "/-/icx/-/new",
        "/-/icx/-/data/german/similarity",
    ):
        assert stranger.post(path, {"status": "open", "icx_token": others_token}).status_code == 403
        assert officer.post(path, {"status": "open"}).status_code == 403
        assert officer.submit(path, {"status": "open", "icx_token": others_token}).status_code == 403
    assert stranger.get("/-/icx/-/sign-in", token="guess").status_code == 403
    assert not workspace.reviews.path.exists()


@pytest.mark.parametrize("level", ["instance", "database", "table"])
def test_every_route_honours_allow_blocks(site, level):
    only = {"allow": {"id": "officer"}}
    config = {
        "instance": only,
        "database": {"databases": {"audits": only}},
        "table": {"databases": {"audits": {"tables": {"hiring_individuals": only}}}},
    }[level]
    site = server.build(Site.of(site).workspace, **configured(config))
    officer, other = Visitor(site, "officer"), Visitor(site, "other")
    for path in (f"/-/icx/hiring{page}" for page in [*PAGES, *FILES, ".json", "/flagged.json"]):
        assert (officer.get(path).status_code, other.get(path).status_code) == (200, 403), path
    assert "hiring" not in other.get("/-/icx").text
    assert other.get("/-/icx/mixed/compare/hiring").status_code in (403, 404)
    assert other.get("/-/icx/mixed").status_code == (200 if level == "table" else 403)


@pytest.mark.slow
def test_redefining_similarity_audits_the_same_rows(officer, workspace):
    form = officer.json("/-/icx/mixed/similarity")["fields"] | {"scorecard": "off"}
    assert "Overview" in officer.finish(officer.submit("/-/icx/mixed/similarity", form | {"k": "3"})).text
    rerun = icx_sql.open_audit(workspace.db, "mixed_2")
    direct = icx_sql.audit(pa.Table.from_pylist(ROWS), SPEC, k=3, scorecard=False)
    for relation in ("scores", "individuals", "excluded"):
        assert rerun.relation(relation).to_dicts() == direct.relation(relation).to_dicts() != []
    toml = officer.submit("/-/icx/mixed/similarity", form | {"action": "download", "k": "4"}).text
    assert tomllib.loads(toml)["k"] == 4


@pytest.mark.slow
def test_a_bad_form_keeps_what_was_typed(officer):
    path, before = "/-/icx/hiring/similarity", officer.json("/-/icx")
    form = officer.json(path)["fields"]
    refused = officer.submit(path, form | {"weight_0": "heavy", "k": "4"})
    assert refused.status_code == 400
    assert all(text in refused.text for text in ('value="heavy"', 'value="4"', "is not a number"))
    assert "two ways" in officer.submit(path, form | {"type_0": "binned", "edges_0": "25,500"}).text
    assert "already an audit" in officer.submit(path, form | {"name": "MIXED"}).text
    too_many = officer.submit(path, form | {"k": "60"})
    assert too_many.status_code == 400
    assert "k = 60 needs at least 61" in too_many.text and 'value="60"' in too_many.text
    assert officer.json("/-/icx") == before


def test_uploads_stay_in_their_folder_and_within_the_limit(officer, workspace, monkeypatch):
    def upload(name, content):
        return officer.submit("/-/icx/-/new", {}, files={"file": (name, content)})

    page = officer.json(upload("../../loans.csv", HIRING[0].read_bytes()).headers["location"])
    assert (page["file"], page["preview"]["rows"]) == ("loans.csv", 6)
    assert "empty.csv is empty" in officer.get(upload("empty.csv", b"").headers["location"]).text
    monkeypatch.setattr(forms, "MAX_UPLOAD_MB", 1)
    too_large = upload("large.csv", b"a,b\n" * 300_000)
    assert (too_large.status_code, "limit of 1 MB" in too_large.text) == (413, True)
    assert sorted(path.name for path in workspace.uploads.glob("*/*")) == ["empty.csv", "loans.csv"]


@pytest.mark.slow
def test_the_snapshot_follows_a_database_that_another_program_holds(officer, workspace):
    hold = (
        "import duckdb, sys; held = duckdb.connect(sys.argv[1]); held.execute(sys.argv[2]).fetchall(); print(); input()"
    )
    command = [sys.executable, "-u", "-c", hold, workspace.db, "DELETE FROM icx_audits WHERE name = 'odd'"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        workspace.refresh()
        holder.communicate(b"\n")
    assert [audit["name"] for audit in officer.json("/-/icx")["audits"]] == ["hiring", "levels", "mixed"]
    duckdb.connect(workspace.db).close()


def test_an_exported_snapshot_is_served_by_plain_datasette(officer, workspace, tmp_path):
    officer.submit("/-/icx/hiring/individual/0", {"status": "justified"})
    assert cli("snapshot", workspace.db, "-o", tmp_path / "export.db").exit_code == 0
    plain = Visitor(Datasette(immutables=[str(tmp_path / "export.db")]), "officer")
    assert plain.json("/-/icx/hiring/individual/0") == officer.json("/-/icx/hiring/individual/0")
    assert plain.get("/-/icx/-/new").status_code == 404
    assert "not this command's own output" in cli("snapshot", workspace.db, "-o", workspace.reviews.path).stderr
