"""The site's form and upload, and the command while the site is serving."""

import csv
import io
import json
import re
import shutil
from contextlib import closing

import httpx
import pytest
from datasette.app import Datasette
from helpers import cli
from site_helpers import Visitor, configured, serving

import icx_sql
from datasette_icx_sql import server
from datasette_icx_sql.workspace import Workspace

PAGE = "/-/icx/loans/check"
STORED = """id,income,job,decision,race
1,10,cook,no,5
2,20,cook,no,5
3,30,<b>vet,yes,22
4,50,<b>vet,yes,5
5,110,cook,yes,2
"""
SPEC = {
    "name": "loans",
    "id": "id",
    "k": 2,
    "outcome": {"column": "decision", "positive": "yes"},
    "attributes": {"income": "numeric", "job": "nominal"},
    "protected": {"race": {"groups": {"Asian": [2, 22], "White": [5]}, "privileged": ["White"]}},
}


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    (folder / "loans.csv").write_text(STORED)
    icx_sql.audit(folder / "loans.csv", SPEC, db=folder / "audits.duckdb", scorecard=False)
    content, workspace = (folder / "audits.duckdb").read_bytes(), Workspace(folder / "audits.duckdb", print)
    yield workspace
    workspace.close()
    assert workspace.db.read_bytes() == content


@pytest.fixture(scope="module")
def site(workspace):
    return server.build(workspace)


@pytest.fixture(scope="module")
def officer(site):
    return Visitor(site, "officer")


def person(officer, income, job, decision=""):
    hidden = dict(re.findall(r'name="(csrftoken|icx_token)" value="(.*?)"', officer.get(PAGE).text))
    return officer.post(PAGE, hidden | {"value_1": income, "value_2": job, "value_3": decision}, follow_redirects=True)


def test_the_form_offers_what_the_audit_found(officer):
    fields = officer.json(PAGE)["fields"]
    assert [(f["name"], f["offered"]) for f in fields] == [
        ("income", []),
        ("job", ["<b>vet", "cook"]),
        ("decision", ["no", "yes"]),
    ]
    assert "10 to 110" in fields[0]["hint"]


def test_one_person_is_set_beside_linked_neighbours(officer):
    page = person(officer, "45", "<b>VET", "no").text
    assert "Of the 2 most similar people in the audit, 2 had decision “yes”." in page
    assert "consistency is 0. That is below 0.5, so they are flagged." in page
    link = 'href="/-/icx/loans/individual/{}?list=check"'.format
    assert page.index(link(4)) < page.index(link(3))
    assert re.findall(r"<td>(\w+)<br><small>source: (\d+)", page) == [("White", "5"), ("Asian", "22")]
    assert "repeats the bias" in page
    assert "this audit has no outcome model" in page
    assert "<b>" not in page


def test_an_error_is_at_its_field_and_nothing_typed_is_lost(officer):
    response = person(officer, "plenty", "pilot", "yes")
    assert response.status_code == 400
    income = response.text.partition('id="value_1"')[2].partition('id="value_2"')[0]
    assert 'aria-invalid="true"' in income
    assert "is read as numbers, but holds &#39;plenty&#39;" in income
    assert [typed for typed in ("plenty", "pilot", "yes") if f'value="{typed}"\n' not in response.text] == []


def test_an_upload_is_listed_and_downloaded(officer):
    new = b"id,Income,job\n=cmd,12,cook\nb,500,cook\n"
    moved = officer.submit(PAGE, {}, files={"file": ("new.csv", new)})
    assert moved.status_code == 303
    address = moved.headers["location"]
    rows = officer.json(address)["rows"]
    assert [(r["id"], r["neighbours"], r["positive_share"], r["unusual"]) for r in rows] == [
        ("=cmd", [1, 2], 0, False),
        ("b", [5, 2], 0.5, True),
    ]
    assert [row["id"] for row in officer.json(address, only="unusual")["rows"]] == ["b"]
    assert "income 500 is above the audit&#39;s range, so it counts as 110." in officer.get(address).text
    download = list(csv.DictReader(io.StringIO(officer.get(f"{address}.csv").content.decode("utf-8-sig"))))
    assert [(row["id"], row["neighbours"]) for row in download] == [("'=cmd", "1; 2"), ("b", "5; 2")]


def test_an_offer_leads_with_its_range(tmp_path):
    """`test_expected.py` works this range out."""
    staff = "team,sex,pay\n" + "<b>a,M,£90\n<b>a,M,£110\n" * 10 + "<b>a,F,£60\n" * 15
    (tmp_path / "staff.csv").write_text(staff, "utf-8")
    spec = {"name": "loans", "outcome": {"column": "pay", "better": "higher", "tolerance": 5}}
    spec |= {"attributes": {"team": "nominal"}, "protected": {"sex": {"privileged": ["M"]}}}
    icx_sql.audit(tmp_path / "staff.csv", spec, db=tmp_path / "audits.duckdb")
    with closing(Workspace(tmp_path / "audits.duckdb", print)) as workspace:
        officer = Visitor(server.build(workspace), "officer")
        address = officer.submit(PAGE, {}, files={"file": ("new.csv", b"team,pay\n<b>a,80\n")}).headers["location"]
        listed, one = officer.get(address).text, officer.get(f"{address}?row=1").text
    assert "Each fair range holds 80% of such people with sex “M”." in listed
    assert '<td class="number">£88.65 to £111.35</td>' in listed
    assert "below range" in listed
    assert '<p class="lead">The fair range of pay is £88.65 to £111.35, and £100 is expected.</p>' in one
    assert "<b>" not in listed + one


def test_a_bad_upload_says_why(officer, workspace):
    assert "Choose a file first." in officer.submit(PAGE, {}).text
    moved = officer.submit(PAGE, {}, files={"file": ("new.csv", b"id,income\n1,12\n")})
    page = officer.get(moved.headers["location"])
    assert page.status_code == 400
    assert "no column &#39;job&#39;" in page.text
    assert str(workspace.uploads) not in page.text
    assert officer.get(f"{PAGE}/{'0' * 32}").status_code == 404


def test_checking_needs_a_sign_in_and_the_forms_token(workspace, officer):
    stranger = Visitor(server.build(workspace, public=True))
    assert "Sign in to check new rows" in stranger.get(PAGE).text
    assert stranger.post(PAGE, {"value_1": "1"}).status_code == 403
    assert stranger.get(f"{PAGE}/{'0' * 32}.csv").status_code == 403
    assert officer.post(PAGE, {"value_1": "1"}).status_code == 403


def test_a_snapshot_says_that_it_cannot_check_and_minds_permissions(site, workspace, tmp_path):
    assert cli("snapshot", workspace.db, "-o", tmp_path / "export.sqlite").exit_code == 0
    rules = {"databases": {"export": {"tables": {"loans_codes": {"allow": {"id": "officer"}}}}}}
    hosted = Datasette([str(tmp_path / "export.sqlite")], **configured(rules))
    assert "serves an exported snapshot" in Visitor(hosted, "officer").get(PAGE).text
    assert Visitor(hosted, "other").get(PAGE).status_code == 403


@pytest.mark.slow
def test_the_command_works_while_the_site_is_serving(workspace, tmp_path):
    db = shutil.copy(workspace.db, tmp_path)
    with serving("serve", db) as link:
        assert httpx.get(link, follow_redirects=True).status_code == 200
        printed = cli("check", db, workspace.db.with_name("loans.csv"), "--json").stdout
    assert [row["neighbours"] for row in json.loads(printed)] == [[1, 2], [2, 1], [3, 4], [4, 3], [5, 2]]
