"""The tables of situation tests. They have rows only if the spec asks for the tests."""

from ...compiler.tables import GROUP, ID, NEIGHBOUR, RANK, ResultTable, count, flag, number

_TEST = {"attribute": GROUP["attribute"], **ID}

TABLES = {
    "situation": ResultTable(
        "A test of each person outside the reference group who has a negative outcome.",
        {
            **_TEST,
            "own_negative_rate": number("The share with a negative outcome among the most similar of their own group."),
            "privileged_negative_rate": number("The same in the reference group."),
            "difference": number("The first minus the second."),
            "ci_low": number("The lower end of its 95% interval."),
            "ci_high": number("The upper end."),
            "significant": flag("Whether that interval is above 0."),
            "own_neighbours": count("How many neighbours were found in their own group."),
            "privileged_neighbours": count("The same in the reference group."),
            "value": GROUP["value"],
        },
        "id, attribute",
        applies=lambda model: model.tested,
        filters=("attribute", "value"),
        indexes=("significant DESC, difference DESC, id, attribute",),
    ),
    "situation_summary": ResultTable(
        "How many situation tests are significant.",
        {
            "attribute": GROUP["attribute"],
            "tested": count("How many people were tested."),
            "cases": count("How many of their tests are significant."),
            "mirror_tested": count("How many people of the reference group were tested the other way round."),
            "mirror_cases": count("How many of those tests are significant."),
        },
        "attribute",
        applies=lambda model: model.tested,
    ),
    "situation_neighbours": ResultTable(
        "The people behind the two rates of each situation test.",
        _TEST | {"privileged": flag("Whether the neighbour is in the reference group.")} | RANK | NEIGHBOUR,
        "id, attribute, privileged, rank",
        applies=lambda model: model.tested,
    ),
}
