"""The steps that look for doubtful columns. An audit warns of what they find, and `init` acts on it."""

from ..columns import Column
from ..spec import Spec, column_in_formula
from ..spec.derived import origins
from ..spec.toml_text import toml_line
from . import headers, pay_headers
from .assembly import Assembler, Part
from .model import Model
from .steps import Step

# Of a larger table, an even sample of at most about this many rows is looked at.
SAMPLE_ROWS = 5_000
# In fewer rows than this, any pattern may be chance.
ENOUGH_ROWS = 20
# A column with fewer values than this is a category, even under a name such as `customer`.
FEWEST_PEOPLE = 10
# A column with no more values than this may be a list of levels, such as grades or job codes.
MOST_LEVELS = 50
# Attributes are tried in pairs on as many rows as keeps the pairs of values to this.
MOST_PAIRS = 500_000


def advice_steps(build: Assembler, model: Model) -> list[Step]:
    """The counts are stored, because Spark would work a subquery out again wherever it is read."""
    table = _with_context(build, model).table
    shared = Part("advice/named", once=True), Part("advice/spreads", once=True), "advice/associations"
    topics = ["about_numbers", "about_meanings", "about_look_alikes"]
    topics += ["about_echoes"] if model.spec.outcome.is_number else []
    topics += ["about_repeats"] if _may_be_person(model) else []
    topics += ["about_part_time"] if _may_be_as_paid(model.spec) else []
    return [
        table("advice/sampled", "advice/unpivoted"),
        table("advice/combinations"),
        table("advice/ranked"),
        table(*shared, "advice/bands", *(f"advice/{topic}" for topic in topics), "advice/advice", topics=topics),
    ]


def trends_query(build: Assembler, model: Model) -> str:
    return _with_context(build, model).select("advice/trends")


def bands_query(build: Assembler, model: Model) -> str:
    return _with_context(build, model).select("advice/named", "advice/spreads", "advice/bands")


def amounts_query(build: Assembler, model: Model) -> str:
    return _with_context(build, model).select("advice/sampled", "advice/amounts")


def _with_context(build: Assembler, model: Model) -> Assembler:
    number_outcomes = [field for field in model.fields if field.rule and field.rule.is_number]
    return build.given(
        headers=headers,
        pay_headers=pay_headers,
        column_in_formula=column_in_formula,
        toml_line=toml_line,
        looked_at=model.weighted + model.protected + number_outcomes,
        number_outcomes=number_outcomes,
        lasting=[field for field in model.protected if headers.lasts(field.name, is_protected=True)],
        may_be_person=_may_be_person(model),
        sample_rows=SAMPLE_ROWS,
        enough_rows=ENOUGH_ROWS,
        fewest_people=FEWEST_PEOPLE,
        most_levels=MOST_LEVELS,
        paired_rows=MOST_PAIRS // len(model.weighted) ** 2,
    )


def _may_be_as_paid(spec: Spec) -> bool:
    """Not if the outcome is worked out from the share of full time already."""
    fte = spec.pay.fte if spec.pay else None
    return fte is not None and not origins(spec.derived, fte) <= origins(spec.derived, spec.outcome.column)


def _may_be_person(model: Model) -> list[Column]:
    return [] if model.person else [c for c in model.columns if headers.is_person(c.name) and c != model.id]
