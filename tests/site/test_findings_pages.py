"""The pages of findings and the report, checked against counts made with pandas."""

import csv
import io
import re
from html import unescape
from urllib.parse import parse_qsl, urlsplit

import pandas as pd
import pytest
from lending import FIRST, ODD_GROUP, SECOND, applicants, database
from reviewing import put_audit, visiting

import icx_sql
from icx_sql.findings import listings
from icx_sql.spec.keys import find_key

pytestmark = pytest.mark.slow
PAGES = ["", "/gaps", "/groups", "/situation", "/sensitivity", "/comparators"]
SOURCE = applicants()
KEPT = SOURCE[SOURCE.purpose == "home"]
AUDITED = KEPT[KEPT.decision != "withdrawn"]


@pytest.fixture(scope="module")
def officer(tmp_path_factory):
    db = database(tmp_path_factory.mktemp("findings"))
    bare = {"k": 1, "scorecard": False, "outcome": {"column": "y", "positive": 1}}
    bare["attributes"] = {"x": {"type": "numeric", "better": "higher"}}
    icx_sql.audit(pd.DataFrame({"x": [-3, -2, 5, 9], "y": [0, 1, 0, 1]}), bare, db=db, name="bare")
    with visiting(db) as visitor:
        yield visitor


def html(officer, path, **query):
    response = officer.get(f"/-/icx/{path}", **query)
    assert response.status_code == 200, path
    return response.text


def prose(page):
    content = re.sub(r"<wbr>|</?(a|span|strong)\b[^>]*>", "", page[page.find("<main") :] if "<main" in page else page)
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", content)).split())


def section(page, name):
    return re.search(rf'<section[^>]* id="{name}">.*?</section>', page, re.DOTALL)[0]


def downloaded(officer, path, **query):
    return list(csv.DictReader(io.StringIO(html(officer, path, **query).removeprefix("\ufeff"))))


def approval(rows):
    return (rows.decision == "approved").mean()


@pytest.mark.parametrize("audit", [FIRST, "pay", "loans"])
def test_every_page_is_json_too_and_names_stay_text(officer, audit):
    for page in PAGES + ["/matches"] * (audit != "loans"):
        text = html(officer, audit + page)
        assert "<b>" not in text
        assert "privileged" not in prose(text)
        assert officer.get(f"/-/icx/{audit}{page}.json").json()


def test_the_overview_the_gaps_and_the_report_open_with_the_worst_gap(officer):
    black, white = (approval(AUDITED[AUDITED.race == race]) for race in ("Black", "White"))
    raw = f"The raw gap is {100 * (white - black):.1f} points ({black:.1%} against {white:.1%})"
    for page in ("", "/gaps", "/report.html"):
        text = prose(html(officer, FIRST + page))
        first = re.search(r"People with (.*?) fare (\w+): .*?\)\. ", text)
        assert first.group(1, 2) == ("race “Black”", "worse")
        assert text[first.end() :].startswith(raw)
        assert first.start() < 400
        assert "a missing or biased attribute can change it" in text


def on_the_axis(chart, places):
    """What a reader takes each place across a chart to mean, from the numbers of its axis, which are in points."""
    ticks = re.findall(r'<text x="([\d.]+)%"[^>]*font-size="11"[^>]*>(-?[\d.]+)</text>', chart)
    (left, least), (right, most) = (map(float, tick) for tick in (ticks[0], ticks[-1]))
    return [(least + (most - least) * (float(place) - left) / (right - left)) / 100 for place in places]


def test_a_gap_is_drawn_where_its_figures_say(officer):
    (gap,) = officer.json(f"/-/icx/{FIRST}/gaps", value="Black")["gaps"]
    low, high, raw, matched = (gap[key] for key in ("gap_low", "gap_high", "raw_gap", "gap"))

    chart = section(html(officer, f"{FIRST}/gaps"), "chart")
    line = chart[chart.index(">race “Black”</text>") :]
    marks = re.search(r'<line x1="([\d.]+)%" x2="([\d.]+)%"[^>]*stroke-width[^>]*>\s*<circle cx="([\d.]+)%"', line)
    assert on_the_axis(chart, marks.groups()) == pytest.approx([low, high, matched], abs=0.001)

    chart = section(html(officer, f"{FIRST}/gaps", value="Black"), "why").partition("</svg>")[0]
    first, *_, last = re.findall(r'<rect x="([\d.]+)%" y="\d+" width="([\d.]+)%"', chart)
    bars = [end for left, width in (first, last) for end in (left, float(left) + float(width))]
    interval = re.search(r'<line x1="([\d.]+)%" x2="([\d.]+)%"[^>]*stroke-width', chart).groups()
    assert on_the_axis(chart, [*bars, *interval]) == pytest.approx([raw, 0, matched, 0, low, high], abs=0.001)


