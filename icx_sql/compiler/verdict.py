"""The steps from the fitted models to the verdicts."""

from collections.abc import Iterator

from .assembly import Assembler, Part, in_lots
from .model import Model
from .scorecard import FOLDS, OTHER_LEVEL
from .steps import Step

# Each side of a gap needs this many people for a test.
FEWEST_PEOPLE = 5
# A gap is not tested if more of its group than this have a level that no one in the reference group has.
MOST_UNSEEN = 1 / 3
# Nor if an attribute differs by more standard deviations than this, and the weights cannot make up for it.
FAR_APART = 2.5
_CONSTANTS = {
    "folds": FOLDS,
    "other_level": OTHER_LEVEL,
    "fewest_people": FEWEST_PEOPLE,
    "most_unseen": MOST_UNSEEN,
    "far_apart": FAR_APART,
}


def training_query(build: Assembler, stride: int) -> str:
    return build.select("verdict/placed", "verdict/training", stride=stride, **_CONSTANTS)


def verdict_steps(build: Assembler, model: Model) -> Iterator[Step]:
    table = build.given("", **_CONSTANTS).table
    yield table("verdict/scorecard")
    yield table("verdict/level_numbers")
    with_levels = in_lots("verdict/with_levels", "with_levels", "placed", model.scorecard_categories)
    yield table("verdict/placed", *with_levels, "verdict/inputs")
    yield table("verdict/expected")
    if not model.has_gaps:
        return
    yield table("verdict/totals")
    yield table("verdict/weights")
    yield table("verdict/cells", "verdict/strata")
    yield table("verdict/cells", "verdict/sides")
    yield table("verdict/weighted_rows", Part("verdict/moments", once=True), "verdict/balance")
    yield table("verdict/errors", "verdict/verdicts", "verdict/named_gaps")
