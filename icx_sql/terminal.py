"""Results as plain text."""

import textwrap
import unicodedata

from . import wording
from .case import Case
from .engines import Row
from .record import Record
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


def summary(record: Record, metrics: Row) -> str:
    heading = (
        f"Audit {record.name!r}: {wording.plural(metrics['individuals'], 'individual')}, "
        f"each compared with the {metrics['k']} most similar."
    )
    table = grid([[m.key, m.value, m.meaning] for m in wording.five_metrics(metrics)], WIDTH)
    caveats = "\n".join(textwrap.fill(line, WIDTH) for line in wording.caveats(metrics))
    return f"{heading}\n\n{textwrap.indent(table, '  ')}\n\n{caveats}"


def case_text(record: Record, case: Case) -> str:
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
    return "\n\n".join([_filled(paragraphs), grid(rows), _filled(notes)])


def _filled(paragraphs: list[str]) -> str:
    return "\n".join(textwrap.fill(printable(paragraph), WIDTH) for paragraph in paragraphs)
