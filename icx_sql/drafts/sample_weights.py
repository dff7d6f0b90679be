"""Propose `sample_weight`, where a column says how many people of a population each row stands for."""

import re
from collections.abc import Iterator

from ..columns import Column
from ..compiler.headers import words_of
from ..compiler.templates import render
from ..problems import Problem
from .advice import Advice
from .sketch import Sketch
from .table import Table

_WEIGHT = "(weights?|wg?ts?|wght)"
_OF_A_SURVEY = (
    "samp|sample|sampling|survey|svy|final|fnl|design|analysis|analytic|pop|population|prob|probability|expansion"
    "|grossing|post ?strat(ification)?|calibrat(ed|ion)|raked|respondent|interview|longitudinal|cross ?sectional"
)
# The names of survey weights, those of a person first. Many are of well-known surveys, such as the ACS and the CPS.
_SURE = (
    rf"(.* )?({_OF_A_SURVEY}) ?{_WEIGHT}( \d+)?|p ?{_WEIGHT}|per ?wg?t|pwgtp|wtfinl|wtfa( a)?|llcpwt|wtss(all|nr|ps)?"
    r"|pspwght|anweight|pwsswgt|pwcmpwgt|marsupwt|(asec|earn)wt|wt(int|mec) ?\d ?yr",
    rf"(hh|household|d) ?{_WEIGHT}|wgtp|asecwth|hwtfinl",
)
_REPLICATE = r"(rep(licate)? ?(weight|wg?t)p?|p?wgtp) ?\d+"
# These may as well be what a body or a parcel weighs.
_UNSURE = rf"((person|case) ?)?{_WEIGHT}"
_SIZE = r"\b(height|ht|hgt|bmi|length|width|depth|volume|kg|lbs?|parcel|package|shipping|shipment|freight)\b"
# A person's weight, in kilograms or pounds, is between these.
_LIGHTEST, _HEAVIEST = 1, 700


def about_sample_weights(table: Table, sketch: Sketch) -> Iterator[Advice]:
    taken = sketch.taken | set(sketch.attributes)
    numbers = [column for column in table.columns if column.name not in taken and _holds_numbers(table, column)]

    def named(pattern: str) -> list[Column]:
        return [column for column in numbers if re.fullmatch(pattern, words_of(column.name))]

    sure = [column for pattern in _SURE for column in named(pattern)]
    likeliest = [] if "sample_weight" in sketch.plain else (sure or named(_UNSURE))[:1]
    proposed = [advice for column in likeliest for advice in _proposal(table, column, is_sure=bool(sure))]
    yield from proposed
    for column in sure + named(_REPLICATE):
        if not any(advice.applied and advice.column == column.name for advice in proposed):
            cause = Problem("other_weight", column=column.name)
            yield Advice(column.name, "sample_weight", cause, {"type": "numeric"}, leaves_out=True)


def _holds_numbers(table: Table, column: Column) -> bool:
    contents, reading = table.contents[column.name], table.best_reading(column)
    return reading.kind not in ("date", "timestamp") and contents.count(reading) >= 0.8 * contents.present > 0


def _proposal(table: Table, column: Column, is_sure: bool) -> Iterator[Advice]:
    name, engine, relation = column.name, table.engine, table.source.relation
    with engine.explaining("Cannot read the source"):
        (found,) = engine.rows(render("sources/numbers_in", engine.dialect, relation=relation, column=column))
    lowest, highest = found["lowest"] or 0, found["highest"] or 0
    doubt: Problem | str = ""
    # Survey weights are often scaled to a mean of 1.
    if not is_sure and abs((found["mean"] or 0) - 1) > 0.01:
        may_be_a_body = lowest >= _LIGHTEST and highest <= min(_HEAVIEST, 10 * lowest)
        if may_be_a_body or any(re.search(_SIZE, words_of(other.name)) for other in table.columns):
            return
        # Surveys abbreviate it, and other tables seldom do.
        doubt = "" if words_of(name) == "wgt" else "it could also be what something weighs"
    if lowest < 0 or table.contents[name].count(table.best_reading(column)) < table.rows:
        doubt = doubt or Problem("rows_lack_weights")
    cause = Problem("may_be_weight" if doubt else "weight_found", column=name, doubt=doubt)
    yield Advice(name, "sample_weight", cause, {"sample_weight": name}, "sample_weight", applied=not doubt)
