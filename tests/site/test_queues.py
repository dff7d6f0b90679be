"""A case's links follow the list that it was opened from, and two reviewers are not sent to one case."""

import re
import shutil
from html import unescape

import pytest
from helpers import shared_audit
from lending import LENDING, applicants
from reviewing import downloaded, signed_in, started

from datasette_icx_sql import open_cases
from icx_sql.findings import listings

AUDIT = "/-/icx/loans"


@pytest.fixture
def team(tmp_path):
    db = shutil.copy(shared_audit(applicants(), LENDING | {"name": "loans", "by": []}), tmp_path / "audits.duckdb")
    with started(db, ["Ana", "Björn"]) as site:
        yield signed_in(site, "Ana"), signed_in(site, "Björn")


def people_in(visitor, page, **query):
    return list(dict.fromkeys(row["id"] for row in downloaded(visitor.get(f"{AUDIT}/{page}.csv", **query))))


def first_link(page):
    return unescape(re.search(r'<th scope="row"><a href="([^"#]*/individual/[^"#]*)', page.text)[1])


def go_on(visitor, address):
    """Save a review, and open the case that follows. Returns its address."""
    following = visitor.submit(address, {"status": "open", "onwards": ""}).headers["location"]
    visitor.get(following)
    return following


def id_in(address):
    return re.search(r"/individual/([^?#]+)", address)[1]


def test_a_case_follows_the_list_of_a_finding(team, monkeypatch):
    monkeypatch.setattr(listings, "COUNTED_AHEAD", 8)
    ana = team[0]
    for page, query in [
        ("comparators", {}),
        ("comparators", {"all": 1, "attribute": "race"}),
        ("situation", {"all": 1}),
        ("matches", {"attribute": "race", "value": "Black"}),
    ]:
        listed = people_in(ana, page, **query)
        for place in (0, 40, len(listed) - 1):
            address, carried = f"{AUDIT}/individual/{listed[place]}", {"list": page, **query}
            case = ana.json(address, **carried)
            assert [case["previous"], case["next"]] == [None, *listed, None][place : place + 3 : 2]
            assert case["position"] == place + 1
        assert (case["total"], case["has_more"]) == (len(listed), False)
        back = unescape(re.search(r'<a href="([^"]*)">Back to the list', ana.get(address, **carried).text)[1])
        assert back.startswith(f"{AUDIT}/{page}")
        assert f">{listed[-1]}</a>" in ana.get(back).text


def test_the_links_of_a_list_and_saving_keep_to_it(team):
    ana = team[0]
    for page, query in [("comparators", {"attribute": "sex"}), ("situation", {"attribute": "race"})]:
        second = go_on(ana, first_link(ana.get(f"{AUDIT}/{page}", **query)))
        assert [id_in(second), id_in(go_on(ana, second))] == people_in(ana, page, **query)[1:3]
    assert id_in(go_on(ana, first_link(ana.get(f"{AUDIT}/reviews")))) == people_in(ana, "reviews")[1]


def test_a_case_found_by_id_follows_the_list_that_was_open(team):
    ana, query = team[0], {"sort": "income", "attribute": "sex", "group": "female"}
    listed = people_in(ana, "individuals", **query)
    form = re.search(r'role="search">.*?</form>', ana.get(f"{AUDIT}/individuals", **query).text, re.DOTALL)[0]
    case = ana.json(f"{AUDIT}/individual", **dict(re.findall(r'name="(\w+)" value="(.*?)"', form)), id=listed[7])
    assert (case["previous"], case["position"], case["next"]) == (listed[6], 8, listed[8])


@pytest.mark.parametrize("page", ["flagged", "comparators"])
def test_two_reviewers_take_turns(team, page):
    ana, bjorn = team
    listed = people_in(ana, page)
    hers = f"{AUDIT}/individual/{listed[0]}?list={page}"
    ana.get(hers)
    warned = bjorn.get(hers).text
    assert warned.index("Ana has this case open") < warned.index("<textarea")
    assert "has this case open" not in ana.get(hers).text
    his = unescape(re.search(r'href="([^"]*)">Take the next free case', warned)[1])
    bjorn.get(his)
    # She does two while he does one.
    later = go_on(ana, hers)
    visited = [his, later, go_on(ana, later), go_on(bjorn, his)]
    assert list(map(id_in, visited)) == listed[1:5]


def test_a_case_is_free_once_its_reviewer_has_left_or_is_long_silent(team, monkeypatch):
    ana, bjorn = team
    case = f"{AUDIT}/individual/{people_in(ana, 'flagged')[0]}"
    ana.get(case)
    assert "Ana has it open" in bjorn.get(f"{AUDIT}/flagged").text
    ana.get(f"{AUDIT}/flagged")
    assert bjorn.json(case)["open_elsewhere"] is None
    ana.get(case)
    assert bjorn.json(case)["open_elsewhere"] == "Ana"
    monkeypatch.setattr(open_cases, "HELD_SECONDS", 0)
    assert bjorn.json(case)["open_elsewhere"] is None
