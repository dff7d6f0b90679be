"""The examples in the docs run, and the references cover what the code offers."""

import inspect
import re
import shlex
import shutil
import tomllib
from collections import Counter
from pathlib import Path

import click
import duckdb
import pandas as pd
import pytest
from click.testing import CliRunner

import icx_sql
from icx_sql.cli import main
from icx_sql.demo import demo_files
from icx_sql.findings import TABLES

ROOT = Path(__file__).parent.parent
PAGES = ["README.md", "CHANGELOG.md", *sorted(f"docs/{path.name}" for path in (ROOT / "docs").glob("*.md"))]


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.M | re.S)


def examples(language):
    return [
        pytest.param(code, id=f"{page}-{number}")
        for page in PAGES
        # That guide is about another table, and has a test of its own.
        if page != "docs/amounts.md"
        for number, code in enumerate(blocks(text_of(page), language), start=1)
    ]


def sections(page):
    """The text under each heading below the title."""
    parts = re.split(r"^##+ (.*)\n", text_of(page), flags=re.M)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def unmentioned(names, text):
    return [name for name in names if not re.search(rf"`{re.escape(name)}[` (]", text)]


def run(*arguments):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture
def loans(tmp_path, monkeypatch):
    """A working folder with the table that the examples speak of."""
    monkeypatch.chdir(tmp_path)
    for name in ("loans.csv", "loans.toml", "register.csv"):
        shutil.copy(ROOT / "examples" / name, name)
    return tmp_path


@pytest.fixture(scope="module")
def demo_db(tmp_path_factory):
    path = tmp_path_factory.mktemp("docs") / "audits.duckdb"
    run("demo", "--no-serve", "--db", str(path))
    with duckdb.connect(path, read_only=True) as connection:
        yield connection


@pytest.fixture(scope="module")
def german():
    """The demo's rows by id, with scores from a comparison of all pairs."""
    data, spec = demo_files("german")
    rows = pd.read_csv(data, index_col="id", keep_default_na=False)
    components = {}
    for name, attribute in tomllib.loads(spec.read_text())["attributes"].items():
        attribute = {"type": attribute} if isinstance(attribute, str) else attribute
        order = attribute.get("order")
        values = (rows[name].map(order.index) if order else rows[name]).to_numpy()
        if attribute["type"] == "nominal":
            component = values[:, None] != values
        else:
            component = abs(values[:, None] - values) / (len(order) - 1 if order else values.max() - values.min())
        components[name] = attribute.get("weight", 1) * component
    distances = sum(components.values())
    distances[range(len(rows)), range(len(rows))] = float("inf")
    nearest = distances.argsort(axis=1, kind="stable")[:, :5]
    risk = rows["risk"].to_numpy()
    rows["consistency"] = (risk[nearest] == risk[:, None]).mean(axis=1)
    rows["radius"] = distances[range(len(rows)), nearest[:, -1]]
    rows["nearest"] = rows.index[nearest[:, 0]]
    return rows


def check_refusals(found, german):
    refused = german.query("risk == 'bad' and consistency < 0.5").sort_values(["consistency", "radius", "id"])
    expected = refused[["consistency", "radius", "purpose", "amount"]].head(10).itertuples(name=None)
    assert found == [pytest.approx(row) for row in expected]


def check_differences(found, german):
    own, other = german.loc[2], german.loc[german.loc[2, "nearest"]]

    def row(name, weight):
        span = german[name].max() - german[name].min()
        return pytest.approx((name, str(own[name]), str(other[name]), weight * abs(own[name] - other[name]) / span))

    assert found == [row("duration_months", 1), row("amount", 2)]


def check_groups(found, german):
    people, flagged = Counter(german["sex"]), Counter(german.query("consistency < 0.5")["sex"])
    assert found == [(sex, people[sex], flagged[sex]) for sex in ("female", "male")]


def check_threshold(found, german):
    assert found == [((german["consistency"] < 0.8).sum(),)]


RECIPE_CHECKS = {
    "Refusals to review first": check_refusals,
    "Why two people are apart": check_differences,
    "Flags by group": check_groups,
    "Another threshold": check_threshold,
}
RECIPES = [(title, sql) for title, text in sections("docs/tables.md").items() for sql in blocks(text, "sql")]


