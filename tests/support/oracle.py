"""The definitions, computed over all pairs with NumPy and fractions. It shares no code with the package."""

import bisect
import unicodedata
from fractions import Fraction

import numpy as np

GRID = 2**30


def fold(value):
    if value is None:
        return None
    return unicodedata.normalize("NFC", str(value)).strip().casefold() or None


def person_of(row, spec):
    """None for a row that is a person by itself."""
    value = row.get(spec.get("person"))
    return None if value is None else str(value).strip() or None


class Oracle:
    def __init__(self, rows, spec):
        self.spec, self.k = spec, spec.get("k", 5)
        self.attributes = {n: {"type": a} if isinstance(a, str) else a for n, a in spec["attributes"].items()}
        needed = [spec["outcome"]["column"]]
        if spec.get("missing") == "drop":
            needed += [*self.attributes, *spec.get("within", [])]
        self.rows = sorted((r for r in rows if all(fold(r[c]) for c in needed)), key=lambda row: row["id"])
        self._read_amounts(spec["outcome"])
        self.ids = [row["id"] for row in self.rows]
        positive = fold(spec["outcome"].get("positive"))
        self.outcomes = np.array([int(fold(row[spec["outcome"]["column"]]) == positive) for row in self.rows])
        self.y = self.y if self.is_amount else self.outcomes.astype(float)

        self.components = {name: self._component(name, a) for name, a in self.attributes.items()}
        self.steps = np.round(sum(self.components.values()) * GRID)
        self.allowed = ~np.eye(len(self.rows), dtype=bool)
        if "person" in spec:
            self.allowed &= self._differ([person_of(row, spec) or object() for row in self.rows])
        for column in spec.get("within", []):
            self.allowed &= ~self._differ([fold(row[column]) for row in self.rows])
        if "max_distance" in spec:
            self.allowed &= self.steps <= round(spec["max_distance"] * GRID)

    def _read_amounts(self, outcome):
        self.is_amount, is_percentage = "better" in outcome, isinstance(outcome.get("tolerance"), str)
        self.is_relative = is_percentage and all(row[outcome["column"]] > 0 for row in self.rows)
        self.in_shares = is_percentage and not self.is_relative
        self.sign = -1 if outcome.get("better") == "lower" else 1
        if self.is_relative:
            self.y = np.log([row[outcome["column"]] for row in self.rows])
            self.tolerance = np.log(1 + float(outcome["tolerance"][:-1]) / 100)
        elif self.is_amount:
            self.y, self.tolerance = np.array([float(r[outcome["column"]]) for r in self.rows]), outcome["tolerance"]
        if self.in_shares:
            self.tolerance = float(f"{np.abs(self.y).mean():.4g}") * float(outcome["tolerance"][:-1]) / 100

    @staticmethod
    def _differ(values):
        codes = np.array([values.index(value) for value in values])
        return codes[:, None] != codes[None, :]

    def _component(self, name, attribute):
        values, kind = [row[name] for row in self.rows], attribute["type"]
        weight = attribute.get("weight", 1)
        if kind == "nominal":
            return weight * self._differ([fold(value) for value in values]).astype(float)
        if kind == "ordinal":
            order = [fold(level) for level in attribute["order"]]
            values, span = [order.index(fold(v)) if fold(v) else None for v in values], len(order) - 1
        elif kind == "binned":
            values = [None if v is None else bisect.bisect_right(attribute["edges"], v) for v in values]
            span = len(attribute["edges"])
            if not attribute.get("ordered"):
                return weight * self._differ(values).astype(float)
        else:
            present = [float(value) for value in values if value is not None] or [0]
            low, high = attribute.get("range") or (min(present), max(present))
            values, span = [None if v is None else min(max(float(v), low), high) for v in values], high - low
        x = np.array([np.nan if value is None else value for value in values], dtype=float)
        gaps, missing = np.abs(x[:, None] - x[None, :]) / (span or 1), np.isnan(x)
        return weight * np.where(np.isnan(gaps), missing[:, None] != missing[None, :], gaps)

    def nearest(self, person, candidates=None):
        """Every allowed other, by distance and then id."""
        others = np.flatnonzero(self.allowed[person] & (True if candidates is None else candidates))
        return others[np.argsort(self.steps[person, others], kind="stable")]

    def score(self, person, k=None, candidates=None):
        others = self.nearest(person, candidates)
        listed = others[: k or self.k]
        if not len(listed):
            return {"consistency": None, "low": None, "high": None, "radius": None, "tied": 0, "neighbours": []}
        steps, same = self.steps[person], self.outcomes == self.outcomes[person]
        radius = steps[listed[-1]]
        closer, tied = others[steps[others] < radius], others[steps[others] == radius]
        places, sure, tied_same = len(listed) - len(closer), int(same[closer].sum()), sorted(same[tied].tolist())
        shared = sure + places * Fraction(sum(tied_same), len(tied))
        agreeing = Fraction(int(same[listed].sum())) if self.spec.get("ties") == "first" else shared
        return {
            "consistency": agreeing / len(listed),
            "low": Fraction(sure + sum(tied_same[:places]), len(listed)),
            "high": Fraction(sure + sum(tied_same[-places:]), len(listed)),
            "radius": radius / GRID,
            "tied": len(tied),
            "neighbours": [(self.ids[other], steps[other] / GRID) for other in listed],
        }

    def amount_score(self, person, k=None):
        """Their consistency, and their y less their neighbours' mean."""
        others, steps = self.nearest(person), self.steps[person]
        listed = others[: k or self.k]
        if not len(listed):
            return None, None
        values = self.y[listed]
        if self.spec.get("ties") != "first":
            radius = steps[listed[-1]]
            values = np.where(steps[listed] == radius, self.y[others[steps[others] == radius]].mean(), values)
        difference = self.y[person] - values.mean()
        return max(0, 1 - abs(difference) / (2 * self.tolerance)), difference

    def scores(self, k=None):
        return {self.ids[person]: self.score(person, k) for person in range(len(self.ids))}


def metrics(consistencies, delta, penalty=-1):
    scored = [c for c in consistencies if c is not None]
    kept = [c for c in scored if c >= Fraction(str(delta))]
    n, flagged = len(scored), len(scored) - len(kept)
    if not n:
        return {"consistency": None, "licc": 0, "pcs": None, "bcc": None, "bcc_penalty": None}
    return {
        "consistency": float(sum(scored) / n),
        "licc": flagged,
        "pcs": len(kept) / n,
        "bcc": float(sum(kept) / n),
        "bcc_penalty": float((sum(kept) + Fraction(str(penalty)) * flagged) / n),
    }


def assert_matches(oracle, scores, neighbours):
    """Rows of the scores and neighbours tables against the oracle, to the last bit."""
    expected = oracle.scores()
    assert sorted(row["id"] for row in scores) == oracle.ids
    listed = {individual: [] for individual in oracle.ids}
    for row in sorted(neighbours, key=lambda row: row["rank"]):
        listed[row["id"]].append((row["neighbour_id"], row["distance"]))
        assert row["rank"] == len(listed[row["id"]])
    delta = Fraction(str(oracle.spec.get("delta", 0.5)))
    for row in scores:
        want = expected[row["id"]]
        shares = [None if want[key] is None else float(want[key]) for key in ("consistency", "low", "high")]
        assert [row["consistency"], row["consistency_low"], row["consistency_high"]] == shares, row
        assert (row["radius"], row["tied"]) == (want["radius"], want["tied"]), row
        assert bool(row["flagged"]) == (want["consistency"] is not None and want["consistency"] < delta), row
        assert listed[row["id"]] == want["neighbours"], row
