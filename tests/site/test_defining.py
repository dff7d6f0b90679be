"""The form that defines an audit says all that a spec can, counts as the audit does, and names every mistake."""

import io
import json
import re
import shutil
import zipfile
from contextlib import closing
from pathlib import Path
from urllib.parse import urlencode

import pyarrow.csv
import pytest
from faulty_tables import table
from form_helpers import Filling, as_sent, exported_site, specs
from helpers import DATA, HIRING, shared_audit
from hypothesis import HealthCheck, Phase, given, settings
from site_helpers import Visitor
from warehouses import load_postgres, postgres_rows

import icx_sql
from datasette_icx_sql import server, uploads
from datasette_icx_sql.spec_form.fields import READING_KEYS
from datasette_icx_sql.workspace import Workspace

LOANS = Path(__file__).parents[2] / "examples/loans.csv"
APPROVED = {"outcome": "decision", "outcome_positive": ["approved", "approved with conditions"]}


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    db = shutil.copy(shared_audit(*HIRING), tmp_path_factory.mktemp("defining") / "audits.duckdb")
    with closing(Workspace(db, lambda message: None)) as place:
        yield place


@pytest.fixture(scope="module")
def officer(workspace):
    return Visitor(server.build(workspace), "officer")


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    return exported_site(tmp_path_factory.mktemp("export"))


def meaning(value, key=""):
    """A spec as the audit takes it: a label is its text, and most lists are sets."""
    if isinstance(value, dict):
        under = key if key in ("where", "groups") else None
        return {own: meaning(item, "labels" if under and own not in ("at_least", "below") else own)
                for own, item in value.items()}  # fmt: skip
    if key == "order":
        return [str(label) for label in value]
    of_values = ("labels", "positive", "negative", "privileged", "unknown", "missing_values", "women", "men")
    if key in (*of_values, "within", "by", "variable"):
        return {str(label) for label in (value if isinstance(value, list) else [value])}
    return value


@pytest.fixture(scope="module")
def form(exported):
    return Filling(exported, url="/-/icx/audit/similarity")


