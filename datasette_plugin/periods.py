"""What besides time sets two audits of a series apart: copied rows, other settings, and rows that dropped out."""

import math
import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from icx_sql import Bounds, Spec
from icx_sql.columns import NUMBER_KINDS, TIME_KINDS, fold_name
from icx_sql.engines import Reader, Row
from icx_sql.findings.funnel.queries import exclusions_by_group
from icx_sql.findings.gaps.verdicts import load_verdicts
from icx_sql.presentation.definition import condition
from icx_sql.presentation.formatting import listing, percent
from icx_sql.presentation.outcomes import quoted
from icx_sql.spec.values import label_key
from icx_sql.storage.record import Record
from icx_sql.storage.series import Listed, listed_values, stored_values
from icx_sql.storage.source_columns import used_columns

LISTED = 8
# A smaller change in the share of rows that are left out gets no remark, though it still counts against a change.
NOTABLE_SHARE = 0.01
# So many rows are looked up one by one, which tells most files apart without sorting them.
_PROBES = 10
_NAME_OF_A_PERIOD = r"(?i)(.*[\W_])?(year|fy|quarter|qtr|month|week|period|date)"


class Period:
    """One audit of a series."""

    def __init__(self, reader: Reader, record: Record) -> None:
        self.reader, self.record, self.name, self.spec = reader, record, record.name, record.spec
        self.verdicts = load_verdicts(reader, record)
        self.size: int = record.facts["audited_rows"]
        self.kinds = {column.name: column.kind for column in record.model.columns}
        self.exclusions = exclusions_by_group(reader, record)
        self._values: dict[str, set[str]] = {}

    def holds(self, listed: Listed) -> bool:
        """Whether any audited row has this value."""
        names = [listed.column] if listed.column else used_columns(self.record) & self.kinds.keys()
        for name in set(names) - self._values.keys():
            self._values[name] = set(stored_values(self.reader, self.record, name))
        return any(label_key(listed.label) in self._values[name] for name in names)

    @cached_property
    def filtered(self) -> dict[str, int]:
        """How many rows each condition removed. One that picks a period makes the series, and is left aside."""
        steps = self.record.rows(self.reader, "funnel", "position")
        removed = {step["column_name"]: step["removed"] for step in steps if step["stage"] == "where"}
        return {name: rows for name, rows in removed.items() if rows and not self._is_of_time(name)}

    def _is_of_time(self, name: str) -> bool:
        rule = self.spec.where[name]
        has_dates = self.kinds[name] in TIME_KINDS or (isinstance(rule, Bounds) and rule.is_of_dates)
        return has_dates or bool(re.fullmatch(_NAME_OF_A_PERIOD, name))

    @property
    def all_rows(self) -> int:
        return int(self.size + self.record.facts["excluded_rows"] + sum(self.filtered.values()))

    @cached_property
    def undecided(self) -> dict[str, Any]:
        """The values of the outcome that are in neither of its lists, each with how many rows it left out."""
        outcome = self.spec.outcome
        found = stored_values(self.reader, self.record, outcome.column, "excluded") if outcome.negatives else {}
        listed = set(map(label_key, outcome.positives + outcome.negatives))
        return {key: value for key, value in found.items() if key not in listed}

    def lost_by(self, attribute: str, groups: Sequence[str]) -> tuple[dict[str, int], int]:
        """How many rows these groups lost for each reason, and how many they had."""
        lost: dict[str, int] = defaultdict(int)
        for group in self.exclusions:
            for reason, rows in group.reasons.items() if group.attribute == attribute and group.value in groups else ():
                lost[reason] += rows
        table = self.record.tables(self.reader)["groups"]
        sizes = self.reader.rows(f"SELECT attribute, value, individuals FROM {table} WHERE NOT is_intersection")
        audited = sum(row["individuals"] for row in sizes if row["attribute"] == attribute and row["value"] in groups)
        return lost, audited + sum(lost.values())

    def lost_by_anyone(self, attribute: str, other: "Period") -> tuple[dict[Hashable, int], int]:
        """The same for rows that could be any group's. A new code counts even if it took the place of another."""
        lost: dict[Hashable, int] = {("where", name): rows for name, rows in self.filtered.items()}
        lost |= {("code", key): own.people for key, own in self.undecided.items() if key not in other.undecided}
        lost["no known group"] = self.verdicts.unknown.get(attribute, 0)
        # An earlier release did not count them by group.
        lost["excluded"] = 0 if self.exclusions else self.record.facts["excluded_rows"]
        return lost, self.all_rows

    def outcome_range(self, gap: Row) -> float:
        """How far apart two people's outcomes can be, in the units of this gap."""
        outcome = self.spec.outcome
        if not outcome.is_amount:
            return 1.0
        scores = self.record.tables(self.reader)["scores"]
        low, high = self.reader.rows(f"SELECT min(own_amount), max(own_amount) FROM {scores}")[0].values()
        if outcome.in_logarithms:
            return math.log(high / low)
        return float((high - low) / (abs(gap["reference_mean"]) or 1) if outcome.has_relative_gaps else high - low)


