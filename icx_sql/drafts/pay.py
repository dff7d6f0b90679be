"""Propose `[pay]`, where the outcome is a salary. If a filing from it could be wrong, it is only offered."""

import re
from collections.abc import Iterator, Sequence

from ..compiler import pay_headers
from ..compiler.advice import MOST_LEVELS
from ..compiler.headers import words_of
from ..compiler.pay_headers import named
from ..problems import Problem
from ..spec import Pay
from ..spec.derived import origins
from .advice import Advice
from .part_time import about_part_time
from .sexes import about_sexes
from .sketch import Sketch
from .table import counted

# If even the highest is below this share of a usual salary, the numbers are hours, percentages or flags.
LEAST_MONEY = 0.01
# Without one of these, a report lacks its hourly figures or says what it used instead. Nothing in it is wrong.
_SPARE_KEYS = ("hourly_pay", "full_time_hours")
_LEFT = r"\b(left|leaver|terminated|inactive|resigned|retired|former)\b"


def propose_pay(sketch: Sketch) -> None:
    """The attributes must have been inferred. The columns of pay and of working time are taken out of them."""
    table, outcome = sketch.table, sketch.plain["outcome"]
    pay = outcome["column"]
    if outcome.get("better") != "higher" or "sample_weight" in sketch.plain or pay not in table.contents:
        return
    if not named([pay], pay_headers.BASIC_PAY):
        if named([re.sub(pay_headers.SHORTER_PERIOD, "", words_of(pay))], pay_headers.BASIC_PAY):
            sketch.follow(Advice(pay, "pay", Problem("pay_not_yearly", column=pay), section="outcome", applied=False))
        return
    numbers = [column.name for column in table.columns if table.number_count(column) and column.name != pay]
    of_time = list(about_part_time(sketch, numbers))
    sketch.follow(about_sexes(sketch), *_about_category(sketch), *_about_variable(sketch, numbers), *of_time)
    sketch.follow(*_about_leavers(sketch))
    for name in named(numbers, pay_headers.HOURLY_PAY)[:1]:
        sketch.follow(Advice(name, "pay", Problem("hourly_pay_found", column=name), {"hourly_pay": name}, "pay"))
    flags = named(table.contents, pay_headers.FULL_PAY)
    for name in flags[:1]:
        sketch.follow(Advice(name, "pay", Problem("full_pay_found", column=name), {"full_pay": name}, "pay"))

    doubts = [advice for advice in of_time if not advice.applied and "full_time_hours" not in advice.keys]
    # While part time is in doubt, it stays an attribute, so that it is not taken for a gap.
    times = [] if doubts else named(numbers, pay_headers.FTE, pay_headers.HOURS, pay_headers.FULL_TIME_HOURS)
    leave_out_pay(sketch)
    for name in [name for name in sketch.attributes if name in times + flags]:
        sketch.follow(Advice(name, "pay", Problem("working_time_left_out", column=name), leaves_out=True))
    if doubts:
        _hold_back(sketch, Problem("settle_part_time"), doubts[0].keys)


def leave_out_pay(sketch: Sketch) -> None:
    """Other pay follows basic pay, gap and all, so it would explain the gap away."""
    numbers = [name for name, keys in sketch.attributes.items() if keys["type"] == "numeric"]
    other_pay = named(numbers, pay_headers.VARIABLE, pay_headers.HOURLY_PAY, pay_headers.TOTAL_PAY)
    for name in [*other_pay, *Pay(**sketch.plain.get("pay", {})).other_pay]:
        if name in sketch.attributes and not sketch.answers.get(name):
            # Even if it is the last attribute.
            keys = sketch.attributes.pop(name)
            sketch.follow(Advice(name, "pay", Problem("pay_left_out", column=name), keys, leaves_out=True))


def _about_leavers(sketch: Sketch) -> Iterator[Advice]:
    """Whether they count depends on when they left, so the condition is only offered."""
    for name in named(sketch.table.contents, pay_headers.STATUS):
        values = sketch.table.values(sketch.table.column(name))
        gone = [value for value in values if re.search(_LEFT, value.text.lower())]
        if gone and (staying := [value.label for value in values if value not in gone]):
            cause = Problem("leavers_found", column=name, counted=counted(gone))
            yield Advice(name, "pay", cause, {name: staying}, "where", applied=False)


def _about_category(sketch: Sketch) -> Iterator[Advice]:
    plain, contents = sketch.plain, sketch.table.contents
    usable = [*sketch.attributes, *plain.get("within", ()), *plain.get("by", ())] if plain["protected"] else []
    names = [name for name in usable if name in contents and 2 <= contents[name].distinct <= MOST_LEVELS]
    for name in pay_headers.categories(names)[:1]:
        yield Advice(name, "pay", Problem("category_found", column=name), {"category": name}, "pay")
    if not pay_headers.categories(names):
        yield Advice(plain["outcome"]["column"], "pay", Problem("no_category"), {}, "pay", applied=False)


def _about_variable(sketch: Sketch, numbers: list[str]) -> Iterator[Advice]:
    table, names = sketch.table, named(numbers, pay_headers.VARIABLE)
    least = LEAST_MONEY * table.positives(sketch.plain["outcome"]["column"]).commonest
    paid = [n for n in names if "%" not in n and not named([n], pay_headers.NOT_PAID)]
    paid = [name for name in paid if table.positives(name).highest >= least]
    years = {name: int(year[1]) for name in paid if (year := re.search(r"\b(?:20)?(\d\d)\b", words_of(name)))}
    paid = [name for name in paid if name not in years or years[name] == max(years.values())]
    # Beside its parts, a sum would count them twice.
    paid = [name for name in paid if not named([name], pay_headers.MAY_BE_A_SUM)] or paid
    if paid:
        yield Advice(paid[0], "pay", Problem("variable_found"), {"variable": paid}, "pay")
    for name in (name for name in names if name not in paid):
        yield Advice(name, "pay", Problem("may_be_variable", column=name), {}, "pay", applied=False)


def withdraw_pay(sketch: Sketch, causes: Sequence[Problem]) -> bool:
    """Only offer the part of a drafted `[pay]` that stopped a run. False if none of it did."""
    derived = sketch.plain.get("derived", {})
    for advice in [advice for advice in sketch.advice if advice.section == "pay" and advice.applied]:
        for key, value in advice.keys.items():
            columns = [value] if isinstance(value, str) else value if key == "variable" else []
            faults = [cause for cause in causes if cause.column in {*columns, *origins(derived, *columns)}]
            if faults and key in _SPARE_KEYS:
                del sketch.plain["pay"][key]
                sketch.advice.remove(advice)
                sketch.follow(Advice(advice.column, "pay", _reason(faults[0]), advice.keys, "pay", applied=False))
            elif faults:
                _hold_back(sketch, _reason(faults[0]), {})
            if faults:
                return True
    return False


def _reason(fault: Problem) -> Problem:
    return Problem("would_stop", fault=fault)


def _hold_back(sketch: Sketch, reason: Problem, more_keys: dict[str, str]) -> None:
    """One piece of advice offers the whole section, in place of those that drafted it."""
    keys = sketch.plain.pop("pay", {}) | more_keys
    sketch.advice = [advice for advice in sketch.advice if advice.section != "pay" or not advice.applied]
    cause = Problem("pay_held_back", reason=reason)
    sketch.advice.insert(0, Advice(sketch.plain["outcome"]["column"], "pay", cause, keys, "pay", applied=False))
