"""How a new file differs from the one that a stored definition last ran on."""

from collections.abc import Iterator
from typing import Any

from icx_sql import Outcome, Spec
from icx_sql.presentation.formatting import listing, number_or_date, percent
from icx_sql.presentation.outcomes import quoted
from icx_sql.spec.keys import ROOT
from icx_sql.spec.values import label_key
from icx_sql.storage.series import definition, stored_values
from icx_sql.storage.snapshot_reader import SnapshotReader, SnapshotRecord, reading
from icx_sql.storage.source_columns import SourceColumn, source_columns, stored_levels, used_columns

from ..served import Served
from .checks import Check
from .fields import Columns

LISTED = 8
# A smaller change in the share of rows that are missing or left out is not worth a remark.
NOTABLE_SHARE = 0.05


def changes(earlier: Served, check: Check, typed: Spec | None) -> list[str]:
    """Columns that the definition needs and the file lacks are mistakes in the form, and are not repeated here."""
    record, now = earlier.record, Columns().adding(check.found.columns)
    before = Columns(source_columns(record))
    said = []
    if added := [name for name in now.names if not before.find(name)]:
        said.append(f"New columns, which the definition does not use: {listing(added, LISTED)}.")
    used = used_columns(record)
    if gone := [name for name in before.names if not now.find(name) and name not in used]:
        said.append(f"Columns that have gone, which the definition did not use: {listing(gone, LISTED)}.")
    if check.counts:
        with reading(earlier.path) as reader:
            said += _left_out(record, check.counts)
            said += _values(reader, record, before, check.counts)
            said += _scales(reader, record, before, check.counts)
    if typed and not check.left_out:
        old, new = definition(record.spec), definition(typed)
        if keys := [quoted(ROOT.children[key].label) for key in old | new if old.get(key) != new.get(key)]:
            said.append(f"You changed {listing(keys, LISTED)}, so Over time will not show this beside {record.name}.")
    return said


def check_decisions(earlier: Served, check: Check, typed: Spec) -> None:
    """A value of the outcome or the truth that no list names must fare as it did before, or be confirmed."""
    for section, values in check.counts.decisions.items():
        rule, old = getattr(typed, section), getattr(earlier.record.spec, section)
        if not old or any(path[0] == section for path in check.left_out):
            continue
        with reading(earlier.path) as reader:
            known = _stored_keys(reader, earlier.record, old.column)
        field = f"{section}_left_out" if rule.negatives else f"{section}_as_negative"
        alike = known - _listed(old) if bool(rule.negatives) == bool(old.negatives) else set()
        alike |= set() if rule.negatives else set(map(label_key, old.negatives))
        settled = alike | _listed(rule) | set(map(label_key, typed.missing_values))
        check.unlisted[field] = [value for value in values or () if label_key(value) not in settled]
        for value in check.unlisted[field]:
            if value not in check.form.all(field):
                is_new = label_key(value) not in known
                found = f"{quoted(value)} is new" if is_new else f"{quoted(value)} would not count as it did before"
                ways = (
                    "positive or negative, or as left out"
                    if rule.negatives
                    else "positive, or confirm that it is negative"
                )
                check.add(field, rule.column, f"{found}. Tick it as {ways}.")


def _listed(rule: Outcome) -> set[str]:
    return set(map(label_key, rule.positives + rule.negatives))


def _stored_keys(reader: SnapshotReader, record: SnapshotRecord, name: str) -> set[str]:
    return {key for table in ("individuals", "excluded") for key in stored_values(reader, record, name, table)}


def _left_out(record: SnapshotRecord, counts: Any) -> Iterator[str]:
    before = 1 - record.facts["audited_rows"] / record.facts["source_rows"]
    now = 1 - counts.audited / max(counts.funnel[0]["remaining"], 1)
    if abs(now - before) > NOTABLE_SHARE:
        yield f"{percent(now)} of the rows are left out, against {percent(before)} before. The reasons are at the end."


def _values(reader: SnapshotReader, record: SnapshotRecord, before: Columns, counts: Any) -> Iterator[str]:
    decisions = {getattr(record.spec, key).column: key for key in counts.decisions if getattr(record.spec, key)}
    for name, levels in counts.levels.items():
        if not (column := before.find(name)) or (old := stored_levels(reader, record, column)) is None:
            continue
        if levels is None:
            yield f"{name} had {len(old)} different values, and now has too many to list."
            continue
        added = _only_in(levels, old)
        if column.name in decisions:
            # A new code counts even if its rows would be left out.
            known, found = _stored_keys(reader, record, column.name), counts.decisions[decisions[column.name]]
            added = [quoted(value) for value in found or () if label_key(value) not in known]
        if added:
            yield f"{name} has new values: {listing(added, LISTED)}."
        if gone := _only_in(old, levels):
            yield f"{name} no longer has: {listing(gone, LISTED)}."


def _scales(reader: SnapshotReader, record: SnapshotRecord, before: Columns, counts: Any) -> Iterator[str]:
    stored = reader.rows(f"SELECT * FROM {record.tables(reader)['attributes']}")
    old_missing = {row["attribute"]: row["missing"] / record.facts["audited_rows"] for row in stored}
    for name, now in counts.attributes.items():
        if not (old := before.find(name)):
            continue
        if now["type"] in ("numeric", "binned") and old.is_time != SourceColumn(name, counts.kinds[name]).is_time:
            yield f"{name} held {'dates' if old.is_time else 'numbers'}, and no longer does. Check its range."
        elif now["outside"]:
            yield from _outside(reader, record, old, name, now, counts.audited)
        share = now["missing"] / max(counts.audited, 1)
        if abs(share - old_missing.get(old.name, share)) > NOTABLE_SHARE:
            yield f"{name} is missing for {percent(share)} of people, against {percent(old_missing[old.name])} before."


def _outside(
    reader: SnapshotReader, record: SnapshotRecord, old: SourceColumn, name: str, now: dict[str, Any], people: int
) -> Iterator[str]:
    """A range may be there to tame outliers, so only a larger share of them is a change."""
    before, earlier_people = 0, record.facts["audited_rows"]
    if old.is_number or old.is_time:
        cell = reader.dialect.quote(record.model.stored_name(old.name))
        number = f"CAST(strftime('%s', {cell}) AS REAL)" if old.is_time else f"CAST({cell} AS REAL)"
        query = f"SELECT count(*) AS n FROM {record.tables(reader)['individuals']} WHERE {number} NOT BETWEEN ? AND ?"
        before = reader.rows(query, [now["low"], now["high"]])[0]["n"]
    if now["outside"] > round(before * people / earlier_people):
        low, high = (number_or_date(now[end], old.kind) for end in ("low", "high"))
        yield (
            f"{name} is outside its range of {low} to {high} for {now['outside']:,} of {people:,} people"
            + (f", against {before:,} of {earlier_people:,} before. " if before else ". ")
            + "They count as being at the nearer end, so differences among them are not seen."
            + ("" if before else " Empty the range to fit it to this file.")
        )


def _only_in(levels: list[str], others: list[str]) -> list[str]:
    known = {other.casefold() for other in others}
    return [f"“{level}”" for level in levels if level.casefold() not in known]
