"""The conventions of `sql/README.md` that every template follows, wherever it is kept."""

import re
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[2]
TEMPLATES = {
    path.relative_to(ROOT).as_posix(): path.read_text("utf-8")
    for folder in ("sql", "icx_sql")
    for path in (ROOT / folder).rglob("*.sql")
}


def test_each_template_opens_with_its_purpose():
    assert TEMPLATES
    assert [name for name, text in TEMPLATES.items() if not text.startswith("{#")] == []


def test_no_two_shared_macros_have_one_name():
    shared = "".join(text for name, text in TEMPLATES.items() if "/formulas/" in name)
    counts = Counter(re.findall(r"^\{% macro (\w+)", shared, re.MULTILINE))
    assert counts["tally"] and [name for name, count in counts.items() if count > 1] == []


def test_no_line_is_wider_than_120_columns():
    assert [(name, line) for name, text in TEMPLATES.items() for line in text.splitlines() if len(line) > 120] == []