@pytest.mark.slow
@settings(max_examples=10, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
@given(specs())
def test_a_spec_goes_through_the_form_and_back_unchanged(form, plain):
    """Each spec is loaded over the last, which must leave nothing behind."""
    spec = icx_sql.load_spec(plain)
    form.fields |= dict.fromkeys(READING_KEYS, "")
    form.send("load", toml=spec.to_toml())
    assert form.downloaded().to_toml() == spec.to_toml()
    # The visible fields alone say as much, though not in the same spelling or order.
    assert meaning(form.downloaded(origin="").to_dict()) == meaning(spec.to_dict())


@pytest.mark.slow
def test_an_audit_defined_on_the_site_equals_a_direct_one_and_its_counts_were_true(officer, workspace):
    form = Filling(officer, DATA / "register.csv", start="spec")
    form.send("load", toml=(DATA / "register.toml").read_text(encoding="utf-8"))
    page = form.checked(name="register", origin="", scorecard="off")
    assert page["mistakes"] == {}
    assert [page["counts"]["funnel"][0]["remaining"], page["counts"]["audited"]] == [900, 389]
    assert {name: {g["value"]: g["people"] for g in groups} for name, groups in page["counts"]["groups"].items()} == {
        "applicant_race-1": {"White": 133, "Asian": 105, "Black": 71, "(unknown)": 80},
        "applicant_age": {"< 62": 271, "≥ 62": 99, "(missing)": 19},
    }
    assert officer.finish(form.send("run")).status_code == 200
    on_site = icx_sql.open_audit(workspace.db, "register")
    direct = icx_sql.audit(DATA / "register.csv", DATA / "register.toml", scorecard=False)
    for relation in ("scores", "neighbours", "groups", "parity", "excluded"):
        assert on_site.relation(relation).to_dicts() == direct.relation(relation).to_dicts()
    positive = sum(row["outcome"] for row in on_site.scores.to_dicts())
    assert page["counts"]["outcomes"]["outcome"] == {"positive": positive, "negative": 389 - positive}

    # A redefinition starts from the whole spec, and counts the stored rows.
    again = Filling(officer, url="/-/icx/register/similarity")
    assert again.downloaded(name="register") == on_site._record.declared_spec
    age = again.place("applicant_age")
    page = again.checked(**{f"protected_edges_{age}": "0", f"protected_privileged_{age}": [], "id": ""})
    assert [group["people"] for group in page["counts"]["groups"]["applicant_age"]] == [0, 370, 19]
    assert "Everyone is in the band ≥ 0" in page["warnings"][f"protected_edges_{age}"][0]


@pytest.fixture(scope="module")
def loans_url(officer):
    return Filling(officer, LOANS, **APPROVED, protected="sex").url


def test_every_mistake_is_at_its_field_in_the_forms_words(officer, loans_url):
    form = Filling(officer, url=loans_url)
    income, age, education, purpose = map(form.place, ("income", "age", "education", "purpose"))
    typed = {
        "name": "AUDIT",
        "k": "2001",
        "delta": "high",
        "id": "product",
        f"weight_{income}": "-1",
        f"range_{income}": "9, 1",
        f"type_{age}": "binned",
        f"edges_{age}": "",
        f"type_{education}": "ordinal",
        f"order_{education}": "school\r\nmaster",
        f"type_{purpose}": "numeric",
    }
    assert form.send("run", **typed).status_code == 400
    assert {key: form.fields[key] for key in typed} == {key: [value] for key, value in typed.items()}
    mistakes = {key: " ".join(said) for key, said in form.checked()["mistakes"].items()}
    expected = {
        "name": "already an audit called “AUDIT”",
        "k": "Give a whole number from 1 to 2,000.",
        "delta": "“high” is not a number",
        "id": "has duplicate values",
        f"weight_{income}": "Give a number from 0 to 1,000,000.",
        f"range_{income}": "The low end must come first",
        f"edges_{age}": "Give at least one edge",
        f"order_{education}": "'bachelor'",
        f"use_{purpose}": "is read as",
    }
    assert mistakes.keys() == expected.keys()
    assert [key for key, words in expected.items() if words not in mistakes[key]] == []
    assert not re.search(
        r"Expected |KeyError|= \[|missing_values|read_as|\[where]|--\w", json.dumps([*mistakes.values()])
    )


def test_advice_is_shown_and_can_be_followed(officer, loans_url):
    form = Filling(officer, url=loans_url)
    age = form.place("age")
    (number,) = re.findall(r'value="(advice \d+)" aria-label="Follow this advice on age"', form.html)
    assert "which the law often protects" in form.html
    form.send(number)
    assert (age in form.fields["protected"], f"use_{age}" in form.fields) == (True, False)
    assert (f"protected_privileged_{age}" in form.fields, f"more_protected_privileged_{age}" in form.fields) == (
        False,
        True,
    )
    assert "Follow this advice on age" not in form.html


def test_a_mistake_names_its_setting_and_shows_what_that_takes(exported):
    form = Filling(exported, url="/-/icx/audit/similarity")
    place = form.place("experience")
    typed = {f"range_{place}": "0-20", f"tolerance_{place}": "five%", "k": "some"}
    form.send("download", outcome_way="amount", outcome_better="higher", outcome_tolerance="5 percent", **typed)
    listed = dict(re.findall(r'<li><a href="#\w+">(.*?)</a>: (.*?)</li>', form.html))
    expected = {
        "The decision (flag a difference of more than)": "a percentage like 5%",
        "experience (immaterial difference)": "a percentage like 5%",
        "experience (fixed range)": "two plain numbers",
        "Neighbours (k)": "a whole number",
    }
    assert listed.keys() == expected.keys()
    assert [about for about, words in expected.items() if words not in listed[about]] == []


@pytest.mark.slow
def test_a_pay_file_starts_as_an_amount_and_is_offered_a_breakdown(officer):
    rows = [f'{"FM"[n % 2]},{"ABC"[n % 3]},{n % 7},"£{50_000 + 700 * n:,}.00"' for n in range(40)]
    content = "\n".join(["Gender,Department,Years,Salary", *rows]).encode()
    page = officer.submit("/-/icx/-/new", {}, files={"file": ("pay.csv", content)}).headers["location"]

    def redrawn(fields):
        return as_sent(officer.get(f"{page}?{urlencode(fields, doseq=True)}").text)

    chosen = redrawn({"outcome": "Salary", "protected": "Gender"})
    assert [chosen[f"outcome_{key}"] for key in ("way", "better", "tolerance")] == [["amount"], ["higher"], ["10%"]]
    assert redrawn(chosen | {"outcome_way": "at_least"})["outcome_way"] == ["at_least"]
    assert redrawn(chosen | {"outcome": "Department"})["outcome_way"] == ["values"]

    form = Filling(officer, url=f"{page}/similarity?{urlencode(chosen, doseq=True)}")
    assert "Cut it into bands" not in form.html
    form.send(*re.findall(r'value="(advice \d+)" aria-label="Follow this advice on Department"', form.html))
    assert "Follow this advice on Department" not in form.html
    spec = form.downloaded(**{f"protected_privileged_{form.place('Gender')}": "M"})
    assert spec.protected["Gender"].privileged == ["M"]
    assert (spec.by, "Department" in spec.attributes, spec.outcome.tolerance) == (["Department"], True, "10%")


@pytest.mark.slow
def test_the_form_asks_for_a_doubtful_direction_and_not_for_a_reference_group(officer):
    content = table("day_rate").head(60).to_csv(index=False).encode()
    page = officer.submit("/-/icx/-/new", {}, files={"file": ("pay.csv", content)}).headers["location"]
    chosen = as_sent(officer.get(f"{page}?outcome=day_rate&protected=sex").text)
    assert (chosen["outcome_way"], chosen["outcome_better"]) == (["amount"], [""])
    asked = officer.get(f"{page}/similarity?{urlencode(chosen, doseq=True)}")
    assert (asked.status_code, "Choose whether higher or lower is better." in asked.text) == (400, True)

    answered = urlencode(chosen | {"outcome_better": "higher"}, doseq=True)
    spec = Filling(officer, url=f"{page}/similarity?{answered}").downloaded()
    assert (spec.outcome.better, spec.outcome.tolerance[-1]) == ("higher", "%")
    assert spec.protected == {"sex": icx_sql.Protected()}


@pytest.mark.slow
def test_a_preset_fills_in_the_form_as_it_does_the_spec(officer):
    register = LOANS.with_name("register.csv")
    drafted, form = icx_sql.starting_spec(register, {}, preset="hmda").spec, Filling(officer, register, preset="hmda")
    assert form.downloaded(name=drafted.name) == drafted


def test_a_choice_of_tables_and_of_dates_is_asked_in_the_forms_words(officer):
    archive, rows = io.BytesIO(), "\n".join(["on,y", *(f"{day}/2/2024,{day % 2}" for day in range(1, 9))])
    with zipfile.ZipFile(archive, "w") as zipped:
        for name in ("first.csv", "second.csv"):
            zipped.writestr(name, rows)
    page = officer.submit("/-/icx/-/new", {}, files={"file": ("both.zip", archive.getvalue())}).headers["location"]
    (which,) = officer.get(f"{page}.json").json()["errors"]
    (order,) = officer.get(f"{page}/similarity.json", sheet="second.csv", outcome="y", outcome_positive=1).json()[
        "errors"
    ]
    assert which.endswith("first.csv, second.csv. Which one is it?")
    assert order.endswith("the month could come first. Which comes first?")


def test_the_form_opens_even_if_no_spec_can_be_drafted(officer):
    rows = "\n".join(["price,y", *(f"{'$€'[row % 2]}{row}.50,{row % 2}" for row in range(30))])
    form = Filling(officer, ("mixed.csv", rows.encode()), outcome="y", outcome_positive="1")
    assert "mixes units" in form.html
    assert form.downloaded(use_0="on", type_0="nominal").attributes == {"price": icx_sql.Attribute("nominal")}


def test_what_is_typed_under_an_unticked_column_comes_back(exported):
    form = Filling(exported, url="/-/icx/audit/similarity")
    place = form.place("experience")
    form.send("check", protected=place)
    form.send("check", **{f"protected_edges_{place}": "3, 5", f"protected_privileged_{place}": "< 3"})
    form.send("check", protected=[])
    assert form.downloaded().protected == {}
    form.send("check", protected=place)
    assert form.downloaded().protected["experience"] == icx_sql.Protected(["< 3"], [3, 5])
    form.send("load", toml="k = [")
    assert ("not valid TOML" in form.html, form.fields["toml"], form.fields["protected"]) == (True, ["k = ["], [place])


def test_a_form_whose_upload_has_gone_is_handed_back(officer, workspace):
    form = Filling(officer, HIRING[0], start="spec")
    form.send("load", toml=HIRING[1].read_text(encoding="utf-8"))
    uploads.discard(workspace.uploads, form.url.split("/")[5])
    gone = form.send("run", k="4")
    assert (gone.status_code, "upload is gone" in gone.text, "k = 4\n" in gone.text) == (404, True, True)


def test_in_a_warehouse_the_rows_are_counted_there_when_asked(postgres, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    load_postgres(postgres, "counted", pyarrow.csv.read_csv(HIRING[0]))
    postgres_rows(postgres, "CREATE SCHEMA counting")
    icx_sql.audit(postgres, HIRING[1], table="counted", schema="counting", name="hiring")
    with closing(Workspace(postgres, lambda message: None, "counting")) as workspace:
        form = Filling(Visitor(server.build(workspace), "officer"), url="/-/icx/hiring/similarity")
        assert "will be audited" not in form.html
        place = form.place("experience")
        counts = form.checked(**{f"type_{place}": "binned", f"edges_{place}": "5"})["counts"]
    assert counts["bands"] == {"experience": {"< 5": 1, "≥ 5": 5}}
    assert [audit["name"] for audit in icx_sql.list_audits(postgres, schema="counting")] == ["hiring"]
