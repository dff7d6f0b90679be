"""Results as plain text."""

import textwrap
import unicodedata
from collections.abc import Iterator

from . import wording
from .case import Case, nearest_opposite, situation_tests
from .engines import Reader, Row
from .reasons import reasons
from .record import Headline, Record
from .repairs import MODELS, repair_figures, repair_verdict, suggestion_text
from .wording import shown

WIDTH = 100
CELL_WIDTH = 28


def printable(text: str) -> str:
    """A value must not be able to move the cursor or recolour the terminal."""
    return "".join(c if c == "\n" or unicodedata.category(c) != "Cc" else repr(c)[1:-1] for c in text)


def grid(rows: list[list[str]], cell_width: int = CELL_WIDTH) -> str:
    """Aligned columns. A long cell wraps, so that nothing is hidden."""
    lines = []
    for row in rows:
        wrapped = [textwrap.wrap(printable(cell), cell_width) or [""] for cell in row]
        lines += [[c[n] if n < len(c) else "" for c in wrapped] for n in range(max(map(len, wrapped)))]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(c.ljust(w) for c, w in zip(line, widths, strict=True)).rstrip() for line in lines)


def summary(record: Record, headline: Headline) -> str:
    metrics = headline.metrics
    heading = (
        f"Audit {record.name!r}: {wording.plural(metrics['individuals'], 'individual')}, "
        f"each compared with the {metrics['k']} most similar."
    )
    table = grid([[m.key, m.value, m.meaning] for m in wording.five_metrics(metrics)], WIDTH)
    groups = [wording.parity(row, headline.privileged) for row in headline.parity]
    groups += map(wording.situation_summary, headline.situation)
    parts = [heading, textwrap.indent(table, "  "), _filled(wording.caveats(metrics)), _filled(groups)]
    return "\n\n".join(filter(None, parts))


def comparison_text(compared: Row) -> str:
    first, second = compared["audits"]
    before, after = map(wording.five_metrics, compared["metrics"])
    metrics = [["", first, second], *([a.key, a.value, b.value] for a, b in zip(before, after, strict=True))]
    differences = [[row[key] or "(not set)" for key in row] for row in compared["spec_differences"]]
    lines = [
        f"SRIC {wording.figure(compared['sric'])}: the share of the {compared['in_both']:,} in both whose flag changed."
    ]
    for key in ("became_flagged", "stopped_being_flagged"):
        ids = [str(row["id"]) for row in compared[f"first_{key}"]] + ["…"] * (
            compared[key] > len(compared[f"first_{key}"])
        )
        lines.append(f"{compared[key]:,} {key.replace('_', ' ')}{': ' if ids else '.'}{', '.join(ids)}")
    specs = grid([["setting", first, second], *differences], 40) if differences else "The specs are the same."
    return "\n\n".join([grid(metrics), specs, _filled(lines)])


def repair_text(repair: Row) -> str:
    heading = f"FixOut {repair['name']!r}: {repair['model']}, explained by {repair['explainer'].upper()}."
    features = [["feature", "before", "rank", "after", "rank"]] + [
        [
            f"{'* ' * row['sensitive']}{row['feature']}",
            *(cell for m in ("before", "after") for cell in (f"{row[f'contribution_{m}']:.4f}", str(row[f"rank_{m}"]))),
        ]
        for row in repair["contributions"]
        if row["sensitive"] or row["in_top_before"] or row["in_top_after"]
    ]
    parts = [
        _filled([heading, *repair_verdict(repair)]),
        _filled([f"WARNING: {warning}" for warning in repair["warnings"]]),
        f"Contributions (* is sensitive):\n{grid(features, 40)}",
        grid([[f"On {repair['test_rows']:,} test rows", *MODELS.values()], *repair_figures(repair)], 50),
        _filled([suggestion_text(row) for row in repair["suggestions"]]),
    ]
    return "\n\n".join(filter(None, parts))


def case_text(reader: Reader, record: Record, case: Case) -> str:
    spec, scores, others = record.spec, case.scores, case.neighbours

    def plain_row(name: str) -> list[str]:
        return [name, shown(case.values[name]), *(shown(other.values[name]) for other in others)]

    rows = [
        ["", "this person", *(f"neighbour {rank}" for rank in range(1, len(others) + 1))],
        ["id", str(scores["id"]), *(str(other.id) for other in others)],
        ["distance", "", *(f"{other.distance:.4f}" for other in others)],
    ]
    differing = {spec.outcome.column: [other.outcome != scores["outcome"] for other in others]}
    differing |= {name: [other.components[name] > 0 for other in others] for name in spec.attributes or {}}
    for name, differs in differing.items():
        label, own, *cells = plain_row(name)
        rows.append([label, own, *(f"* {c}" if mark else c for c, mark in zip(cells, differs, strict=True))])
    for name in (*spec.within, *spec.protected):
        if name not in differing:
            rows.append([f"({name})", *plain_row(name)[1:]])

    status = "flagged" if scores["flagged"] else "not flagged"
    paragraphs = [
        f"Individual {scores['id']}: {status}, consistency {wording.figure(scores['consistency'])} "
        f"(delta {spec.delta:g}).",
        wording.verdict(case, spec.outcome.column),
    ]
    notes = ["* differs from this person. (Brackets): not part of the distance.", wording.arithmetic(scores, spec.ties)]
    parts = [_filled(paragraphs), grid(rows), _filled(notes), _filled(list(_findings(reader, record, case)))]
    return "\n\n".join(filter(None, parts))


def _findings(reader: Reader, record: Record, case: Case) -> Iterator[str]:
    if ranked := reasons(record, case):
        listed = "; ".join(f"{r.attribute} = {shown(r.value)} ({r.strength:.3f})" for r in ranked)
        yield f"Reasons, weakest value first, with strengths: {listed}."
    for other in nearest_opposite(reader, record, case):
        differing = [name for name in record.spec.attributes or {} if other.components[name] > 0]
        listed = "; ".join(f"{n} is {shown(other.values[n])}, not {shown(case.values[n])}" for n in differing)
        yield f"Nearest opposite outcome: {other.id}, at {other.distance:.4f}, where {listed or 'nothing differs'}."
    for test in situation_tests(reader, record, case):
        own, privileged = (", ".join(str(other.id) for other in side) for side in (test.own_group, test.privileged))
        yield f"{wording.situation(test.result)} Unprivileged: {own or 'none'}. Privileged: {privileged or 'none'}."


def _filled(paragraphs: list[str]) -> str:
    return "\n".join(textwrap.fill(printable(paragraph), WIDTH) for paragraph in paragraphs)
