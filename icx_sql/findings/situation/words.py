import math

from ...engines import Reader, Row
from ...grammar import plural
from ...presentation.formatting import percent
from ...storage.record import Record
from .queries import SituationTest

LIMITS = (
    "Each is a case to read. Their number is no evidence about a group, because chance and real differences between "
    "the groups produce some where no one is treated worse."
)


def totals(reader: Reader, record: Record) -> Row:
    rows = record.rows(reader, "situation_summary", "attribute") if record.spec.situation else []
    return {"summary": [row | {"sentence": _total(row)} for row in rows], "limits": LIMITS}


def _total(row: Row) -> str:
    return (
        f"Situation testing by {row['attribute']}: {row['cases']:,} of {plural(row['tested'], 'test')} of people "
        f"outside the reference group with a negative outcome {'is' if row['cases'] == 1 else 'are'} significant. "
        f"{LIMITS}"
    )


def of_test(test: SituationTest) -> str:
    """A situation test's two rates, and a note if the people listed do not add up to them."""
    row = test.result
    if row["difference"] is None:
        return f"By {row['attribute']}: one side has no one near enough to compare."
    own_rate, privileged_rate = row["own_negative_rate"], row["privileged_negative_rate"]
    # A test with no group pooled everyone outside the reference group.
    own_group = f"in their own group ({row['value']})" if row["value"] is not None else "outside the reference group"
    sentence = (
        f"By {row['attribute']}: {percent(own_rate, 0)} of the most similar people {own_group} had a "
        f"negative outcome, against {percent(privileged_rate, 0)} of the most similar in the reference group. "
        f"The 95% interval for the difference is {_signed(row['ci_low'])} to {_signed(row['ci_high'])}"
        + (", which is above zero." if row["significant"] else ", so this is no evidence of worse treatment.")
    )
    sides = ((own_group, own_rate, test.own_group), ("in the reference group", privileged_rate, test.privileged))
    unlike_the_rate = [
        f"{refused} of the {len(listed)} {side}"
        for side, rate, listed in sides
        if not math.isclose(refused := sum(person.outcome == 0 for person in listed), rate * len(listed))
    ]
    if not unlike_the_rate:
        return sentence
    return (
        f"{sentence} The rates count everyone who ties for the last places, but only the lowest ids are listed: "
        f"of those listed, {' and '.join(unlike_the_rate)} had a negative outcome."
    )


def _signed(end: float) -> str:
    """An end of an interval that lies just off zero must not read as zero."""
    return f"{end:+.1g}" if 0 < abs(end) < 0.005 else f"{end:+.2f}"
