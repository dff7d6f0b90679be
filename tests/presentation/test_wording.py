"""Sentences and captions, read back and checked against the numbers that they describe."""

import json
import re
from fractions import Fraction
from html import unescape

import numpy as np
import pyarrow as pa
import pytest
from helpers import audit_columns, cli
from reviewing import visiting
from site_helpers import Visitor
from warehouses import load_postgres

import icx_sql
from datasette_icx_sql import server
from datasette_icx_sql.workspace import Workspace
from icx_sql.demo import demo_files
from icx_sql.reviews.log import Reviews

OUTCOME = {"column": "y", "positive": 1}
# The outcome model has no say in these sentences.
QUICK = {"scorecard": False}


def flat(text):
    return " ".join(text.split())


def prose(html):
    return flat(unescape(re.sub(r"<style>.*?</style>|<[^>]+>", " ", html, flags=re.DOTALL)))


@pytest.fixture(scope="module")
def compas(tmp_path_factory):
    db = tmp_path_factory.mktemp("compas") / "audits.duckdb"
    return db, icx_sql.audit(*demo_files("compas"), db=db, situation=True)


@pytest.mark.slow
def test_the_report_stands_alone(compas, tmp_path):
    (db, result), page = compas, tmp_path / "report.html"
    Reviews(db).add("compas", "1", "open", "<script>ask</script>", "officer", "an earlier case")
    assert cli("report", db, "-o", page).exit_code == 0
    html = page.read_text()
    assert not re.search(r"<script|<link|\bsrc=|\bhref=(?!.data:image/svg)", html)
    wanted = ["not proof of discrimination", "1,787", "For 948 people", "race × sex", "Situation testing"]
    assert [text for text in [*wanted, "&lt;script&gt;ask", "case changed since"] if text not in html] == []
    assert html.count('class="case"') == 10
    assert cli("report", db, "-o", db).exit_code == 2
    assert result.metrics.to_dicts()[0]["licc"] == 1787


@pytest.mark.slow
def test_compas_says_how_many_of_the_tie_dependent_are_flagged(compas):
    _, result = compas
    doubtful = [row["flagged"] for row in result.scores.to_dicts() if row["tie_dependent"]]
    assert (len(doubtful), sum(doubtful)) == (948, 307)
    assert result.metrics.to_dicts()[0]["tie_dependent_flagged"] == 307
    for text in (flat(result.summary(details=True)), prose(result.report(0))):
        assert re.search(r"For 948 people, being flagged depends on a tie-break[^.]*\. Of these, 307 are flagged", text)


@pytest.mark.slow
def test_compas_sentences_count_everyone_tied(compas):
    _, result = compas
    flagged, not_flagged = flat(result.show(5546)), flat(result.show(534))
    assert "while 9 of the 15 who tie as most similar got a positive one" in flagged
    assert "10 more are not" in flagged
    assert "closer than" not in flagged
    assert "38% of the most similar got a positive one: 1 of the 2 nearest, and 4 of the 13 who share" in not_flagged


def share_with_the_other_outcome(text, k):
    """What a reader would work out from the opening sentence alone."""
    if found := re.search(r"(\d+) of the (\d+) nearest, and (\d+) of the (\d+) who share", text):
        closer_others, closer, tied_others, tied = map(int, found.groups())
        return (closer_others + (k - closer) * Fraction(tied_others, tied)) / k
    if found := re.search(r"while (\d+) of the (\d+) (who tie as )?most similar", text):
        return Fraction(int(found[1]), int(found[2]))
    assert re.search(r"”, (like|while) ", text), text
    return 1 if "while the most similar person" in text else 0


