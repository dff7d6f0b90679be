"""The tables behind the statutory reports. They have rows only if the spec has `[pay]`."""

from ...compiler.tables import COPIED, ID, ResultTable, flag, number, text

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
}
