"""The steps that look for doubtful columns. An audit warns of what they find, and `init` acts on it."""

from . import headers
from .assembly import Assembler, Part
from .model import Model
from .steps import Step

# Of a larger table, an even sample of at most about this many rows is looked at.
SAMPLE_ROWS = 5_000
# In fewer rows than this, any pattern may be chance.
ENOUGH_ROWS = 20

_FINDINGS = (
    Part("advice/named", once=True),
    Part("advice/spreads", once=True),
    Part("advice/associations"),
    Part("advice/about_numbers"),
    Part("advice/about_meanings"),
    Part("advice/about_look_alikes"),
)


def advice_steps(build: Assembler, model: Model) -> list[Step]:
    """The counts are stored, because Spark would work a subquery out again wherever it is read."""
    table = _with_context(build, model).table
    return [table("advice/sampled", "advice/combinations"), table("advice/ranked"), table(*_FINDINGS, "advice/advice")]


def trends_query(build: Assembler, model: Model) -> str:
    return _with_context(build, model).select("advice/trends")


def amounts_query(build: Assembler, model: Model) -> str:
    return _with_context(build, model).select("advice/sampled", "advice/amounts")


def _with_context(build: Assembler, model: Model) -> Assembler:
    looked_at = model.weighted + model.protected
    return build.given(headers=headers, looked_at=looked_at, sample_rows=SAMPLE_ROWS, enough_rows=ENOUGH_ROWS)
