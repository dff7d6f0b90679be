"""The cells of an xlsx file, as text.

openpyxl streams them, and keeps errors such as #DIV/0! apart from empty cells. When it streams, it reports neither
merged cells nor formulas with no saved value, so those are searched for in the sheet's XML.
"""

import io
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any

from openpyxl.reader.excel import ExcelReader
from openpyxl.utils import coordinate_to_tuple, range_boundaries

from ..errors import AuditError
from .archives import check_unpacked_size
from .footers import Record

_STRICT = b"http://purl.oclc.org/ooxml/"
# Strict Open XML has the same parts under other namespaces.
_USUAL_NAMESPACES = {
    _STRICT + b"spreadsheetml/main": b"http://schemas.openxmlformats.org/spreadsheetml/2006/main",
    _STRICT + b"officeDocument/relationships": b"http://schemas.openxmlformats.org/officeDocument/2006/relationships",
}
_MERGED = re.compile(rb"""<(?:\w+:)?mergeCell\s+ref=["']([A-Z]+[0-9]+:[A-Z]+[0-9]+)["']""")
# A cell that starts with a formula: the cell's attributes, and its saved value if it has one.
_FORMULA = re.compile(
    rb"<(?:\w+:)?c\s([^>]*)>\s*<(?:\w+:)?f\b[^>]*(?:/>|>[^<]*</[^>]*>)\s*(?P<saved><(?:\w+:)?v\b[^>]*>([^<]*))?"
)
_REFERENCE = re.compile(rb"""\br=["']([A-Z]+[0-9]+)""")
_IS_TEXT = re.compile(rb"""\bt=["']str["']""")
_NEVER_CALCULATED = re.compile(rb"""fullCalcOnLoad=["'](?:1|true)""")
# The parts of a number format that show or make room for a character, and do not scale the number.
_LITERALS = re.compile(r'"[^"]*"|[\\_*].|\[[^]]*\]')
_CHUNK_BYTES = 2**22

# The first column, first row, last column and last row, counting from 1.
Bounds = tuple[int, int, int, int]


class Workbook:
    def __init__(self, path: Path, label: str) -> None:
        check_unpacked_size(path, label)
        self.label, self.unsaved_formulas = label, cache(self._unsaved_formulas)
        # It warns of styles and extensions that it would lose on saving.
        warnings.filterwarnings("ignore", module="openpyxl")
        with self._explaining():
            self._reader = ExcelReader(_with_usual_namespaces(path), read_only=True, data_only=True)
            self._reader.read()
            self._parts = {sheet.name: link.target for sheet, link in self._reader.parser.find_sheets()}
        self.sheets = {sheet.title: sheet for sheet in self._reader.wb.worksheets}

    def records(self, sheet: str, decimal: str) -> Iterator[Record]:
        unsaved = self.unsaved_formulas(sheet)
        with self._explaining():
            # The size that a file states is often wrong, and would cut the rows short.
            self.sheets[sheet].reset_dimensions()
            for line, cells in enumerate(self.sheets[sheet].iter_rows(), start=1):
                texts = [_text(cell, decimal) for cell in cells]
                for column in unsaved.get(line, ()):
                    # Any text will do, so that the row does not pass for blank.
                    texts[column - 1] = "(formula)"
                yield line, texts

    def merged_ranges(self, sheet: str) -> list[Bounds]:
        found = {cells for xml in self._xml(sheet) if b"mergeCell" in xml for cells in _MERGED.findall(xml)}
        with self._explaining():
            return sorted(range_boundaries(cells.decode()) for cells in found)

    def _unsaved_formulas(self, sheet: str) -> dict[int, list[int]]:
        """By row, the columns of the formulas that no spreadsheet has calculated. Both count from 1.

        A library that writes formulas saves no value. Or it saves 0 for each, and asks for a calculation on opening.
        """
        lacking, zeros, has_results = [], [], False
        for xml in self._xml(sheet):
            for attributes, saved, value in _FORMULA.findall(xml) if b"<f" in xml or b":f" in xml else ():
                if value.strip() == b"0":
                    zeros.append(attributes)
                # A formula that gives text may have saved an empty one.
                elif value.strip() or (saved and _IS_TEXT.search(attributes)):
                    has_results = True
                else:
                    lacking.append(attributes)
        # openpyxl's own `fullCalcOnLoad` is true even where the file does not set it.
        settings = self._reader.archive.read(self._reader.parser.workbook_part_name)
        if not has_results and _NEVER_CALCULATED.search(settings):
            lacking += zeros
        found = defaultdict(list)
        for reference in _REFERENCE.findall(b" ".join(lacking)):
            row, column = coordinate_to_tuple(reference.decode())
            found[row].append(column)
        return dict(found)

    def _xml(self, sheet: str) -> Iterator[bytes]:
        """A sheet's XML in pieces, cut only between rows."""
        rest = b""
        with self._reader.archive.open(self._parts[sheet]) as xml:
            while chunk := xml.read(_CHUNK_BYTES):
                whole_rows, end, rest = (rest + chunk).rpartition(b"row>")
                yield whole_rows + end
        yield rest

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            # A damaged workbook can raise nearly anything.
            raise AuditError("damaged_workbook", source=self.label, cause=f"{type(error).__name__}: {error}") from None


def _with_usual_namespaces(path: Path) -> io.BytesIO:
    """The file's bytes, converted if it is Strict Open XML."""
    with zipfile.ZipFile(path) as archive:
        if "_rels/.rels" not in archive.namelist() or _STRICT not in archive.read("_rels/.rels"):
            return io.BytesIO(path.read_bytes())
        with zipfile.ZipFile(copy := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as converted:
            for name in archive.namelist():
                part = archive.read(name)
                for strict, usual in _USUAL_NAMESPACES.items():
                    part = part.replace(strict, usual)
                converted.writestr(name, part)
    return copy


def _text(cell: Any, decimal: str) -> str:
    value = cell.value
    # A cell that shows 45% holds 0.45. It is read as it would be saved in a CSV.
    if type(value) in (int, float) and "%" in _LITERALS.sub("", cell.number_format):
        return f"{Decimal(repr(value)).scaleb(2):f}%".replace(".", decimal)
    if isinstance(value, float):
        return repr(value).removesuffix(".0").replace(".", decimal)
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    return "" if value is None else str(value)
