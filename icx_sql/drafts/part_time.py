"""How much each person works, and whether their pay is as paid or already at full time."""

import re
from collections.abc import Iterator

from ..columns import Column
from ..compiler import pay_headers
from ..compiler.headers import words_of
from ..problems import Problem
from ..spec import column_in_formula
from ..spec.values import number_text
from .advice import Advice
from .sketch import Sketch
from .table import Table

WEEKS = 52
# The hours of a week at full time are between these.
SHORTEST_WEEK, LONGEST_WEEK = 35, 48
# Some people work more than full time, but no one works more than this share of it.
MOST_FTE = 2
# Pay is scaled to full time only if this share of people have a time to scale it by. The rest lose their outcome.
NEARLY_ALL = 0.95
# A column of kinds of contract has no more values than this.
MOST_CONTRACTS = 12


def about_part_time(sketch: Sketch, numbers: list[str]) -> Iterator[Advice]:
    """The key `fte`, and advice on the outcome. `numbers` are the columns to choose from."""
    table, pay = sketch.table, sketch.plain["outcome"]["column"]
    full_time, hours, fte = _columns_of_time(table, numbers)
    if worked := fte or hours:
        share = _about_share(sketch, worked, full_time, may_be_percent=worked == fte)
        yield share
        if share.applied:
            yield _about_basis(sketch, pay, worked, share.keys["fte"])
    elif name := next((c.name for c in table.columns if c.name not in (pay, full_time) and _tells_time(table, c)), ""):
        yield Advice(name, "pay", Problem("time_unclear", column=name, pay=pay), {"fte": name}, "pay", applied=False)
    else:
        yield Advice(pay, "pay", Problem("no_part_time", column=pay), section="outcome")


def _columns_of_time(table: Table, numbers: list[str]) -> tuple[str | None, str | None, str | None]:
    """Those of the hours at full time, of each person's hours, and of their share."""
    full_time = next((n for n in pay_headers.named(numbers, pay_headers.FULL_TIME_HOURS) if _weeks_in(table, n)), None)
    hours = next((name for name in pay_headers.named(numbers, pay_headers.HOURS) if name != full_time), None)
    return full_time, hours, next(iter(pay_headers.named(numbers, pay_headers.FTE)), None)


def _tells_time(table: Table, column: Column) -> bool:
    """Whether its name or its values say that some people work less than others."""
    found, name = table.contents[column.name], [column.name]
    is_same_for_all = found.present == 0 or (found.distinct == 1 and found.present == table.rows)
    if is_same_for_all or pay_headers.named(name, pay_headers.VARIABLE, pay_headers.BASIC_PAY):
        return False
    if pay_headers.named(name, pay_headers.WORKING_TIME, pay_headers.FTE, pay_headers.HOURS):
        return True
    words = table.words(column) if column.kind == "text" and found.distinct <= MOST_CONTRACTS else []
    return any(re.search(pay_headers.PART_TIME, words_of(word.text)) for word in words)


def _weeks_in(table: Table, name: str) -> int | None:
    """1 for a column in which everyone has the hours of a full week, and 52 for those of a full year."""
    found = table.positives(name)
    fitting = (n for n in (1, WEEKS) if 0.8 * n * SHORTEST_WEEK <= found.lowest <= found.highest <= n * LONGEST_WEEK)
    return next(fitting, None)


def _full_week(table: Table, name: str) -> float | None:
    """In a column of weekly hours, the commonest, unless many people work longer."""
    found = table.positives(name)
    is_full = SHORTEST_WEEK <= found.commonest <= LONGEST_WEEK and found.above <= (1 - NEARLY_ALL) * found.people
    return found.commonest if is_full else None


def _about_share(sketch: Sketch, name: str, full_time: str | None, may_be_percent: bool) -> Advice:
    table, found, whole = sketch.table, sketch.table.positives(name), ""
    if found.highest <= MOST_FTE:
        return Advice(name, "pay", Problem("fte_found", column=name), {"fte": name}, "pay")
    if may_be_percent and found.commonest <= 100 <= found.highest <= 100 * MOST_FTE:
        whole = "100"
    elif full_time and _weeks_in(table, full_time) == 1 and found.highest <= LONGEST_WEEK:
        whole = column_in_formula(full_time)
    elif week := _full_week(table, name):
        whole = number_text(week)
    # A 1 among percentages or hours may mean full time.
    if whole and found.lowest > 1 and not table.has_words(name):
        derived = sketch.derive("fte_share", f"{column_in_formula(name)} / {whole}")
        return Advice(name, "pay", Problem("fte_derived", column=name, whole=whole), {"fte": derived}, "pay")
    cause = Problem("fte_unclear", column=name, lowest=number_text(found.lowest), highest=number_text(found.highest))
    return Advice(name, "pay", cause, {"fte": name}, "pay", applied=False)


def _about_basis(sketch: Sketch, pay: str, worked: str, fte: str) -> Advice:
    """If it is applied, its column is the outcome."""
    table, time = sketch.table, sketch.table.positives(worked)
    if time.lowest == time.highest or pay_headers.named([pay], pay_headers.AT_FULL_TIME):
        return Advice(pay, "pay", Problem("taken_for_full_time", column=pay), section="outcome")
    is_as_paid = _is_as_paid(table, pay, worked)
    if is_as_paid is False:
        return Advice(pay, "pay", Problem("found_at_full_time", column=pay, fte=worked), section="outcome")
    formula = f"{column_in_formula(pay)} / {column_in_formula(fte)}"
    # A formula stops at any word.
    can_scale = time.people >= NEARLY_ALL * table.positives(pay).people and not any(map(table.has_words, (pay, worked)))
    if is_as_paid and can_scale:
        cause = Problem("scaled_to_full_time", column=pay, fte=worked, formula=formula)
        return Advice(sketch.derive("fte_salary", formula), "pay", cause, section="outcome")
    code = "cannot_scale" if is_as_paid else "basis_unclear"
    return Advice(pay, "pay", Problem(code, column=pay, fte=worked, formula=formula), section="outcome", applied=False)


def _is_as_paid(table: Table, pay: str, worked: str) -> bool | None:
    """By its values, or else by its name. None if neither shows it."""
    jobs = [table.column(name) for name in pay_headers.jobs([column.name for column in table.columns])]
    columns = {"pay": table.column(pay), "worked": table.column(worked), "jobs": jobs}
    if found := table.query("advice/pay_basis", **columns, reading_of=table.best_reading):
        return bool(found[0]["is_as_paid"])
    return True if pay_headers.named([pay], pay_headers.AS_PAID) else None


def about_hours(sketch: Sketch, numbers: list[str]) -> Advice:
    table, key = sketch.table, "full_time_hours"
    full_time, hours, fte = _columns_of_time(table, numbers)
    hours = hours or fte
    if full_time and not table.has_words(full_time):
        is_weekly, formula = _weeks_in(table, full_time) == 1, f"{column_in_formula(full_time)} * {WEEKS}"
        yearly = sketch.derive("hours_a_year", formula) if is_weekly else full_time
        return Advice(full_time, "pay", Problem("hours_found", column=full_time), {key: yearly}, "pay")
    if hours and (week := _full_week(table, hours)):
        cause = Problem("week_found", column=hours, week=number_text(week))
        return Advice(hours, "pay", cause, {key: week * WEEKS}, "pay")
    return Advice(sketch.plain["outcome"]["column"], "pay", Problem("hours_offered"), {key: 1950}, "pay", applied=False)
