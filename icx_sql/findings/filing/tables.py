"""The tables behind the statutory reports. They have rows only if the spec has `[pay]`."""

from ...compiler.tables import COPIED, ID, ResultTable, count, flag, number, text, with_interval

_CATEGORY = {"category": text("The category of worker. Empty for everyone.")}
_GAPS = {
    "women": count("How many women there are."),
    "men": count("How many men."),
    "women_receiving": count("How many of the women have an amount above 0."),
    "men_receiving": count("The same for men."),
    "mean_pay_gap": number("(men − women) ÷ men, of arithmetic means. Empty if a side is empty, or the men's is 0."),
    "median_pay_gap": number("The same, of medians."),
}
_OTHERS = {"others": count("How many are of another or unknown sex. They are in no gap.")}
_BY_CATEGORY = "category NULLS FIRST, component"

TABLES = {
    "workers": ResultTable(
        "Each worker's pay, as the statutory figures take it. It includes rows that are left out of the audit.",
        {
            **ID,
            "sex": text("women, men or other."),
            "category": text("Their category of worker. Empty if the spec names none."),
            "basic": number("Basic pay for a year at full time. Without it, they are in no figure."),
            "variable": number("Variable pay, as paid in the year."),
            "total": number("`basic` + `variable` ÷ `fte`."),
            "fte": number("Their share of full time."),
            "full_time_hours": number("Their hours in a year at full time, if the spec gives them."),
            "hourly_pay": number("Their ordinary pay an hour, if the spec gives it."),
            "full_pay": flag("Whether they count in the UK's hourly figures."),
        },
        query=COPIED,
        applies=lambda model: model.spec.pay,
    ),
    "statutory": ResultTable(
        "The gender pay gaps that the law asks for, by category of worker. It holds no amounts of pay.",
        {
            **_CATEGORY,
            "component": text("basic, variable or total. Variable pay is as paid, among those who receive any."),
            **_GAPS,
            "needs_assessment": flag("Whether this is a category's total, with a mean gap of 5% or more either way."),
            **_OTHERS,
            "from_variable_pay": number("For total pay: its mean gap, less that of basic pay."),
            "explained_gap": number("For basic pay: the part of its mean gap that the attributes account for."),
            **with_interval("unexplained_gap", "The rest of it: the verdict's gap, in the same sign and base."),
            "verdict": text("For basic pay: the verdict on women, against similar men."),
        },
        _BY_CATEGORY,
        query=COPIED,
        applies=lambda model: model.sex,
        filters=("category", "component"),
    ),
    "hourly_gaps": ResultTable(
        "The same gaps in hourly pay, if the spec gives hours or hourly pay.",
        {
            **_CATEGORY,
            "component": text("eu_hourly for total pay, or uk_hourly for the ordinary pay of those on full pay."),
            **_GAPS,
            **_OTHERS,
        },
        _BY_CATEGORY,
        applies=lambda model: model.sex,
        filters=("category", "component"),
    ),
    "quartiles": ResultTable(
        "The women and men in each quartile pay band.",
        {
            "component": text("What they are ranked by: total for the EU, or uk_hourly."),
            "quartile": count("From 1 for the lowest paid, to 4."),
            "workers": count("How many women and men the band holds."),
            "women": number("How many are women. People on equal pay are shared across a boundary in proportion."),
            "men": number("How many are men."),
            "women_share": number("`women` ÷ `workers`."),
            "men_share": number("`men` ÷ `workers`."),
        },
        "component, quartile",
        query=COPIED,
        applies=lambda model: model.sex,
        filters=("component",),
    ),
}