@pytest.mark.parametrize("audit", [FIRST, "pay", "loans"])
def test_every_count_opens_a_list_of_that_many_people(officer, audit):
    pages = "".join(html(officer, audit + page) for page in PAGES)
    counts = set(re.findall(r'<a href="(/-/icx/[^"]+\?[^"]+)">([\d,]+)(?: [^<]*)?</a>', pages))
    assert len(counts) > (80 if audit == FIRST else 10)
    for address, count in counts:
        parts = urlsplit(unescape(address))
        listed = officer.get(f"{parts.path}.json?{parts.query}").json()
        assert listed["total"] == int(count.replace(",", "")), parse_qsl(parts.query)


def test_the_groups_page_can_be_read_by_itself(officer):
    text = prose(html(officer, f"{FIRST}/groups"))
    assert not re.search(r"\b(TP|FN|FP|TN)\b|\(all\)", text)
    assert "Equal opportunity. Among people with repaid “yes”, the share with decision “approved”." in text
    assert "People whose consistency is below 0.5. Their count is also called LICC." in text
    known = AUDITED[AUDITED.race != "not given"]
    rates = known.groupby("race").decision.agg(lambda decisions: (decisions == "approved").mean())
    black, white = rates["Black"], rates["White"]
    row = rf"Black {black:.1%} {black / rates.max():.2f} \S+ \S+ to \S+ "
    assert re.search(row + f"{(1 - black) / (1 - white):.2f} ", text)
    both = known.groupby(["race", "sex"]).decision.agg(lambda decisions: (decisions == "approved").mean())
    assert f"Black × female {both['Black', 'female']:.1%} {both['Black', 'female'] / both.max():.2f}" in text


def test_every_source_row_is_accounted_for(officer):
    black = KEPT[KEPT.race == "Black"]
    withdrawn = (black.decision == "withdrawn").sum()
    for page in ("", "/report.html"):
        text = prose(html(officer, FIRST + page))
        assert f"In the source 600 Kept only if purpose is “home” {600 - len(KEPT)} {len(KEPT)} Left out" in text
        assert f"{len(KEPT) - len(AUDITED)} {len(AUDITED)} Audited {len(AUDITED)}" in text
        assert f"Black {withdrawn / len(black):.1%} {withdrawn} {len(black) - withdrawn}" in text
    address = re.search(r'href="([^"]*_excluded)(\?[^"]*)"', html(officer, FIRST))
    left_out = officer.get(f"{address[1]}.json{address[2]}&_shape=array").json()
    assert {row["id"] for row in left_out} == set(KEPT.id) - set(AUDITED.id)


def test_chance_stands_beside_consistency(officer):
    people, approved = len(AUDITED), (AUDITED.decision == "approved").sum()
    chance = 1 - 2 * approved * (people - approved) / (people * (people - 1))
    for page in ("", "?delta=0.7", "/groups", "/sensitivity", f"/compare/{SECOND}", "/report.html"):
        assert f"would give {chance:.4f}" in html(officer, FIRST + page), page
    assert "are supported" not in html(officer, FIRST, delta=0.7)


def test_the_situation_list_is_filtered_downloaded_and_opens_the_right_test(officer):
    tested = downloaded(officer, f"{FIRST}/situation.csv", attribute="race", value=ODD_GROUP, all=1)
    assert {row["id"] for row in tested} == set(
        AUDITED.id[(AUDITED.race == ODD_GROUP) & (AUDITED.decision == "denied")]
    )
    assert {row["value"] for row in tested} == {f"'{ODD_GROUP}"}
    cases = officer.json(f"/-/icx/{FIRST}/situation", attribute="race")["cases"]
    assert cases
    assert all(case["ci_low"] > 0 and case["attribute"] == "race" for case in cases)
    assert "mirror" not in html(officer, f"{FIRST}/situation").lower()

    links = re.findall(r'<th scope="row"><a href="(.*?)#situation">', html(officer, f"{FIRST}/situation", all=1))
    for attribute in ("race", "sex"):
        link = next(link for link in links if link.endswith(attribute))
        assert f"Situation test: {attribute}" in prose(section(officer.get(link).text, "situation"))


