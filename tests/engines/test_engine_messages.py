"""Each front end words the engines' problems in its own terms."""

import re
import tomllib
from importlib.resources import files

from datasette_icx_sql.spec_form.messages import FORM
from icx_sql.problems import PYTHON, Problem
from icx_sql.problems.catalogue import catalogue


def test_neither_the_form_nor_python_speaks_of_a_flag_or_a_command():
    codes = tomllib.loads((files("icx_sql.problems") / "engines.toml").read_text(encoding="utf-8"))
    problems = [Problem(code, **dict.fromkeys(catalogue()[code].value_names, "x")) for code in codes]
    sentences = [wording.sentence(problem) for wording in (FORM, PYTHON) for problem in problems]
    assert sentences and [sentence for sentence in sentences if re.search(r"--\w|`icx-sql ", sentence)] == []
