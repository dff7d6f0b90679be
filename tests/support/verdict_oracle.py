"""The verdict as `docs/method.md` states it, in NumPy. It takes the fitted models from the audit, and applies them."""

import bisect
import math
from collections import Counter
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest
from oracle import Oracle, fold, person_of

from icx_sql.scorecard import fitting


@contextmanager
def watching_the_fit():
    """A list that gets the spec's model and the fitted scorecard."""
    seen, fit = [], fitting.fit_scorecard

    def watched(model, sample, with_regression):
        seen[:] = model, fit(model, sample, with_regression)
        return seen[1]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fitting, "fit_scorecard", watched)
        yield seen


def weighted_holm(p_values, are_small):
    small, large = sum(are_small), len(are_small) - sum(are_small)
    weights = np.array([min(1, large / 9 / small) if is_small and large else 1 for is_small in are_small])
    order, adjusted, largest = np.argsort(p_values / weights), {}, 0
    for place, test in enumerate(order):
        largest = max(largest, p_values[test] / weights[test] * weights[order[place:]].sum())
        adjusted[test] = min(largest, 1)
    return [adjusted[test] for test in range(len(order))]


class VerdictOracle(Oracle):
    def __init__(self, rows, spec, result, model, scorecard):
        super().__init__(rows, spec)
        self.source, self.models, self.terms = rows, scorecard, result.relation("scorecard").to_dicts()
        self.weights = np.array([row.get(spec.get("sample_weight"), 1) for row in self.rows], float)
        self.persons = pd.factorize(pd.Series([person_of(row, spec) or object() for row in self.rows]))[0]
        self.columns = {field.slot: self.values(field.name) for field in model.numbers}
        self.columns |= {field.level: self._level_numbers(field) for field in model.scorecard_categories}
        self.columns |= {name: self._worked_out(formula) for name, formula in scorecard.formulas.items()}
        strata = [[fold(row[column]) for row in self.rows] for column in spec.get("within", [])]
        for field, large in scorecard.small_levels:
            strata.append(
                [
                    None if n in large else v
                    for n, v in zip(self.columns[field.level], self.values(field.name), strict=True)
                ]
            )
        self.strata = pd.factorize(pd.Series(list(zip([0] * len(self.rows), *strata, strict=True))))[0]

        # The additive part comes from the stored table, as an analyst would add it up.
        self.points = {name: self._points(name) for name in {term["attribute"] for term in self.terms} - {None}}
        blind = [points for name, points in self.points.items() if name not in spec["protected"]]
        self.columns["points"] = sum(blind, np.full(len(self.rows), self.terms[0]["points"]))
        folds = self._folds(result, model)
        self.boosted = self.columns["points"] + [
            sum(self._leaf(tree, row) for tree in scorecard.trees[own]) if scorecard.trees else 0
            for row, own in enumerate(folds)
        ]

    def _folds(self, result, model):
        codes = result.relation("codes").to_pandas().set_index("id").loc[self.ids].reset_index()
        codes = codes.assign(outcome=self.y, amount=self.y, order=range(len(codes)))
        if "person" in self.spec:
            # A digest has more digits than a double holds.
            digests = {row["id"]: row["person"] for row in result.relation("codes").to_dicts()}
            codes["person"] = pd.array([digests[own] for own in self.ids], "Int64")
        order = codes.sort_values([*model.verdict_columns, "order"], na_position="first").order
        places = pd.Series(np.argsort(order.to_numpy()) + 1)
        return (codes.person.fillna(places) if "person" in self.spec else places) % 3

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

    def _level_numbers(self, field):
        terms = [term for term in self.models.terms if term.field == field.number]
        numbers = {None if term.level == "(missing)" else fold(term.level): term.number for term in terms}
        return np.array([numbers.get(value, 1) for value in self.values(field.name)])

    def _worked_out(self, part):
        if not isinstance(part, tuple):
            return self.columns.get(part, part)
        left, right = self._worked_out(part.left), self._worked_out(part.right)
        quotient = left / np.where(right == 0, np.nan, right)
        return {"+": left + right, "-": left - right, "*": left * right, "/": quotient}[part.sign]

    def _leaf(self, tree, row):
        while isinstance(tree, tuple):
            value = self.columns[tree.column][row]
            if tree.test == "IN":
                passes = value in tree.value
            else:
                passes = value <= tree.value if tree.test == "<=" else value > tree.value
            tree = tree.then if passes else tree.otherwise
        return tree

    def _points(self, name):
        terms, values = [term for term in self.terms if term["attribute"] == name], self.values(name)
        missing = sum(term["points"] for term in terms if term["term"] == "missing" or term["level"] == "(missing)")
        if isinstance(values, list):
            by_level = {fold(term["level"]): term["points"] for term in terms}
            return np.array([by_level.get(value, 0) if value else missing for value in values])
        knots = [(term["knot"], term["points"]) for term in terms if term["term"] == "knot"]
        return np.where(np.isnan(values), missing, np.interp(values, *zip(*knots, strict=True)))

    def estimate(self, as_reference):
        assert not self.models.overlaps
        total = self.boosted + sum(self.points[name] for name in self.spec["protected"] if name not in as_reference)
        return total if self.is_amount else 1 / (1 + np.exp(-total))

    def odds(self, column, own):
        """Each row's odds of being in the group, as a multiple of the average, and their cap."""
        (model,) = [
            odds
            for odds in self.models.odds
            if odds.field.name == column and odds.group == self.columns[odds.field.level][own][0]
        ]
        points = np.full(len(own), model.points.intercept)
        for levels in model.points.categories:
            points += np.array(levels.points)[self.columns[levels.field.level] - 1]
        for curve in model.points.curves:
            values = self.columns[curve.field.slot]
            points += np.where(np.isnan(values), curve.missing, np.interp(values, curve.knots, curve.points))
        return np.exp(points.clip(-12, 20)), model.cap

    def balance(self, own, reference, weights):
        """For each attribute: the largest standardised difference before and after weighting."""
        result = {}
        for name in self.attributes.keys() - self.spec["protected"]:
            values = self.values(name)
            if self.attributes[name]["type"] == "nominal":
                counts = Counter(fold(row[name]) for row in self.source)
                values = ["held by one row" if value and counts[value] == 1 else value for value in values]
            is_category = isinstance(values, list)
            columns = [np.array([v == level for v in values], float) for level in set(values)] if is_category else []
            before, after = [], []
            for x in columns or [values]:
                sides = [w * side * ~np.isnan(x) for w in (self.weights, weights) for side in (own, reference)]
                x = np.nan_to_num(x)
                means = [np.average(x, weights=w) if w.any() else np.nan for w in sides]
                variance = sum(np.average((x - means[s]) ** 2, weights=sides[s]) for s in (0, 1) if sides[s].any()) / 2
                deviation = max(math.sqrt(np.nan_to_num(variance)), 0.01 * abs(means[0] - means[1]))
                deviation = deviation if deviation > 1e-12 else np.inf
                before.append(abs(means[0] - means[1]) / deviation)
                after.append(abs(means[2] - means[3]) / deviation)
            result[name] = max(before), max(after)
        return result

    def _shares(self, weights, own, reference):
        """Each side adds up to 1, and in each stratum the reference group has the members' share."""
        shares = np.where(own, weights, 0) / weights[own].sum()
        for stratum in set(self.strata[own]):
            theirs = reference & (self.strata == stratum)
            shares[theirs] = weights[theirs] / weights[theirs].sum() * shares[own & (self.strata == stratum)].sum()
        return shares

    def gap(self, column, value, cell=True):
        """The figures of a row of `N_gaps`, or with `cell` of `N_gaps_by`, on the scale of y."""
        groups, y = np.array([fold(row[column]) for row in self.rows]), self.y
        own = cell & (groups == value)
        reference = cell & np.isin(groups, self.spec["protected"][column]["privileged"])
        figures = {"individuals": own.sum(), "people": len(set(self.persons[own])), "compared": 0, "gap": None}
        if not (self.weights[own].any() and self.weights[reference].any()):
            return figures
        means = [np.average(y[side], weights=self.weights[side]) for side in (own, reference)]
        figures["base"] = abs(means[1]) if self.in_shares else 1
        if len(set(self.persons[groups == value])) < 5:
            return figures | {"raw_gap": means[0] - means[1]}
        odds, cap = self.odds(column, groups == value)
        kept = (odds <= 100 * cap) & (self.weights > 0)
        kept &= np.isin(self.strata, self.strata[own & kept]) & np.isin(self.strata, self.strata[reference & kept])
        sides = own & kept, reference & kept
        figures |= {"raw_gap": means[0] - means[1], "compared": sides[0].sum()}
        if not sides[0].any():
            return figures

        predicted, unit = self.estimate(as_reference=[column]), self.models.unit
        r = y - predicted
        weights = self.weights * np.where(own, np.minimum(1, cap / odds), np.minimum(odds, cap))
        shares = self._shares(weights, *sides)
        full_shares = self._shares(self.weights * np.where(own, 1, np.minimum(odds, 5 * cap)), *sides)
        row_variances = self.models.residual_variance * unit**2 if self.is_amount else predicted * (1 - predicted)
        means, variances, sizes, shifts, shift_variance = [], [], [], [], 0
        for side in sides:
            share, who = shares * side, self.persons
            means.append(share @ r)
            size = 1 / (np.bincount(who, share) ** 2).sum()
            variance = (np.bincount(who, share * (r - means[-1])) ** 2).sum()
            variance *= size / max(size - 1, 0.5) * self.models.overfit
            implied = (share**2 * row_variances).sum()
            floor = implied / (share**2).sum() / size if size < 30 else 0 if self.is_amount else implied
            variances.append(max(variance, floor) + (1e-8 * unit**2 if self.is_amount else 1 / size**2))
            moves = np.bincount(who, (full_shares * side - share) * (r - means[-1]))
            sizes.append(size), shifts.append(moves.sum())
            shift_variance += (moves**2).sum()
        shift = shifts[0] - shifts[1]
        shift = np.sign(shift) * max(abs(shift) - math.sqrt(shift_variance), 0)
        theirs = [sides[1] & (self.strata == stratum) for stratum in range(self.strata.max() + 1)]
        corrections = [np.average(r[rows], weights=weights[rows]) if rows.any() else 0 for rows in theirs]
        return figures | {
            "gap": means[0] - means[1],
            "errors": [math.sqrt(sum(variances) + part**2) for part in (min(shift, 0), max(shift, 0))],
            "freedom": sum(variances) ** 2 / sum(v**2 / max(n - 1, 1) for v, n in zip(variances, sizes, strict=True)),
            "effective": sizes[1],
            "is_small": min(len(set(self.persons[side])) for side in sides) < 30,
            "balance": self.balance(own, reference, shares),
            "matches": {
                self.ids[i]: (predicted[i], r[i] - corrections[self.strata[i]], weights[i])
                for i in np.flatnonzero(sides[0])
            },
        }
