"""What openpyxl's streaming reader leaves out of the xlsx format."""

import io
import re
import zipfile
from typing import IO, Any

_STRICT = b"http://purl.oclc.org/ooxml/"
# Strict Open XML has the same parts under other namespaces.
_USUAL_NAMESPACES = {
    _STRICT + b"spreadsheetml/main": b"http://schemas.openxmlformats.org/spreadsheetml/2006/main",
    _STRICT + b"officeDocument/relationships": b"http://schemas.openxmlformats.org/officeDocument/2006/relationships",
}
_MERGED = re.compile(rb"""<(?:\w+:)?mergeCell\s+ref=["']([A-Z]+[0-9]+:[A-Z]+[0-9]+)["']""")
_CHUNK_BYTES, _OVERLAP_BYTES = 2**22, 200

# The first column, first row, last column and last row, counting from 1.
Bounds = tuple[int, int, int, int]


def with_usual_namespaces(file: IO[bytes]) -> IO[bytes]:
    """The file itself, or a copy if it is Strict Open XML."""
    with zipfile.ZipFile(file) as archive:
        if "_rels/.rels" not in archive.namelist() or _STRICT not in archive.read("_rels/.rels"):
            return file
        copy = io.BytesIO()
        with zipfile.ZipFile(copy, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as converted:
            for name in archive.namelist():
                part = archive.read(name)
                for strict, usual in _USUAL_NAMESPACES.items():
                    part = part.replace(strict, usual)
                converted.writestr(name, part)
    return copy


def merged_ranges(sheet: Any) -> list[Bounds]:
    """They are listed after the last row, and searching for them is far quicker than parsing the rows twice."""
    from openpyxl.utils import range_boundaries

    found, tail = set[bytes](), b""
    with sheet._get_source() as xml:
        while chunk := xml.read(_CHUNK_BYTES):
            if b"mergeCell" in (text := tail + chunk):
                found.update(_MERGED.findall(text))
            tail = chunk[-_OVERLAP_BYTES:]
    return sorted(range_boundaries(cells.decode()) for cells in found)
