"""The conventions of `sql/README.md` that every template follows, wherever it is kept."""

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


def test_no_line_is_wider_than_120_columns():
    assert [(name, line) for name, text in TEMPLATES.items() for line in text.splitlines() if len(line) > 120] == []