def original_of(period: Period, series: Sequence[Period]) -> Period:
    """The largest audit that has all of this one's rows, and of equals the first. For most audits that is itself."""
    largest_first = sorted(series, key=lambda other: -other.size)
    return next(other for other in largest_first if other is period or _is_part(period, other))


def _is_part(part: Period, whole: Period) -> bool:
    """Rows are told by their values, since a copy's rows may have other numbers."""
    if (part.record.facts["fingerprint"], part.size) == (whole.record.facts["fingerprint"], whole.size):
        return True
    others = {fold_name(column.name): column for column in whole.record.model.source_columns}
    shared = [
        (column, other)
        for column in part.record.model.source_columns
        if (other := others.get(fold_name(column.name)))
        and (column.kind == other.kind or {column.kind, other.kind} <= set(NUMBER_KINDS))
    ]
    if not shared:
        return False
    reader, names = part.reader, ", ".join(f"cell_{place}" for place in range(len(shared)))

    def rows_of(period: Period, side: int) -> str:
        stored = (reader.dialect.quote(period.record.model.stored_name(pair[side].name)) for pair in shared)
        cells = ", ".join(f"{name} AS cell_{place}" for place, name in enumerate(stored))
        return f"(SELECT {cells} FROM {period.record.tables(reader)['individuals']})"

    few, many = rows_of(part, 0), rows_of(whole, 1)
    for place in range(min(_PROBES, part.size)):
        if not reader.rows(
            f"SELECT 1 FROM {many} WHERE ({names}) IS (SELECT * FROM {few} LIMIT 1 OFFSET {place}) LIMIT 1"
        ):
            return False
    both = f"SELECT *, 1 AS copies FROM {few} UNION ALL SELECT *, -1 FROM {many}"
    return not reader.rows(f"SELECT 1 FROM ({both}) GROUP BY {names} HAVING sum(copies) > 0 LIMIT 1")


