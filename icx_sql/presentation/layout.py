"""Paragraphs and tables, laid out for a terminal or a notebook."""

import shutil
import textwrap
import unicodedata
from collections.abc import Iterable
from html import escape
from itertools import zip_longest
from typing import NamedTuple

WIDTH = 100
CELL_WIDTH = 28


class Table(NamedTuple):
    # The first row is the header.
    rows: list[list[str]]
    cell_width: int = CELL_WIDTH


# A table, or paragraphs that belong together.
Block = Table | list[str]


def printable(text: str) -> str:
    """A value must not be able to move the cursor or recolour the terminal."""
    return "".join(c if c == "\n" or unicodedata.category(c) != "Cc" else repr(c)[1:-1] for c in text)


def grid(rows: list[list[str]], cell_width: int = CELL_WIDTH) -> str:
    """Aligned columns. A long cell wraps, so that nothing is hidden."""
    lines: list[tuple[str, ...]] = []
    for row in rows:
        lines += zip_longest(*(textwrap.wrap(printable(cell), cell_width) or [""] for cell in row), fillvalue="")
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(c.ljust(w) for c, w in zip(line, widths, strict=True)).rstrip() for line in lines)


def filled(paragraphs: Iterable[str]) -> str:
    width = min(WIDTH, shutil.get_terminal_size((WIDTH, 0)).columns)
    return "\n".join(textwrap.fill(printable(paragraph), width, break_long_words=False) for paragraph in paragraphs)


def as_text(blocks: Iterable[Block]) -> str:
    return "\n\n".join(grid(*block) if isinstance(block, Table) else filled(block) for block in blocks if block)


def as_html(blocks: Iterable[Block]) -> str:
    return "".join(
        html_table(block.rows) if isinstance(block, Table) else "".join(f"<p>{escape(text)}</p>" for text in block)
        for block in blocks
    )


def html_table(rows: list[list[str]], title: str = "") -> str:
    def line(cells: list[str], tag: str) -> str:
        return "<tr>" + "".join(f'<{tag} style="text-align:left">{escape(c)}</{tag}>' for c in cells) + "</tr>"

    caption = f"<caption>{escape(title)}</caption>" if title else ""
    return f"<table>{caption}{''.join(line(row, 'td' if number else 'th') for number, row in enumerate(rows))}</table>"
