"""What each new row would get in the reference group.

The stored scorecard was fitted on everyone, so it takes part of a penalty on one team for an effect of that team. It is
therefore only a start, which the reference group's own residuals correct, one column at a time.
"""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from ..compiler.assembly import Assembler, Part
from ..compiler.fields import Field
from ..compiler.model import Model
from ..compiler.scorecard import Additive, Curve, Levels
from ..compiler.verdict import FEWEST_PEOPLE
from ..engines import Engine, Row
from ..storage.record import Record
from . import expected_words as words
from .search import NeighbourFinder

# With fewer people in the reference group, no two of them enclose 80%. Of a larger group, a sample is taken.
FEWEST_PEERS, MOST_PEERS = 10, 20_000
# The columns that are corrected: those whose points differ most.
MOST_COLUMNS = 8
# A shrunk figure counts this many more people in each cell, who are as estimated. A slope is expected to be this large.
PRIOR_PEOPLE, PRIOR_SLOPE = 20, 0.3
# Spark gives up on a query with a long chain of subqueries.
STEPS_AT_ONCE = 4


class Cut(NamedTuple):
    """A way to sort people into cells: by a column's levels, or by the bands between a number's `edges`."""

    cell: str
    field: Field | None = None
    edges: list[float] | None = None
    # A level may be a team, so an amount's correction there is whole. Only that of a band is shrunk.
    is_shrunk: bool = False


def expected_by_place(engine: Engine, record: Record, finder: NeighbourFinder) -> tuple[dict[int, Row], str]:
    """The figures and the `expected_note` of each new row that has them, and the note for any other row."""
    model, build = finder.model, finder.build
    if not (model.has_scorecard and (terms := record.rows(engine, "scorecard", "position"))):
        return {}, words.NO_MODEL
    additive = _additive(finder, terms)
    counting = "SELECT count(*) - count(person) + count(DISTINCT person) AS people"
    people = engine.rows(f"{counting} FROM ({build.select('check/reference_rows')}) AS members")[0]["people"]
    if people < FEWEST_PEERS:
        return {}, words.too_few(FEWEST_PEERS)
    stride = math.ceil(people / MOST_PEERS)
    engine.run(build.table("check/reference_rows", "check/peers", additive=additive, stride=stride))
    # Log-odds need no other scale.
    scale: Row = finder.ask("check/peer_scale")[0] | ({} if model.scale.is_amount else {"centre": 0.0, "unit": 1.0})
    rows = _corrected(engine, build.given(**scale), model, _cuts(additive))
    names = {field.number: field.name for field in model.fields}
    for row in rows:
        fewest, column = row.pop("fewest"), names.get(row.pop("fewest_field"))
        row["expected_note"] = words.few_peers(column, fewest) if column and fewest < FEWEST_PEOPLE else None
        if (column := names.get(row.pop("only_others"))) and model.scale.is_amount:
            # Only other groups' pay could set the range, and they may be the underpaid ones.
            row |= dict.fromkeys(("expected", "expected_low", "expected_high", "own_amount"))
            row["expected_note"] = words.no_peers(column)
    return {row.pop("place"): row for row in rows}, words.LEFT_OUT


def _corrected(engine: Engine, build: Assembler, model: Model, cuts: list[Cut]) -> list[Row]:
    """The rows of `check/expected.sql`."""
    steps = [("check/corrected", cut) for cut in cuts]
    if model.scale.is_amount:
        steps += [("check/spread", cut) for cut in cuts if not cut.edges]
    build = build.given(cuts=cuts, prior_people=PRIOR_PEOPLE, prior_slope=PRIOR_SLOPE)
    parts, rows = [Part("check/uncorrected")], "uncorrected"
    for number, (template, cut) in enumerate(steps, start=1):
        made = "estimates" if number == len(steps) else f"step_{number}"
        parts.append(Part(template, made, context={"cut": cut, "rows": rows}))
        rows = made
        if number % STEPS_AT_ONCE == 0 or made == "estimates":
            engine.run(build.table(*parts))
            parts = []
    return engine.rows(build.select("check/expected", coverage=words.COVERAGE))


def _cuts(additive: Additive) -> list[Cut]:
    """Everyone together, then the columns that matter most, and last the bands of the points themselves."""
    columns: list[Curve | Levels] = [*additive.categories, *additive.curves]
    cuts = []
    for own in sorted(columns, key=lambda own: min(own.points) - max(own.points))[:MOST_COLUMNS]:
        edges = own.knots if isinstance(own, Curve) and own.field.type == "numeric" else None
        # Knots at 1, 2, 3 and so on are the steps of a scale, such as grades, which count as levels.
        is_in_bands = any(high - low != 1 for low, high in pairwise(edges or ()))
        cuts.append(Cut(own.field.cell, own.field, edges, is_shrunk=is_in_bands))
    return [Cut("everyone"), *cuts, Cut("points_band", is_shrunk=True)]


def _additive(finder: NeighbourFinder, terms: list[Row]) -> Additive:
    """`N_scorecard` without its groups. A level's number is its code plus 2, and 1 is for any level with no term."""
    curves = []
    for field in (field for field in finder.model.unprotected if field.scaled):
        if knots := _terms_of(field, "knot", terms):
            # A number may be under `within` too, and then its own term for a missing value comes first.
            terms.remove(missing := _terms_of(field, "missing", terms)[0])
            places, points = ([term[key] for term in knots] for key in ("knot", "points"))
            curves.append(Curve(field, places, points, missing["points"]))
    return Additive(terms[0]["points"], curves, list(_categories(finder, terms)))


def _categories(finder: NeighbourFinder, terms: list[Row]) -> Iterator[Levels]:
    fields = [field for field in finder.model.scorecard_categories if field.role != "protected"]
    found = finder.ask("check/level_points", categories=fields)
    for field in fields:
        if field.type == "binned":
            of_bands = {term["level"]: term["points"] for term in _terms_of(field, "level", terms)}
            points = {code: of_bands.get(band, 0.0) for code, band in enumerate(field.shown_bands, start=1)}
        else:
            points = {row["code"]: row["points"] for row in found if row["field"] == field.number}
        points[0] = next((term["points"] for term in _terms_of(field, "missing", terms)), 0.0)
        yield Levels(field, [points.get(code, 0.0) for code in range(-1, max(points) + 1)])


def _terms_of(field: Field, kind: str, terms: list[Row]) -> list[Row]:
    return [term for term in terms if (term["attribute"], term["term"]) == (field.name, kind)]
