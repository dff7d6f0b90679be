"""The plan of raises. It has rows only for an amount of which more is better, where some group is worse off."""

from ...compiler.tables import COPIED, ID, ResultTable, count, number, text

_OWN_AMOUNT = {"own_amount": number("Their pay now, at full time.")}
RAISE = {
    **ID,
    **_OWN_AMOUNT,
    "raise": number("What is added to it."),
    "new_amount": number("The two together."),
    "cost": number("`raise` × their share of full time."),
}

TABLES = {
    "raise_candidates": ResultTable(
        "Those whom a plan could raise, from which one with a budget or a cap is made. Its layout may change.",
        {
            **ID,
            "place": text("Their category, or else their value of the first `by` column."),
            **_OWN_AMOUNT,
            "fte": number("Their share of full time."),
            "difference": number("Their pay less what is expected there. In logarithms if amounts are."),
            "rise": number("What closing every gap adds to that."),
            "pool": count("The same for all who are on the worse side of the same gaps."),
            "weight": number("How much they count on that side."),
            "effect": number("How much a rise of theirs closes the gaps. It is negative if it widens them."),
        },
        query=COPIED,
        applies=lambda model: model.has_raises,
    ),
    "raise_plan": ResultTable(
        "The raises that close every gap by which a group is worse off, with no budget and no cap.",
        RAISE,
        query=("raises/plan", "raises/raise_plan"),
        applies=lambda model: model.has_raises,
    ),
}
