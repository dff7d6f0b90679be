"""Loans with formulas in every role, and the same table with their values worked out in Python."""

import datetime as dt
import random

import pyarrow as pa

# An odd name must stay a name in SQL, and in dbt's Jinja.
ODD = 'it\'s "{{ 1 }}" {% x `y`'
DERIVED = {
    "percent": "to_value * 100",
    "to_value": "loan / `House Value`",
    "years": "(applied - born) / 365.25",
    ODD: "-(income - 2 * -debt) / (kids + 1)",
    "size": "kids + 1",
    "margin": "rate - 3",
    "share": "kids / 2 + 1",
}
SPEC = {
    "id": "id",
    "k": 3,
    "scorecard": False,
    "sample_weight": "share",
    "within": ["size"],
    "where": {"percent": {"below": 150}},
    "outcome": {"column": "margin", "below": 2},
    "attributes": {"to_value": "numeric", ODD: "numeric", "income": {"type": "numeric", "missing_values": [-1]}},
    "protected": {"years": {"edges": [40]}},
}


def loans(rows=90, seed=1):
    chance = random.Random(seed)
    return [
        {
            "id": row,
            "loan": chance.randrange(50, 400),
            "House Value": chance.choice([0, None, *range(150, 500, 10)]),
            "income": chance.choice([-1, *range(20, 60, 3)]),
            "debt": chance.randrange(90) / 4,
            "kids": chance.randrange(2),
            "born": dt.date(1960, 1, 1) + dt.timedelta(chance.randrange(15_000)),
            "applied": dt.date(2024, 1, 1) + dt.timedelta(chance.randrange(365)),
            "rate": chance.randrange(12, 28) / 4,
        }
        for row in range(1, rows + 1)
    ]


def worked_out(row):
    to_value = row["loan"] / row["House Value"] if row["House Value"] else None
    return {
        "percent": to_value and to_value * 100,
        "to_value": to_value,
        "years": (row["applied"] - row["born"]).days / 365.25,
        ODD: None if row["income"] == -1 else -(row["income"] + 2 * row["debt"]) / (row["kids"] + 1),
        "size": row["kids"] + 1.0,
        "margin": row["rate"] - 3,
        "share": row["kids"] / 2 + 1,
    }


def table(rows, by_hand=False):
    return pa.Table.from_pylist([row | worked_out(row) if by_hand else row for row in rows])


def essentials(audit):
    """The derived values, and what follows from them."""
    values = [[row[name] for name in ("id", *DERIVED)] for row in audit.individuals.to_dicts()]
    pairs = [(row["id"], row["neighbour_id"], row["distance"]) for row in audit.neighbours.to_dicts()]
    scores = [(row["id"], row["outcome"], row["consistency"]) for row in audit.scores.to_dicts()]
    groups = [(row["value"], row["individuals"]) for row in audit.groups.to_dicts()]
    return sorted(values), sorted(pairs), sorted(scores), sorted(groups), audit.funnel.to_dicts()
