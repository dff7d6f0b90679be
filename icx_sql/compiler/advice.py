"""The steps that look for doubtful columns. An audit warns of what they find, and `init` acts on it."""

from ..spec.writing import toml_line
from . import headers
from .assembly import Assembler, Part
from .model import Model
from .steps import Step

# Of a larger table, an even sample of at most about this many rows is looked at.
SAMPLE_ROWS = 5_000
# In fewer rows than this, any pattern may be chance.
ENOUGH_ROWS = 20
# A column with fewer values than this is a category, even under a name such as `customer`.
FEWEST_PEOPLE = 10

_FINDINGS = (
    Part("advice/named", once=True),
    Part("advice/spreads", once=True),
    Part("advice/associations"),
    Part("advice/about_numbers"),
    Part("advice/about_meanings"),
    Part("advice/about_look_alikes"),
    Part("advice/about_repeats"),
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
    return build.given(
        headers=headers,
        toml_line=toml_line,
        looked_at=model.weighted + model.protected,
        lasting=[field for field in model.protected if headers.lasts(field.name, is_protected=True)],
        may_be_person=[] if model.person else [c for c in model.columns if headers.is_person(c.name) and c != model.id],
        sample_rows=SAMPLE_ROWS,
        enough_rows=ENOUGH_ROWS,
        fewest_people=FEWEST_PEOPLE,
    )
