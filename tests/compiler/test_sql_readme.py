"""`sql/README.md` lists the steps that really run, in their order, with what they really read."""

import re
from pathlib import Path

import pytest
from helpers import HIRING

import icx_sql
from icx_sql.compiler import script
from icx_sql.compiler.steps import as_sql

SQL = Path(__file__).parents[2] / "sql"
README = (SQL / "README.md").read_text(encoding="utf-8")
SECTIONS = dict(re.findall(r"^### (.*?)\n(.*?)(?=^#)", README, re.M | re.S))
ROW = re.compile(r"^\| `([\w/]+)`(?: \*)? \|(.*?)\|(.*?)\|.+\|$", re.M)
STEPS = [row for text in SECTIONS.values() for row in ROW.findall(text)]
TEMPLATES = {path.relative_to(SQL).with_suffix("").as_posix(): path.read_text("utf-8") for path in SQL.rglob("*.sql")}


def compiled_steps(monkeypatch, spec, plain):
    seen = []
    monkeypatch.setattr(script, "as_sql", lambda steps: seen.append(list(steps)) or as_sql(seen[-1]))
    icx_sql.compile_sql(HIRING[0], spec, plain=plain)
    return [step for step in seen[-1] if step.templates]


@pytest.mark.parametrize("plain", [True, False])
@pytest.mark.parametrize("ties", ["share", "first"])
def test_the_steps_run_in_the_listed_order(monkeypatch, plain, ties, tiny_leaves):
    spec = icx_sql.audit(*HIRING).spec.to_dict() | {"ties": ties}
    other_way = "the search" if plain else "the method"
    listed = [row[0] for title, text in SECTIONS.items() if not title.endswith(other_way) for row in ROW.findall(text)]
    ran = list(dict.fromkeys(name for step in compiled_steps(monkeypatch, spec, plain) for name in step.templates))
    # A parent's box is made after the first level of boxes has been stored.
    ran = [name for name in ran if name != "search/parents"]
    assert ran == [name for name in dict.fromkeys(listed) if name in ran]
    assert len(ran) > 40


@pytest.mark.parametrize(("step", "reads", "makes"), STEPS, ids=[row[0] for row in STEPS])
def test_a_step_reads_what_is_listed(step, reads, makes):
    text, listed = TEMPLATES[step], set(re.findall(r"\w+", reads))
    named = set(re.findall(r"\bt\.(\w+)", text)) | {f"N_{name}" for name in re.findall(r"\br\.(\w+)", text)}
    # `t[…]` is a table whose name Python works out.
    assert named <= listed if "t[" in text else named == listed
    earlier = {name for row in STEPS for name in re.findall(r"\w+", row[2])}
    assert listed - earlier <= {"raw"}


def test_every_template_is_listed_and_every_listed_file_exists():
    mentioned = set(re.findall(r"`(\w+/[\w/]*)(?:\.sql)?`", README))
    folders = ("sources/", "queries/", "fixout/", "kinds/")
    unlisted = [name for name in TEMPLATES if name not in mentioned and not name.startswith(folders)]
    assert [name for name in unlisted if "/formulas/" not in name] == []
    assert [name for name in mentioned if name not in TEMPLATES and not (SQL / name).is_dir()] == []


@pytest.mark.parametrize("name", TEMPLATES)
def test_a_template_opens_with_its_purpose_and_has_no_long_line(name):
    assert TEMPLATES[name].startswith("{#")
    assert [line for line in TEMPLATES[name].splitlines() if len(line) > 120] == []