def test_a_long_list_is_paged_to_its_end_without_being_counted(officer, monkeypatch):
    monkeypatch.setattr(listings, "COUNTED_AHEAD", 10)
    pages = [officer.json(f"/-/icx/{FIRST}/matches", value="Black", page=page) for page in (1, 2, 3, 99)]
    assert [page["has_more"] for page in pages] == [True, True, False, False]
    rows = [row for page in pages[:3] for row in page["rows"]]
    assert sorted(row["id"] for row in rows) == sorted(AUDITED.id[AUDITED.race == "Black"])
    assert [row["difference"] for row in rows] == sorted(row["difference"] for row in rows)
    assert "More than 60 comparisons" in html(officer, f"{FIRST}/matches", value="Black")


def test_gaps_are_filtered_and_downloaded(officer):
    assert [row["value"] for row in downloaded(officer, f"{FIRST}/gaps.csv", attribute="race")] == [
        f"'{ODD_GROUP}",
        "Black",
    ]
    page = officer.json(f"/-/icx/{FIRST}/gaps", attribute="sex")
    assert [(row["value"], row["by_value"]) for row in sorted(page["gaps_by"], key=lambda row: row["by_value"])] == [
        ("female", "north"),
        ("female", "south"),
    ]
    assert [[row["compared_on"] for row in table["rows"]].count("income") for table in page["balance"]] == [1]
    assert page["scorecard"]["attributes"][0]["attribute"] == "income"
    assert "No whole group's gap meets these filters" in prose(html(officer, f"{FIRST}/gaps", value="' OR 1 --"))


def test_compare_leads_with_the_gap_and_gives_differences_in_words(officer):
    page = html(officer, f"{FIRST}/compare/{SECOND}")
    assert f"In {SECOND}, sex = female now fares worse than similar people" in prose(page)[:250]
    differences = prose(section(page, "definitions"))
    assert not re.search(r'[{}\[\]"]', differences)
    assert "Ties for the last places Shared equally Taken by the lowest ids" in differences
    assert (
        "Attribute savings By the difference, on a scale from -5 to 19; better when “higher” Not compared"
        in differences
    )


def test_an_audit_of_the_release_says_that_it_must_be_rerun(officer):
    for page in ("", "/gaps", "/report.html", f"/compare/{FIRST}"):
        assert "must be rerun to have a verdict" in html(officer, f"loans{page}")
    assert downloaded(officer, "loans/gaps.csv") == []


def test_fixout_has_one_name_for_its_model(officer):
    page = html(officer, "loans/fixout")
    headings = " ".join(re.findall(r"<(?:h2|thead)>.*?</(?:h2|thead)>", page, re.DOTALL))
    assert "FixOut" in prose(headings)
    assert "ensemble" not in prose(headings)
    assert "the predictions of the “FixOut” model" in html(officer, "loans_fixout_ensemble")


def test_an_amount_is_in_its_own_units_and_is_never_refused(officer):
    person = officer.json("/-/icx/pay/flagged", outcome=0)["rows"][0]["id"]
    for page in [*PAGES, "/matches", "/report.html", f"/individual/{person}"]:
        # The source has a column of decisions too, which a case shows among those outside the distance.
        text = re.sub(r"(≠ )?(approved|denied|withdrawn)", "", prose(html(officer, f"pay{page}")))
        assert not re.search(r"refus|approv|✓|✕", text), page
    assert "the outcomes are measured differently" in html(officer, f"{FIRST}/compare/pay")
    black, white = (SOURCE.salary[SOURCE.race == race] for race in ("Black", "White"))
    figures = [f"{f(black):,.0f} {f(black) / f(white) - 1:.1%}" for f in (type(black).median, type(black).mean)]
    assert f"Black {' '.join(figures)}" in prose(html(officer, "pay/groups"))
    assert "There are no situation tests, because" in html(officer, "pay/situation")
    assert "does not apply to an amount" in officer.get("/-/icx/pay/fixout").text

    chart = re.search(r'<figure class="chart">.*?</svg>', html(officer, f"pay/individual/{person}"), re.DOTALL)[0]
    own, mean = map(float, re.findall(r'<circle cx="([\d.]+)%" cy="\d+" r="5"', chart))
    assert (chart.count('r="4"'), own < mean) == (5, True)
    for row in downloaded(officer, "pay/worse_off.csv"):
        own, theirs = float(row["salary"]), float(row["neighbours_amount"])
        assert (own * 1.1 < theirs, float(row["shortfall"])) == (True, pytest.approx(theirs - own))


