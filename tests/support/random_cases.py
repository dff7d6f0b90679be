"""Seeded tables and specs, full of ties, duplicates, missing values and rare levels."""

import random

import pytest


def seeds(*usual, slow):
    """For `parametrize`. Each test's seeds are chosen so that together they give every kind of attribute and option."""
    return [*usual, *(pytest.param(seed, marks=pytest.mark.slow) for seed in slow)]


def random_case(seed, rows=None):
    rng = random.Random(seed)
    count = rows or rng.choice([40, 150, 400])
    columns, attributes = {}, {}
    for number in range(rng.randint(1, 6)):
        draw, attribute = rng.choice([_numeric, _numeric, _nominal, _nominal, _ordinal, _binned])(rng)
        gaps = rng.choice([0, 0, 0, 0.05, 0.6])
        columns[f"x{number}"] = [None if rng.random() < gaps else draw() for _ in range(count)]
        weight = rng.choice([1, 1, 1, 0.5, 3, 0.1, 0.001, 500] + [0] * bool(number))
        attributes[f"x{number}"] = {**attribute, "weight": weight}
    table = [{name: values[row] for name, values in columns.items()} for row in range(count)]
    for row in rng.sample(range(count), rng.choice([0, 0, count // 2])):
        table[row] = dict(table[rng.randrange(count // 4)])

    text_ids = rng.random() < 0.3
    for row, number in zip(table, rng.sample(range(-50, 5 * count), count), strict=True):
        row["id"] = f"{rng.choice('aBéZ_')}{number}" if text_ids else number
        row["decision"] = rng.choices(["yes", "no", None], [20, 14, 1])[0]
        row["region"] = rng.choices(["north", "south", "isle", None], [40, 30, 1, 3])[0]
        row["group"] = rng.choices(["a", "b", "c", None], [10, 6, 2, 1])[0]

    complete = sum(None not in row.values() for row in table)
    spec = {
        "id": "id",
        "k": rng.choice([1, 2, 3, 5, 5, 10, 17]),
        "delta": rng.choice([0.3, 0.5, 0.6, 0.7, 1.0]),
        "penalty": rng.choice([-1, -0.25, 0]),
        "ties": rng.choice(["share", "first"]),
        "missing": "drop" if complete > 25 and rng.random() < 0.3 else "compare",
        "outcome": {"column": "decision", "positive": "yes"},
        "attributes": attributes,
    }
    if rng.random() < 0.25:
        spec["within"] = rng.choice([["region"], ["region", "group"]])
    if rng.random() < 0.25:
        spec["max_distance"] = rng.choice([0, 0.1, 0.5, 1, 2])
    return table, spec


def tied_case(seed):
    """Many rows that differ only in rare levels of one or two wide nominals, so that most of them tie."""
    rng, (rows, spec) = random.Random(seed), random_case(seed, rows=400)
    wide = ["branch", "employer"][: 1 + seed % 2]
    for row in rows:
        row |= {name: rng.choices([f"v{rng.randrange(190)}", "common", None], [20, 2, 1])[0] for name in wide}
        row["grade"] = rng.choices([1, 2, 5], [10, 5, 1])[0]
    attributes = {name: {"type": "nominal", "weight": rng.choice([1, 1, 0.2, 3])} for name in wide}
    attributes["grade"] = {"type": "numeric", "better": "higher"}
    changes = {"attributes": attributes, "protected": {"group": {}}, "situation": seed % 4 == 1, "missing": "compare"}
    return rows, spec | changes | {"k": rng.choice([1, 2, 5]), "within": spec.get("within", [])[:1]}


def as_amount(rows, spec, seed):
    """The same case with pay as its outcome. Round amounts put many people exactly at a tolerance."""
    rng = random.Random(seed)
    draw, tolerances = rng.choice(
        [
            (lambda: rng.choice([100, 110, 121, 90]), ["10%", 10]),
            (lambda: rng.randint(-3, 12) / 10, [0.2, "50%"]),
            (lambda: round(rng.lognormvariate(10, 0.3), 2), ["20%", 5000]),
        ]
    )
    outcome = {"column": "pay", "better": rng.choice(["higher", "lower"]), "tolerance": rng.choice(tolerances)}
    return [row | {"pay": draw() if row["decision"] else None} for row in rows], spec | {"outcome": outcome}


def with_limits(rows, spec, seed):
    """The same case with a direction or a tolerance on its first attribute, and on some of the others."""
    rng, attributes = random.Random(seed), {}
    for name, attribute in spec["attributes"].items():
        better = {"better": rng.choice(["higher", "lower"])}
        tolerance = {
            "tolerance": rng.choice([0, 1, 3] if attribute["type"] == "ordinal" else [0, 0.2, 1, "10%", "50%"])
        }
        limit = rng.choice([better, better, tolerance, better | tolerance])
        if attribute["type"] == "nominal":
            limit = {"tolerance": 0}
        elif attribute["type"] == "binned" and not attribute["ordered"]:
            limit = tolerance
        attributes[name] = attribute | (limit if not attributes or rng.random() < 0.4 else {})
    return rows, spec | {"attributes": attributes}


def with_persons(rows, spec, seed):
    """The same case where people have several rows: scattered, alike or identical, and for one person very many."""
    rng, names = random.Random(seed), list(spec["attributes"])
    people = max(2, len(rows) // rng.choice([2, 4, 8, 30, 150]))
    of_the_largest, of_no_one, kept = rng.choice([0, 0, 0.4]), rng.choice([0, 0.1]), rng.choice([0, 0.6, 0.9])
    made, firsts = [], {}
    for row in rows:
        person = "E0" if rng.random() < of_the_largest else f"E{rng.randrange(people)}"
        first = firsts.setdefault(person, row)
        lasting = {name: first[name] for name in names if rng.random() < kept}
        made.append(row | lasting | {"employee": None if rng.random() < of_no_one else person})
    return made, spec | {"person": "employee"}


def _numeric(rng):
    draw = rng.choice(
        [
            lambda: rng.randint(0, 4),
            lambda: rng.randint(-60, 0),
            lambda: rng.randint(0, 30) / 10,
            lambda: rng.gauss(0, 1),
            lambda: 1.7e9 + rng.randint(0, 500),
            lambda: 1e7 if rng.random() < 0.01 else rng.random() * 10,
            lambda: 3.5,
        ]
    )
    return draw, {"type": "numeric", **({"range": [-1, 2.5]} if rng.random() < 0.2 else {})}


def _nominal(rng):
    levels = rng.choice([2, 3, 8, 55, 70, 130, 5000])
    spellings = ["é{}", "É{}", " e\u0301{} "]
    return lambda: rng.choice(spellings).format(int(levels * rng.random() ** 1.5)), {"type": "nominal"}


def _ordinal(rng):
    order = [f"level {number}" for number in rng.sample(range(100), rng.choice([2, 4, 80]))]
    return lambda: rng.choice(order).upper(), {"type": "ordinal", "order": order}


def _binned(rng):
    attribute = {"type": "binned", "edges": [0.25, 0.5, 1.75], "ordered": rng.random() < 0.5}
    return lambda: rng.randint(0, 8) / 4, attribute
