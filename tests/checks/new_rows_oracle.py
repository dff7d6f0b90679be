"""A check of new rows, over all pairs in plain Python. It shares no code with the package."""

import bisect
import math
import random
from fractions import Fraction

from oracle import GRID, Oracle, fold, person_of
from random_cases import random_case

UNRANKED = object()


def case_with_new_rows(seed):
    """A random table and spec, and new rows: held-out ones, copies of stored ones, and ones with strange values."""
    table, spec = random_case(seed, rows=190)
    rng, stored = random.Random(seed), table[:150]
    new = [dict(row) for row in table[150:] + rng.sample(stored, 12)]
    for row in new[::3]:
        name = rng.choice(list(spec["attributes"]))
        is_number = spec["attributes"][name]["type"] in ("numeric", "binned")
        row[name] = rng.choice([-1e10, 7e10, 0.3, None] if is_number else ["never seen", "never seen", "other", None])
    new[1]["region"] = "abroad"
    return stored, spec, new


class NewRowsOracle:
    def __init__(self, stored, spec):
        self.audit, self.spec = Oracle(stored, spec), spec
        self.attributes = self.audit.attributes
        self.ranges = {}
        for name, attribute in self.attributes.items():
            if attribute["type"] == "numeric":
                present = [row[name] for row in self.audit.rows if row[name] is not None]
                self.ranges[name] = attribute.get("range") or (present and (min(present), max(present)))
        self.people = [self._values(row) for row in self.audit.rows]
        radii = sorted(s["radius"] for s in self.audit.scores().values() if s["radius"] is not None)
        self.usual_radius = radii[math.ceil(Fraction(99, 100) * len(radii)) - 1] if radii else math.inf

    def _values(self, row):
        values = {}
        for name, attribute in self.attributes.items():
            value, kind = row[name], attribute["type"]
            if fold(value) is None:
                values[name] = None
            elif kind == "nominal":
                values[name] = fold(value)
            elif kind == "ordinal":
                order = [fold(level) for level in attribute["order"]]
                values[name] = order.index(fold(value)) if fold(value) in order else UNRANKED
            elif kind == "binned":
                values[name] = bisect.bisect_right(attribute["edges"], value)
            else:
                low, high = self.ranges[name] or (0, 0)
                values[name] = min(max(float(value), low), high)
        return values

    def _component(self, name, own, other):
        attribute = self.attributes[name]
        by_equality = attribute["type"] == "nominal" or (attribute["type"] == "binned" and not attribute.get("ordered"))
        if by_equality or own is None or other is None or own is UNRANKED:
            return float(own != other)
        if attribute["type"] == "numeric":
            span = self.ranges[name][1] - self.ranges[name][0]
        else:
            span = len(attribute["edges"]) if "edges" in attribute else len(attribute["order"]) - 1
        return abs(own - other) / (span or 1)

    def _has_strange_value(self, row, own):
        for name, attribute in self.attributes.items():
            if attribute.get("weight", 1) == 0:
                continue
            if attribute["type"] == "numeric" and own[name] is not None:
                if not self.ranges[name] or own[name] != row[name]:
                    return True
            elif all(person[name] != own[name] for person in self.people):
                return True
        return False

    def check(self, row):
        spec, own, within = self.spec, self._values(row), self.spec.get("within", [])
        result = dict.fromkeys(("radius", "positive_share", "consistency", "flagged", "expected"))
        result |= {"id": row["id"], "neighbours": [], "unusual": True}
        if spec.get("missing") == "drop" and any(fold(row[name]) is None for name in [*own, *within]):
            return result
        found = []
        for stored, person, outcome in zip(self.audit.rows, self.people, self.audit.outcomes, strict=True):
            parts = (a.get("weight", 1) * self._component(n, own[n], person[n]) for n, a in self.attributes.items())
            steps = math.floor(math.fsum(parts) * GRID + 0.5)
            is_near = steps <= round(spec.get("max_distance", 1e9) * GRID)
            is_own = person_of(row, spec) is not None and person_of(row, spec) == person_of(stored, spec)
            if is_near and not is_own and all(fold(stored[name]) == fold(row[name]) for name in within):
                found.append((steps, stored["id"], int(outcome)))
        decision = fold(row.get(spec["outcome"]["column"]))
        if not (listed := sorted(found)[: self.audit.k]):
            return result | {"flagged": None if decision is None else False}
        radius = listed[-1][0]
        closer, tied = ([o for steps, _, o in found if test(steps)] for test in (radius.__gt__, radius.__eq__))
        total = sum(closer) + (len(listed) - len(closer)) * Fraction(sum(tied), len(tied))
        share = Fraction(sum(o for *_, o in listed) if spec.get("ties") == "first" else total) / len(listed)
        result |= {"neighbours": [other for _, other, _ in listed], "radius": radius / GRID}
        result["positive_share"] = float(share)
        result["unusual"] = self._has_strange_value(row, own) or radius / GRID > self.usual_radius
        if decision is not None:
            same = share if decision == fold(spec["outcome"]["positive"]) else 1 - share
            result |= {"consistency": float(same), "flagged": same < Fraction(str(spec.get("delta", 0.5)))}
        return result