def test_every_recipe_has_one_check():
    assert [title for title, _ in RECIPES] == list(RECIPE_CHECKS)


@pytest.mark.parametrize(("title", "sql"), RECIPES, ids=[title for title, _ in RECIPES])
def test_recipe(title, sql, demo_db, german):
    RECIPE_CHECKS[title](demo_db.execute(sql).fetchall(), german)


def test_every_result_column_is_documented(demo_db):
    page = text_of("docs/tables.md")
    assert unmentioned([f"N_{relation}" for relation in TABLES], page) == []
    own_columns_only = set(TABLES) - {"individuals", "flagged", "excluded", "codes"}
    for table in ["icx_audits", *(f"german_{relation}" for relation in own_columns_only)]:
        columns = demo_db.table(table).columns
        if table == "german_parity":
            columns = [re.sub("^privileged_|_low$|_high$", "", column) for column in columns]
        assert unmentioned(columns, page + text_of("docs/findings.md")) == [], table


@pytest.mark.filterwarnings("error::icx_sql.AuditWarning")
@pytest.mark.parametrize("example", examples("toml"))
def test_toml_example_audits_the_loans(example, loans):
    Path("example.toml").write_text(example, encoding="utf-8")
    assert icx_sql.audit("loans.csv", "example.toml").metrics.to_dicts()[0]["individuals"] == 400


@pytest.mark.filterwarnings("error::icx_sql.AuditWarning")
@pytest.mark.parametrize("example", examples("python"))
def test_python_example_runs(example, loans, capsys):
    exec(example, {})
    assert capsys.readouterr().out.strip()


@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md"])
def test_walkthrough(page, loans):
    commands = re.findall(r"^icx-sql (.*)", "".join(blocks(text_of(page), "sh")), re.M)
    outputs = [run(*shlex.split(command, comments=True)) for command in commands if not command.startswith("serve")]
    assert any(output.startswith("Individual 1") for output in outputs)


def test_worked_example_of_a_tie():
    people = pd.DataFrame({"x": [0, 1, 1, 1, 2, 2, 2, 2], "y": [1, 1, 1, 0, 1, 0, 0, 0]})
    spec = {"outcome": {"column": "y", "positive": 1}, "attributes": {"x": "numeric"}}
    you = icx_sql.audit(people, spec).scores.to_dicts()[0]
    columns = ("consistency_low", "consistency", "consistency_high", "tie_dependent")
    assert [you[column] for column in columns] == [0.4, 0.5, 0.6, True]


@pytest.mark.parametrize("name", main.commands)
def test_command_has_help_and_a_reference(name):
    command = main.commands[name]
    (reference,) = [text for title, text in sections("docs/commands.md").items() if f"`icx-sql {name} " in title]
    reference += sections("docs/commands.md")["Shared options"]
    options = [parameter for parameter in command.params if isinstance(parameter, click.Option)]
    assert command.help
    assert [option.name for option in options if not option.help] == []
    assert unmentioned([flag for option in options for flag in option.opts], reference) == []


def test_public_names_and_spec_keys_are_documented():
    reference = text_of("docs/commands.md")
    assert unmentioned(icx_sql.__all__, reference) == []
    for function in filter(inspect.isfunction, (getattr(icx_sql, name) for name in icx_sql.__all__)):
        listed = (
            re.search(rf"`{function.__name__}\((.*?)\)`", reference)[1].replace("*, ", "").replace("*", "").split(", ")
        )
        assert list(filter(None, listed)) == list(inspect.signature(function).parameters)
    assert unmentioned(inspect.signature(icx_sql.FixOutClassifier).parameters, text_of("docs/fixout.md")) == []
    for kind in (icx_sql.Spec, icx_sql.Outcome, icx_sql.Attribute, icx_sql.Protected):
        assert unmentioned(kind.__struct_fields__, text_of("docs/spec.md")) == []


def test_architecture_names_real_paths():
    paths = re.findall(r"`([\w.]+/[\w./-]*)`", text_of("docs/architecture.md"))
    assert paths
    assert [path for path in paths if not (ROOT / path).exists()] == []


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", text_of(page)):
        target = (ROOT / page).parent / path if path else ROOT / page
        assert target.exists(), path
        if anchor:
            assert anchor in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in sections(target)]
