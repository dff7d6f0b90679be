"""The steps from a fitted scorecard and the matches to the verdicts."""

from collections.abc import Iterator

from .assembly import Assembler, Part, in_lots
from .model import Model
from .steps import Step


def verdict_steps(build: Assembler, model: Model) -> Iterator[Step]:
    yield build.table("verdict/scorecard")
    yield build.table("verdict/level_points")
    with_points = in_lots("verdict/with_points", "with_points", "coded", model.scorecard_categories)
    yield build.table(*with_points, "verdict/expected")
    if not model.matched:
        return
    yield build.table("verdict/sides")
    yield build.table("verdict/all_links", "verdict/matches")
    yield build.table("verdict/all_links", "verdict/uses")
    yield build.table(Part("verdict/weighted_people", once=True), Part("verdict/moments", once=True), "verdict/balance")
    yield build.table("verdict/cells", "verdict/gap_sums")
    yield build.table("verdict/overlap", "verdict/errors", "verdict/verdicts", "verdict/named_gaps")
