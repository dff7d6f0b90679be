"""Totals and notes under a table. They follow a blank row, run to the end, and do not look like rows."""

import re
from collections.abc import Iterable, Iterator

# Each row's cells, after the number of the line on which it starts.
Record = tuple[int, list[str]]

MAX_FOOTER_ROWS = 20
_TOTAL = re.compile(r"(?i)(grand )?totals?(\b.*:.*)?")
_CAPTION = re.compile(r"(?i)(grand )?totals?\b.*|[^\d:]+:( .*)?")


def without_footer(records: Iterable[Record], width: int, footer: list[Record]) -> Iterator[Record]:
    """The records that are neither blank nor in the footer. When they are exhausted, `footer` has the footer's."""
    held: list[Record] = []
    after_blank = False
    for record in records:
        if not "".join(record[1]).strip():
            after_blank = True
        elif after_blank and len(held) < MAX_FOOTER_ROWS and _is_remark(record[1], width):
            held.append(record)
        else:
            yield from held
            yield record
            held, after_blank = [], False
    footer[:] = held


def _is_remark(cells: list[str], width: int) -> bool:
    first, *others = [cell.strip() for cell in cells if cell.strip()]
    if width < 2 or not any(character.isalpha() for character in first):
        return False
    if not others or _TOTAL.fullmatch(first):
        return True
    # Such as "Source: the registry, 2024". Having few values is not enough, since a person's row may too.
    return bool(_CAPTION.fullmatch(first)) and 2 * len(others) < width and 1 + len(others) < width
