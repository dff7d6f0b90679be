"""The verdict as `docs/verdict.md` states it, over all pairs. It takes only the scorecard's points from the audit."""

import bisect
import math
from collections import Counter

import numpy as np
from oracle import Oracle, fold
from scipy.stats import norm


def shared_weights(steps, allowed, k):
    """Each candidate's weight in a mean of the k nearest, where those who tie share the places that are left."""
    weights = np.zeros(len(steps))
    if allowed.any():
        count = min(k, allowed.sum())
        radius = np.sort(steps[allowed])[count - 1]
        closer, tied = allowed & (steps < radius), allowed & (steps == radius)
        weights[closer], weights[tied] = 1 / count, (count - closer.sum()) / tied.sum() / count
    return weights


def holm(p_values):
    order, adjusted, largest = np.argsort(p_values), {}, 0
    for place, test in enumerate(order):
        largest = max(largest, p_values[test] * (len(order) - place))
        adjusted[test] = min(largest, 1)
    return [adjusted[test] for test in range(len(order))]


class VerdictOracle(Oracle):
    def __init__(self, rows, spec, terms):
        blind = {name: a for name, a in spec["attributes"].items() if name not in spec["protected"]}
        super().__init__(rows, spec | {"attributes": blind})
        self.attributes = {name: a for name, a in self.attributes.items() if a.get("weight", 1)}
        self.source, self.terms = rows, terms
        self.points = {name: self._points(name) for name in {term["attribute"] for term in terms} - {None}}
        self.fitted = self.estimate(as_reference=[])

    def values(self, name):
        """Numbers, with NaN for a missing one, or else labels."""
        attribute, written = self.attributes.get(name, {"type": "nominal"}), [row[name] for row in self.rows]
        if attribute["type"] == "nominal":
            return [fold(value) for value in written]
        if attribute["type"] == "ordinal":
            order = [fold(level) for level in attribute["order"]]
            return np.array([order.index(fold(v)) + 1 if fold(v) else np.nan for v in written])
        if attribute["type"] == "numeric":
            return np.array(written, float).clip(*attribute.get("range", (-np.inf, np.inf)))
        bands = [None if v is None else bisect.bisect_right(attribute["edges"], v) + 1 for v in written]
        if attribute.get("ordered"):
            return np.array(bands, float)
        return [band and ["< 0.25", "0.25 to < 0.5", "0.5 to < 1.75", "≥ 1.75"][band - 1] for band in bands]

    def _points(self, name):
        terms, values = [term for term in self.terms if term["attribute"] == name], self.values(name)
        missing = sum(term["points"] for term in terms if term["term"] == "missing" or term["level"] == "(missing)")
        if isinstance(values, list):
            by_level = {fold(term["level"]): term["points"] for term in terms}
            return np.array([by_level.get(value, 0) if value else missing for value in values])
        knots = [(term["knot"], term["points"]) for term in terms if term["term"] == "knot"]
        return np.where(np.isnan(values), missing, np.interp(values, *zip(*knots, strict=True)))

    def estimate(self, as_reference):
        total = np.full(len(self.rows), self.terms[0]["points"])
        total += sum(points for name, points in self.points.items() if name not in as_reference)
        return total if self.is_amount else 1 / (1 + np.exp(-total))

    def balance(self, own, reference, compared, uses):
        """For each attribute: the standardised differences before and after matching, and the share unmatched."""
        result = {}
        for name in self.attributes:
            values = self.values(name)
            is_category = isinstance(values, list)
            if self.attributes[name]["type"] == "nominal":
                counts = Counter(fold(row[name]) for row in self.source)
                values = ["held by one row" if value and counts[value] == 1 else value for value in values]
            columns = [np.array([v == level for v in values], float) for level in set(values)] if is_category else []
            before, after, mismatch = [], [], 0
            for x in columns or [values]:
                sides = [weights * ~np.isnan(x) for weights in (own, reference, compared, uses)]
                x = np.nan_to_num(x)
                means = [np.average(x, weights=w) if w.any() else np.nan for w in sides]
                variance = sum(np.average((x - means[s]) ** 2, weights=sides[s]) for s in (0, 1) if sides[s].any()) / 2
                deviation = max(math.sqrt(np.nan_to_num(variance)), 0.01 * abs(means[0] - means[1]))
                deviation = deviation if deviation > 1e-12 else np.inf
                before.append(abs(means[0] - means[1]) / deviation)
                after.append(abs(means[2] - means[3]) / deviation)
                mismatch += abs(means[2] - means[3]) / 2
            result[name] = max(before), max(after), mismatch if is_category else 0
        return result

    def gap(self, column, value):
        """The figures of one row of `N_gaps` on the scale of y, with each compared member's difference."""
        groups, y = np.array([fold(row[column]) for row in self.rows]), self.y
        own, reference = groups == value, np.isin(groups, self.spec["protected"][column]["privileged"])
        predicted = self.estimate(as_reference=[column])
        r = y - predicted
        weights = np.array(
            [shared_weights(s, a & reference, self.k) for s, a in zip(self.steps, self.allowed, strict=True)]
        )
        compared = own & weights.any(axis=1)
        count, uses, matched = compared.sum(), weights[compared].sum(axis=0), weights @ y
        differences = r - weights @ r
        figures = {"individuals": own.sum(), "compared": count, "raw_gap": y[own].mean() - y[reference].mean()}
        figures["matches"] = {self.ids[i]: (matched[i], differences[i]) for i in np.flatnonzero(compared)}
        if not count:
            return figures | {"gap": None}
        gap, effective = differences[compared].mean(), count**2 / (uses**2).sum()
        rows = len(y)
        overfit = rows / max(rows - len(self.terms), rows / 4)
        deviations, of_matches = count * r[compared].var(), (uses**2 * r**2).sum()
        if self.is_amount:
            sampling = (max(deviations, (uses * r**2).sum()) + of_matches) * overfit / count**2
        else:
            implied = predicted * (1 - predicted)
            sums = max(deviations, implied[compared].sum()) + max(of_matches, (uses**2 * implied).sum())
            sampling = sums * overfit / count**2 + 1 / count**2 + 1 / effective**2
        balance = self.balance(own, reference, compared, uses)
        afters = [after for _, after, _ in balance.values() if not np.isnan(after)]
        imbalance = max(sum(np.square(afters)) - len(afters) * (1 / count + 1 / effective), 0)
        unmatched = max(share for _, _, share in balance.values())
        residual_deviation = np.sqrt(np.mean((y - self.fitted) ** 2))
        allowance = (0.05 * y.std() * unmatched) ** 2 + (0.1 * residual_deviation * max(imbalance - 0.2, 0)) ** 2
        floor = (0.045 if self.is_amount else 0.08) * abs((y - matched)[compared].mean() - gap)
        error = max(math.sqrt(sampling + allowance), floor) * (1 + 1.3 / max(min(count, effective) - 1, 1))
        p_value = 2 * norm.sf(abs(gap) / error)
        return figures | {"gap": gap, "effective": effective, "error": error, "p": p_value, "balance": balance}