@pytest.mark.parametrize("ties", ["share", pytest.param("first", marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    ("people", "values", "positive_rate", "k"),
    [(24, 8, 0.5, 4), (3, 1, 0.5, 1), (2, 2, 0.5, 1), (24, 6, 0.9, 3)],
    ids=["tied", "tiny and tied", "tiny", "lopsided"],
)
def test_every_case_reads_as_its_score(people, values, positive_rate, k, ties):
    rng = np.random.default_rng(people + k)
    x, y = rng.integers(values, size=people), [0, 1, *(rng.random(people - 2) < positive_rate).astype(int).tolist()]
    result = audit_columns({"x": "numeric"}, y, QUICK | {"k": k, "ties": ties}, x=x)
    for person, row in enumerate(result.scores.to_dicts()):
        text = flat(result.show(row["id"]))
        assert float(share_with_the_other_outcome(text, k)) == pytest.approx(1 - row["consistency"]), text
        distances = np.sort(np.abs(np.delete(x, person) - x[person]))
        more = re.search(r"and (\d+) more (is|are) not", text)
        assert (int(more[1]) if more else 0) == (distances <= distances[k - 1]).sum() - k
        assert not re.search(r"\b0 people|closer than 0 ", text)


def test_a_situation_test_explains_a_list_that_is_unlike_its_rate():
    # Six privileged people tie for two places. The two lowest ids were refused, and the other four were not.
    spec = QUICK | {"k": 2, "situation": True, "protected": {"g": {"privileged": ["p"]}}}
    result = audit_columns({"x": "numeric"}, [0] * 5 + [1] * 4, spec, x=[0, 1, 2] + [5] * 6, g=list("uuupppppp"))
    text = flat(result.show(1))
    assert "against 33% of the most similar in the reference group" in text
    assert "count everyone who ties" in text
    assert "of those listed, 2 of the 2 in the reference group had a negative outcome" in text


def test_a_weightless_attribute_is_not_said_to_be_in_the_distance():
    attributes = {"x": "numeric", "g": {"type": "nominal", "weight": 0}}
    result = audit_columns(attributes, [0, 1, 1], QUICK | {"protected": {"g": {}}}, x=[1, 1, 2], g=list("abb"))
    assert "g (not in the distance)" in prose(result.report())
    assert "(g) a b" in flat(result.show(1))
    assert "nothing differs" not in flat(result.show(1))


def test_the_summary_allows_for_people_with_fewer_neighbours():
    result = audit_columns({"x": "numeric"}, spec=QUICK | {"k": 2, "max_distance": 0.2}, x=[0, 1, 5, 10])
    assert "2 scored individuals, each compared with up to the 2 most similar" in flat(result.summary())


def test_rates_are_not_rounded_to_none_or_all():
    spec, y = {"scorecard": True, "protected": {"g": {"privileged": ["p"]}}}, [1] + [0] * 2500 + [1] * 2499
    result = audit_columns({"x": "numeric"}, y, spec, x=list(range(5000)), g=["u"] * 2500 + ["p"] * 2500)
    assert "(<0.1% against >99.9%)" in flat(result.summary())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("delta", "outlined", "k"), [(0.33, False, 12), (0, False, 13), (0.35, True, 13), (1, True, 12)]
)
def test_the_sweep_says_when_it_has_no_outline_or_leaves_out_a_k(delta, outlined, k):
    html = audit_columns({"x": "numeric"}, spec=QUICK | {"delta": delta, "k": k}, x=list(range(20))).report(0)
    assert html.count('class="chosen"') == outlined
    assert ("is outlined" in html) == outlined
    assert (f"own delta, {float(delta)}, is not one of the columns" in html) != outlined
    text = prose(html)
    assert len(re.findall(r"k = \d+", text.partition("To rerun")[0])) == 12
    assert re.findall(r"These are (\d+) of the (\d+) values of k", text) == ([("12", "13")] if k == 13 else [])


def report_and_page_of_groups(folder, groups, privileged="p"):
    """Only the page has the table of flags."""
    rows = pa.table({"x": range(len(groups)), "g": groups, "y": [row % 2 for row in range(len(groups))]})
    spec = QUICK | {"k": 1, "outcome": OUTCOME, "attributes": {"x": "numeric"}}
    spec["protected"] = {"g": {"privileged": [privileged]}}
    result = icx_sql.audit(rows, spec, db=folder / "audits.duckdb")
    with visiting(folder / "audits.duckdb") as officer:
        return result.report(0), officer.get("/-/icx/audit/groups").text


def test_a_small_reference_does_not_make_other_groups_small(tmp_path):
    report, page = map(prose, report_and_page_of_groups(tmp_path, ["p"] * 20 + ["large"] * 100 + ["few"] * 29))
    assert re.findall(r"(\S+) small \d", report) == ["few", "reference"]
    # Once in the table of outcomes, and once in that of flags.
    assert re.findall(r"(\S+) small \d", page) == ["few", "reference"] * 2
    assert all("The reference group is small, with 20 people" in text for text in (report, page))


@pytest.mark.parametrize(("count", "cuts"), [(40, []), (41, ["41"]), (42, ["42"])])
def test_tables_of_groups_say_when_they_are_cut(count, cuts, tmp_path):
    report, page = report_and_page_of_groups(tmp_path, [f"g{n}" for n in range(count)] * 2, privileged="g0")
    for html, labels in ((report, ["Outcomes"]), (page, ["Outcomes", "Flags"])):
        tables = [re.search(rf'aria-label="{label} by g".*?</table>', html, re.DOTALL)[0] for label in labels]
        assert [len(re.findall(r"\bg\d+\b", prose(table))) for table in tables] == [40] * len(labels)
        assert re.findall(r"40 largest (?:of )?(\w+)", prose(html)) == cuts * len(labels)


QUARTERS = {
    "q1": {"id": [1, 2, 3, 4], "age": [30, 40, 50, None], "job": ["a", "b", "c", "d"], "y": [0, 1, 0, 1]},
    "restarted": {"id": [1, 2, 3, 9], "age": [31, 40, None, 60], "job": ["z", "b", "c", "d"], "y": [0, 1, 0, 1]},
    # The same people with other decisions, exported in another way.
    "appealed": {"id": list("1234"), "Age": [30.0, 40.0, 50.0, None], "job": ["A", "b ", "c", "d"], "y": [1, 0, 0, 1]},
    "unlike": {"id": [1, 2, 3, 4], "height": [1, 2, 3, 4], "y": [0, 1, 0, 1]},
    "later": {"id": [5, 6, 7, 8], "age": [30, 40, 50, 60], "job": ["a", "b", "c", "d"], "y": [0, 1, 0, 1]},
}


def quarter_spec(name):
    attributes = {"height": "numeric"} if name == "unlike" else {"age": "numeric", "job": "nominal"}
    return QUICK | {"name": name, "id": "id", "k": 1, "outcome": OUTCOME, "attributes": attributes}


def check_quarters(compared_with):
    found = {name: compared_with(name) for name in list(QUARTERS)[1:]}
    assert [row["ids_with_other_values"] for row in found.values()] == [2, 0, None, 0]
    (warning,) = found["restarted"]["warnings"]
    assert "Of the 3 ids in both audits, 2 hold different values in the two: age for 2, job for 1." in warning
    assert found["appealed"]["warnings"] == []
    assert "share no column" in found["unlike"]["warnings"][0]
    assert "no id in common" in found["later"]["warnings"][0]


@pytest.mark.slow
def test_compare_checks_who_is_behind_equal_ids_in_the_command_and_on_the_site(tmp_path):
    db = tmp_path / "audits.duckdb"
    for name, columns in QUARTERS.items():
        icx_sql.audit(pa.table(columns), quarter_spec(name), db=db)
    check_quarters(lambda name: json.loads(cli("compare", db, "q1", name, "--json").stdout))
    workspace = Workspace(db, lambda message: None)
    officer = Visitor(server.build(workspace), "officer")
    check_quarters(lambda name: officer.json(f"/-/icx/q1/compare/{name}"))
    assert "No flag depends on a tie-break" in officer.get("/-/icx/q1", delta=0).text
    workspace.close()


def test_compare_checks_who_is_behind_equal_ids_on_postgres(postgres):
    for name, columns in QUARTERS.items():
        load_postgres(postgres, f"quarter_{name}", pa.table(columns))
        icx_sql.audit(postgres, quarter_spec(name), table=f"quarter_{name}")
    check_quarters(icx_sql.open_audit(postgres, "q1").compare)


@pytest.mark.parametrize(("groups", "is_cut"), [(8, False), (9, True)])
def test_the_summary_says_when_it_leaves_groups_out(groups, is_cut):
    spec = {"protected": {"team": {}}, "scorecard": False}
    result = audit_columns({"x": "numeric"}, spec=spec, x=list(range(36)), team=[f"t{n % groups}" for n in range(36)])
    cuts = re.findall(r"These are the \d+ largest.*?\.", flat(result.summary(details=True)))
    assert cuts == ["These are the 8 largest of the 9 groups of team."] * is_cut
