"""Comparators, against the definition in exact fractions."""

import random
from fractions import Fraction

import pyarrow as pa
import pytest
from oracle import GRID, Oracle, fold
from random_cases import as_amount, random_case, seeds, with_limits

import icx_sql

pytestmark = pytest.mark.filterwarnings("ignore::icx_sql.AuditWarning")


def exact(value):
    return Fraction(str(value))


def standing(attribute, own, other):
    """How `other` stands to `own`, or None if it rules the pair out."""
    if fold(own) is None or fold(other) is None:
        return None
    if attribute["type"] == "nominal":
        return "equal" if fold(own) == fold(other) else None
    order = [fold(level) for level in attribute.get("order", [])]
    own, other = (order.index(fold(value)) if order else exact(value) for value in (own, other))
    written = attribute.get("tolerance", 0)
    tolerance = abs(own) * exact(written[:-1]) / 100 if isinstance(written, str) else exact(written)
    if abs(other - own) <= tolerance:
        return "equal" if own == other else "within tolerance"
    return "worse" if attribute.get("better") == ("higher" if other < own else "lower") else None


def fared_better(outcome, own, other):
    if "positive" in outcome:
        return (own["decision"], other["decision"]) == ("no", "yes")
    low, high = [exact(own["pay"]), exact(other["pay"])][:: 1 if outcome["better"] == "higher" else -1]
    written = outcome["tolerance"]
    return high > (low * (1 + exact(written[:-1]) / 100) if isinstance(written, str) else low + exact(written))


def all_pairs(rows, spec):
    """Each person's comparators, with their distances and standings."""
    blind = {name: a for name, a in spec["attributes"].items() if name != "group"}
    oracle = Oracle(rows, {key: value for key, value in spec.items() if key != "max_distance"} | {"attributes": blind})
    limiting = {name: a for name, a in spec["attributes"].items() if "better" in a or "tolerance" in a}
    found, outcome = {}, spec["outcome"]
    if oracle.in_shares:
        # Where some amount is 0 or less, a percentage stands for a tolerance in units.
        outcome = outcome | {"tolerance": oracle.tolerance}
    for person, own in enumerate(oracle.rows):
        if "protected" in spec and not own["group"]:
            continue
        found[own["id"]] = []
        for other in oracle.nearest(person):
            row = oracle.rows[other]
            if ("protected" in spec and row["group"] != "a") or not fared_better(outcome, own, row):
                continue
            standings = {name: standing(a, own[name], row[name]) for name, a in limiting.items()}
            if all(standings.values()):
                found[own["id"]].append((row["id"], oracle.steps[person, other] / GRID, standings))
            if len(found[own["id"]]) == spec["k"]:
                break
    return found, oracle.rows


@pytest.mark.parametrize("seed", seeds(507, 509, slow=[500, 503, 504, 508]))
def test_comparators_equal_all_pairs(seed, tiny_leaves):
    rows, spec = with_limits(*random_case(seed, rows=random.Random(seed).choice([60, 250])), seed)
    if seed % 3 == 0:
        rows, spec = as_amount(rows, spec, seed)
    if seed % 2:
        attributes = spec["attributes"] | {"group": {"type": "nominal"}}
        spec |= {"protected": {"group": {"privileged": ["a"]}}, "attributes": attributes, "missing": "compare"}
    result = icx_sql.audit(pa.Table.from_pylist(rows), spec, scorecard=False)
    expected, audited = all_pairs(rows, spec)

    standings, found = {}, {person: [] for person in expected}
    for row in result.relation("comparator_components").to_dicts():
        if row["standing"]:
            standings.setdefault((row["id"], row["comparator_id"]), {})[row["compared_on"]] = row["standing"]
    for row in result.relation("comparators").to_dicts():
        found[row["id"]].append((row["comparator_id"], row["distance"], standings[row["id"], row["comparator_id"]]))
        assert (row["attribute"], row["rank"]) == ("group" if seed % 2 else None, len(found[row["id"]]))
    assert found == expected

    for row in result.relation("comparator_summary").to_dicts():
        members = [own for own in audited if row["value"] in (None, own["group"])]
        assert row["refused"] == sum(seed % 3 == 0 or own["decision"] == "no" for own in members)
        assert row["with_comparator"] == sum(bool(expected[own["id"]]) for own in members)


# The refused person's value, one that just passes the limit, one that fails it, and the limit.
EDGES = [
    (0.1, 0.3, 0.3000001, {"better": "higher", "tolerance": 0.2}),
    (0.3, 0.1 + 0.2, 0.3000001, {"better": "higher"}),
    (0.3, 0.1, 0.0999999, {"better": "lower", "tolerance": 0.2}),
    (250, 275, 275.0001, {"tolerance": "10%"}),
    (-250, -275, -275.0001, {"tolerance": "10%"}),
    (500, 400, 600, {"better": "higher", "range": [0, 100]}),
]


def test_exactly_the_tolerance_passes_and_a_range_does_not_clamp():
    """The second row passes on every column. Each later one fails on one column."""
    columns, attributes = {"y": [0, 1, *[1] * len(EDGES)]}, {}
    for number, (refused, passes, fails, limit) in enumerate(EDGES):
        columns[f"x{number}"] = [float(refused), passes, *(fails if n == number else passes for n in range(len(EDGES)))]
        attributes[f"x{number}"] = {"type": "numeric", **limit}
    spec = {"k": 2, "outcome": {"column": "y", "positive": 1}, "attributes": attributes}
    pairs = icx_sql.audit(pa.table(columns), spec, scorecard=False).relation("comparators").to_dicts()
    assert [(row["id"], row["comparator_id"]) for row in pairs] == [(1, 2)]


def test_the_summary_sets_each_share_against_the_reference_groups():
    # The one approved person of group a scores 5. Of the refused, 8 of 10 in b and 3 of 10 in a score at least that.
    scores = [5] + [9] * 8 + [1] * 2 + [9] * 3 + [1] * 7
    table = pa.table({"x": scores, "group": ["a"] + ["b"] * 10 + ["a"] * 10, "y": [1] + [0] * 20})
    spec = {
        "outcome": {"column": "y", "positive": 1},
        "attributes": {"x": {"type": "numeric", "better": "higher"}},
        "protected": {"group": {"privileged": ["a"]}},
    }
    a, b = icx_sql.audit(table, spec, scorecard=False).relation("comparator_summary").to_dicts()
    assert (a["is_reference"], a["share"], a["difference"], b["share"]) == (True, 0.3, None, 0.8)
    # Wilson's intervals are 0.4902 to 0.9433 for 8 of 10, and 0.1078 to 0.6032 for 3 of 10.
    ends = [0.5 - (0.3098**2 + 0.3032**2) ** 0.5, 0.5 + (0.1433**2 + 0.1922**2) ** 0.5]
    assert [b["difference_low"], b["difference_high"]] == pytest.approx(ends, abs=2e-4)