def test_comparators_are_listed_strongest_first_with_one_pair_to_a_row(officer):
    pairs = downloaded(officer, f"{FIRST}/comparators.csv", attribute="race")
    approved = AUDITED[(AUDITED.race == "White") & (AUDITED.decision == "approved")]
    denied = AUDITED[(AUDITED.race != "not given") & (AUDITED.decision == "denied")]
    with_one = {
        row.id
        for row in denied.itertuples()
        if ((approved.income <= row.income + 2) & (approved.savings <= row.savings)).any()
    }
    assert sorted(row["id"] for row in pairs) == sorted(with_one)
    order = [(row["is_reference"], -int(row["supported"]), float(row["distance"])) for row in pairs]
    assert order == sorted(order)
    people = SOURCE.set_index("id")
    for row in pairs:
        own, theirs = people.income[row["id"]], people.income[row["comparator_id"]]
        assert (int(row["income (person)"]), int(row["income (comparator)"])) == (own, theirs)
        assert int(row["savings (comparator)"]) == people.savings[row["comparator_id"]]
        standing = "equal" if own == theirs else "within tolerance" if abs(own - theirs) <= 2 else "worse"
        assert row["income (standing)"] == standing
    listed = officer.json(f"/-/icx/{FIRST}/comparators", attribute="race")["rows"]
    assert [row["id"] for row in listed] == [row["id"] for row in pairs[:50]]
    assert "did not look for comparators" in html(officer, f"{SECOND}/comparators")


def test_the_report_has_its_parts_in_order_and_the_leading_pair_with_its_review(officer):
    pair = officer.json(f"/-/icx/{FIRST}/comparators")["rows"][0]
    case = f"/-/icx/{FIRST}/individual/{pair['id']}"
    assert pair["comparator_id"] in section(officer.get(case).text, "comparators")
    assert officer.submit(case, {"status": "unjustified", "note": "No reason on file."}).status_code == 303
    report = html(officer, f"{FIRST}/report.html")
    assert not re.search(r"<script|<link|\bsrc=|\bhref=(?!.data:image/svg)|<b>", report)
    first_page, appendix = report.split("<h1>Appendix</h1>")
    assert re.findall('class="headline"|<h3>Reviews|<h3>Limits', first_page) == [
        'class="headline"',
        "<h3>Reviews",
        "<h3>Limits",
    ]
    titles = [
        "A. From source",
        "B. The definition",
        "C. The evidence",
        "D. The evidence",
        "E. Every review",
        "F. To rerun",
    ]
    assert re.findall(r"<h2>(\S+ \w+ \w+)", appendix) == titles
    assert report.index("<h3>Flags at another k or delta") < report.index('<div class="case">')
    (leading,) = [prose(part) for part in re.split('class="(?:case|leading-pair)"', report)[1:-1] if pair["id"] in part]
    assert all(text in leading for text in (pair["comparator_id"], "unjustified No reason on file."))
    assert "1 person has a review that counts: 1 unjustified." in prose(first_page)
    cases = report.split('<div class="case">')[1:]
    assert len(cases) == 10
    assert all("Negative outcome" in text and ">supported<" in text for text in cases)


def test_datasette_describes_the_new_tables(officer):
    page = officer.get(f"/audits/{FIRST}_gaps").text
    assert "Each group against similar people" in page
    assert "Inconclusive does not mean fair" in page


def test_a_bare_audit_has_every_page(officer):
    for page in [*PAGES, "/matches", "/report.html"]:
        assert "None" not in prose(html(officer, f"bare{page}")), page
    assert "names no protected column" in html(officer, "bare/gaps")
    assert "Everyone 50.0% 1 2" in prose(html(officer, "bare/comparators"))
    pairs = downloaded(officer, "bare/comparators.csv", all=1)
    assert [(row["id"], row["comparator_id"], row["x (comparator)"]) for row in pairs] == [("3", "2", "-2")]


def test_a_notice_names_a_setting_by_its_label_on_the_form(tmp_path):
    rows = [{"x": n, "y": word} for n, word in enumerate(["yes", "no", "withdrawn"] * 2)]
    spec = {"k": 1, "outcome": {"column": "y", "positive": "yes"}, "attributes": {"x": "numeric"}}
    with visiting(put_audit(tmp_path / "audits.duckdb", rows, **spec)) as officer:
        (notice,) = officer.json("/-/icx/loans")["notices"]
        assert f"“{find_key('outcome.negative').label}”" in notice["message"]
        assert notice["message"] in prose(html(officer, "loans"))
        assert "delta: 7" in officer.get("/-/icx/loans", delta=7).text
