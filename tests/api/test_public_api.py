"""What Python's users are given: types, descriptions, result objects, and messages in Python's own terms."""

import inspect
import json
import pickle
import re
import subprocess
import sys
from pathlib import Path
from typing import get_type_hints

import pyarrow as pa
import pytest
from helpers import TESTS, cli

import icx_sql
from icx_sql.arguments import ReadingKeywords
from icx_sql.checks.result import CheckedRow
from icx_sql.fixout.run import FixOutKeywords
from icx_sql.spec.types import ReadOptions

ROWS = pa.table({"x": [1, 2, 10, 11], "y": [0, 1, 1, 1], "name": ["Ada", "Bo", "Cy", "Zebedee Quillfeather"]})
SPEC = {"k": 1, "scorecard": False, "outcome": {"column": "y", "positive": 1}, "attributes": {"x": "numeric"}}


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    db = tmp_path_factory.mktemp("api") / "audits.duckdb"
    icx_sql.audit(ROWS, SPEC, db=db)
    icx_sql.audit(ROWS.set_column(0, "x", [[1, 2, 10, 12]]), SPEC, db=db, name="lenient", delta=0)
    return db


@pytest.mark.slow
def test_mypy_accepts_good_calls_and_refuses_bad_ones():
    # From the root, it has the project's strict settings and its cache.
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", Path(__file__).with_name("a_users_program.py")]
    checked = subprocess.run(command, cwd=TESTS.parent, capture_output=True, text=True, check=False)
    assert checked.returncode == 0, checked.stdout


def test_every_public_name_can_be_imported_and_no_other():
    assert [name for name in icx_sql.__all__ if not hasattr(icx_sql, name)] == []
    assert not hasattr(icx_sql, "draft_spec")


def test_the_typed_keywords_are_those_of_the_spec_and_of_the_estimator():
    reading, of_estimator = get_type_hints(ReadOptions), get_type_hints(icx_sql.FixOutClassifier.__init__)
    assert get_type_hints(ReadingKeywords) == reading
    for set_by_the_run in ("estimator", "sensitive", "threshold", "random_state", "return"):
        del of_estimator[set_by_the_run]
    assert get_type_hints(FixOutKeywords) == reading | of_estimator


def described(function):
    """The names under `Args:`, and those of a function for which it says that parameters are the same."""
    text = inspect.getdoc(function) or ""
    names = set(re.findall(r"(?m)^    \**(\w+): ", text.partition("Args:")[2].partition("Attributes:")[0]))
    shared = re.findall(r"parameters\s+are\s+as\s+for\s+`(\w+)`", text)
    return names.union(*(described(getattr(icx_sql, name)) for name in shared))


def test_every_function_method_and_parameter_is_described():
    public = [getattr(icx_sql, name) for name in icx_sql.__all__]
    classes = [icx_sql.Audit, icx_sql.Relation, icx_sql.Checked, icx_sql.Comparison, icx_sql.FixOutClassifier]
    methods = [value for kind in classes for name, value in vars(kind).items() if not re.match("_|set_", name)]
    functions = [icx_sql.FixOutClassifier, *filter(inspect.isfunction, public + methods)]
    assert [function for function in functions if not function.__doc__] == []
    lacking = {f.__name__: inspect.signature(f).parameters.keys() - described(f) - {"self", "X"} for f in functions}
    assert {name: parameters for name, parameters in lacking.items() if parameters} == {}


def test_a_comparison_is_an_object_and_still_the_dict_that_it_was(db):
    compared = icx_sql.open_audit(db, "audit").compare("lenient")
    assert (compared.in_both, compared.stopped_being_flagged, compared.sric, compared["sric"]) == (4, 2, 0.5, 0.5)
    assert list(compared) == list(inspect.get_annotations(icx_sql.Comparison))
    assert json.loads(json.dumps(compared)) == json.loads(cli("compare", db, "audit", "lenient", "--json").stdout)
    assert repr(pickle.loads(pickle.dumps(compared))) == repr(compared)

    printed = cli("compare", db, "audit", "lenient")
    assert compared.summary() + "\n" == printed.stdout
    assert len(compared.warnings) == 2
    assert str(compared).split() == (printed.stderr + printed.stdout).split()
    assert "<summary>2 stopped being flagged</summary>" in compared._repr_html_()
    assert '<p class="warning">Equal ids may not be the same person.' in compared._repr_html_()


def test_lists_and_checks_have_the_keys_that_they_declare(db):
    assert icx_sql.list_audits(db)[0].keys() == icx_sql.ListedAudit.__annotations__.keys()
    assert icx_sql.open_audit(db, "audit").check(ROWS)[0].keys() == CheckedRow.__required_keys__


def test_python_and_the_command_each_get_their_own_spelling(db):
    for call, arguments, in_python, in_command in [
        (lambda: icx_sql.open_audit(db), ["spec", db], "Pick one with name=.", "Pick one with --name."),
        (lambda: icx_sql.remove_audit(db, "q9"), ["remove", db, "q9"], "purge() erases", "`icx-sql purge` erases"),
    ]:
        with pytest.raises(icx_sql.AuditError, match=re.escape(in_python)):
            call()
        assert in_command in cli(*arguments).stderr
    with pytest.raises(icx_sql.AuditError, match='To replace it, pass name="audit"'):
        icx_sql.audit(ROWS, SPEC | {"outcome": {"column": "name", "positive": "Bo"}}, db=db)


def test_a_rerun_erases_the_rows_that_it_replaces(tmp_path):
    first = icx_sql.audit(ROWS, SPEC, db=(db := tmp_path / "audits.duckdb"))
    assert b"Quillfeather" in db.read_bytes()
    first.rerun(SPEC | {"where": {"x": {"below": 11}}})
    assert b"Quillfeather" not in db.read_bytes()
