"""Propose breaking the gaps down by a column that names a part of the organisation, a kind of job or a region."""

import re
from collections.abc import Iterator

from ..compiler.headers import words_of
from ..problems import Problem
from .advice import Advice
from .sketch import Sketch
from .table import Table

# With more values than this, each has few people, and Holm's correction leaves the tests little power.
MOST_PARTS = 20
_PART = (
    r"(.* )?(dept|department|division|directorate|faculty|business unit|branch|office|site|store|team|location"
    r"|region|district|territory|occupation|(job|staff|employee) (category|family|group|class|function|type))"
    r"( (name|code|id|no|number))?"
)
# Such words make a quantity of what follows them, as in years_in_department.
_QUANTITY = r"\b(in|at|to|per|with|from|since|n|num|count|number of)\b"


def about_breakdowns(table: Table, sketch: Sketch) -> Iterator[Advice]:
    plain = sketch.plain
    if not plain["protected"]:
        return
    # People who are compared only within a department can have their gaps broken down by it too.
    taken = sketch.taken - set(plain.get("within", ())) | set(plain.get("by", ()))
    for column in table.columns:
        words, parts = words_of(column.name), table.contents[column.name].distinct
        is_part = re.fullmatch(_PART, words) and not re.search(_QUANTITY, words)
        if is_part and column.name not in taken and 2 <= parts <= MOST_PARTS:
            cause = Problem("breakdown_offered", column=column.name)
            yield Advice(column.name, "breakdown", cause, {"by": [column.name]}, "by", applied=False)
