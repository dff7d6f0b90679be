"""Imports run one way."""

import ast
import subprocess
import sys
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import icx_sql

PACKAGE = Path(icx_sql.__file__).parent


def parts_imported_by(path):
    package = ".".join(path.relative_to(PACKAGE.parent).parts[:-1])
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            for alias in node.names:
                top, part, *_ = f"{module}.{alias.name}".split(".")
                yield from {"icx_sql": [part], "datasette_icx_sql": [top]}.get(top, [])


def test_the_parts_form_no_cycle_and_only_the_entrances_reach_fixout_or_the_site():
    uses = {}
    for path in PACKAGE.rglob("*.py"):
        part = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        uses.setdefault(part, set()).update(set(parts_imported_by(path)) - {part})
    TopologicalSorter(uses).prepare()
    assert {part for part in uses if "fixout" in uses[part]} == {"__init__", "cli"}
    assert {part for part in uses if "datasette_icx_sql" in uses[part]} == {"cli"}


def test_the_command_starts_without_the_heavy_libraries():
    code = "import sys, icx_sql.cli; print(*{'pandas', 'sklearn', 'ibis', 'datasette', 'openpyxl'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "\n"
