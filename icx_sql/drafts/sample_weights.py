"""Propose `sample_weight`, where a column says how many people of a population each row stands for."""

import re

from ..columns import Column
from ..compiler.headers import words_of
from ..problems import Problem
from .advice import Advice
from .sketch import Sketch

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
# These names could also mean a body's or a parcel's weight.
_UNSURE = rf"((person|case) ?)?{_WEIGHT}"
_SIZE = r"\b(height|ht|hgt|bmi|length|width|depth|volume|kg|lbs?|parcel|package|shipping|shipment|freight)\b"
# A person's weight, in kilograms or pounds, is between these.
_LIGHTEST, _HEAVIEST = 1, 700


def propose_sample_weight(sketch: Sketch) -> None:
    """Any other column of survey weights is kept out of the attributes."""
    table = sketch.table
    numbers = [c for c in sketch.free if table.number_count(c) >= 0.8 * table.contents[c.name].present > 0]

    def named(pattern: str) -> list[Column]:
        return [column for column in numbers if re.fullmatch(pattern, words_of(column.name))]

    sure = [column for pattern in _SURE for column in named(pattern)]
    likeliest = sure or named(_UNSURE)
    if likeliest and "sample_weight" not in sketch.plain:
        _propose(sketch, likeliest[0], is_sure=bool(sure))
    for column in sure + named(_REPLICATE):
        if column.name != sketch.plain.get("sample_weight"):
            cause = Problem("other_weight", column=column.name)
            sketch.follow(Advice(column.name, "sample_weight", cause, {"type": "numeric"}, leaves_out=True))


def _propose(sketch: Sketch, column: Column, is_sure: bool) -> None:
    table, name = sketch.table, column.name
    (found,) = table.query("sources/numbers_in", column=column)
    lowest, highest = found["lowest"] or 0, found["highest"] or 0
    doubt: Problem | str = ""
    # Survey weights are often scaled to a mean of 1.
    if not is_sure and abs((found["mean"] or 0) - 1) > 0.01:
        may_be_a_body = lowest >= _LIGHTEST and highest <= min(_HEAVIEST, 10 * lowest)
        if may_be_a_body or any(re.search(_SIZE, words_of(other.name)) for other in table.columns):
            return
        # Surveys abbreviate it, and other tables seldom do.
        doubt = "" if words_of(name) == "wgt" else "it could also be what something weighs"
    if lowest < 0 or table.number_count(column) < table.rows:
        doubt = doubt or Problem("rows_lack_weights")
    cause = Problem("may_be_weight" if doubt else "weight_found", column=name, doubt=doubt)
    sketch.follow(Advice(name, "sample_weight", cause, {"sample_weight": name}, "sample_weight", applied=not doubt))