def differences(first: Period, second: Period) -> Iterator[str]:
    """What changed from one audit to the next, apart from the people."""
    changed: dict[tuple[str | None, str, str], list[str]] = defaultdict(list)
    for _, old, new in _relisted(first.spec, second.spec):
        if listed := new or old:
            changed[listed.column, old.meaning if old else "", new.meaning if new else ""].append(quoted(listed.label))
    for (column, before, now), labels in changed.items():
        values = f"In {column or 'every column'}, {listing(labels, LISTED)} {'is' if len(labels) == 1 else 'are'}"
        if now:
            yield f"{values} now listed as {now}{f', and no longer as {before}' if before else ''}."
        else:
            yield f"{values} no longer listed as {before}."
    for name in _reordered(first.spec, second.spec):
        yield f"The levels of {name} are in another order."
    if second.spec.where != first.spec.where:
        kept = " and ".join(condition(*pair) for pair in second.spec.where.items())
        yield (
            f"Rows are kept only if {kept}." if kept else f"It lacks the conditions that {first.name} set on the rows."
        )
    before_share, share = (1 - period.size / period.all_rows for period in (first, second))
    if abs(share - before_share) > NOTABLE_SHARE:
        yield f"{percent(share)} of the rows are left out, against {percent(before_share)} in {first.name}."
    if added := [quoted(own.value) for key, own in second.undecided.items() if key not in first.undecided]:
        yield f"Rows whose {second.spec.outcome.column} is {listing(added, LISTED)} are now left out."
    if _ranges(first.spec) != _ranges(second.spec):
        yield f"Other ranges than {first.name}, so similarity is on another scale."
    if first.spec.outcome.in_logarithms != second.spec.outcome.in_logarithms:
        yield f"Gaps of another kind than {first.name}: only one of the two counts amounts of 0 or less."


def other_question(first: Period, second: Period) -> str | None:
    """Why the two audits' settings make their gaps measure different things. A new code or level does not."""
    for name in first.filtered | second.filtered:
        if first.spec.where.get(name) != second.spec.where.get(name):
            return f"the condition on {name} changed"
    for section, old, new in _relisted(first.spec, second.spec):
        # An audited row's outcome is negative unless it is positive, whether or not a list says so.
        for listed in (own for own in (old, new) if own and own.meaning != "negative" and section != "truth"):
            if (first if listed is new else second).holds(listed):
                return f"the meaning of {quoted(listed.label)} changed"
    return next((f"the order of {name} changed" for name in _reordered(first.spec, second.spec)), None)


def reach_of_lost_rows(periods: Sequence[Period], gaps: Sequence[Row], reference: Sequence[str]) -> float:
    """How far the change in who is left out could have moved a gap, if those rows had the most extreme outcomes.

    Rows that are a share s of their side move its mean by at most s times the range. All may be in one breakdown.
    """
    first, second = periods
    attribute, share = gaps[0]["attribute"], 0.0
    anyones = _shifted(first.lost_by_anyone(attribute, second), second.lost_by_anyone(attribute, first))
    for groups, size in (([gaps[0]["value"]], "compared"), (reference, "reference_individuals")):
        own = _shifted(first.lost_by(attribute, groups), second.lost_by(attribute, groups))
        shifted = [sum(rows) for rows in zip(own, anyones, strict=True)]
        share += max(rows / (rows + (gap[size] or 1)) for rows, gap in zip(shifted, gaps, strict=True))
    return share and share * max(period.outcome_range(gap) for period, gap in zip(periods, gaps, strict=True))


def _shifted(first: tuple[Mapping[Any, int], int], second: tuple[Mapping[Any, int], int]) -> tuple[float, float]:
    """Each audit has the rows that it lost for each reason, and their total. Gives the change as rows of each."""
    (before, old_rows), (now, rows) = first, second
    share = sum(abs(now.get(reason, 0) / rows - before.get(reason, 0) / old_rows) for reason in {*before, *now})
    return share * old_rows, share * rows


def _relisted(first: Spec, second: Spec) -> Iterator[tuple[str, Listed | None, Listed | None]]:
    before, after = listed_values(first), listed_values(second)
    for key in before | after:
        old, new = before.get(key), after.get(key)
        if not (old and new and old.meaning == new.meaning):
            yield key[0], old, new


def _reordered(first: Spec, second: Spec) -> Iterator[str]:
    for name, attribute in (first.attributes or {}).items():
        old, new = ([*map(label_key, own.order or ())] for own in (attribute, (second.attributes or {})[name]))
        if [level for level in old if level in new] != [level for level in new if level in old]:
            yield name


def _ranges(spec: Spec) -> dict[str, object]:
    return {name: attribute.range for name, attribute in (spec.attributes or {}).items()}
