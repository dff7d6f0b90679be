"""The form's field for each key of a spec. Fields are numbered by column, so that any column's name is safe."""

import unicodedata
from collections.abc import Iterable, Iterator

from icx_sql.storage.source_columns import SourceColumn

from ..forms import Form

# The keys that lead to a value of the spec, such as ("attributes", "income", "range").
KeyPath = tuple[str, ...]
# What to say beside each field.
Messages = dict[str, list[str]]

READING_KEYS = ("sheet", "header_row", "encoding", "decimal", "date_order", "first_year")
# The keys that each name one column, and whose fields have their names.
COLUMN_KEYS = ("id", "person", "sample_weight")
# The value of a field whose question has been asked, and not yet answered.
UNANSWERED = "?"
# For no `privileged`, the reference group's field holds this, which programs post. Otherwise it holds
# "=" and the name of a group.
AUDITS_CHOICE = "largest"


class Columns:
    """The form's columns. Each one's place is the number in the names of its fields."""

    def __init__(self, columns: Iterable[SourceColumn]) -> None:
        self._columns = list(columns)
        # Of two columns with one name, the first is meant.
        last_first = list(self)[::-1]
        self._places = {column.name: place for place, column in last_first}
        self._folded_places = {_folded(column.name): place for place, column in last_first}

    def __iter__(self) -> Iterator[tuple[int, SourceColumn]]:
        return enumerate(self._columns)

    def __getitem__(self, place: int) -> SourceColumn:
        return self._columns[place]

    @property
    def names(self) -> list[str]:
        return [column.name for column in self._columns]

    def place(self, name: str) -> int | None:
        """As in a spec, a name may differ from the header in case and spacing."""
        return self._places.get(name, self._folded_places.get(_folded(name)))

    def spelled(self, name: str) -> str:
        place = self.place(name)
        return name if place is None else self._columns[place].name

    def adding(self, names: Iterable[str]) -> "Columns":
        new = [name for name in dict.fromkeys(names) if self.place(name) is None]
        return Columns([*self._columns, *(SourceColumn(name, "text") for name in new)])

    def with_derived(self, names: Iterable[str]) -> "Columns":
        """With these as columns of numbers."""
        derived = list(names)
        return Columns(SourceColumn(c.name, "double") if c.name in derived else c for _, c in self.adding(derived))

    def as_posted(self, form: Form) -> "Columns":
        """The columns that the form was drawn with, since the source may have changed while it was open."""
        kinds, names = {column.name: column.kind for column in self._columns}, list[str]()
        while (key := f"column_{len(names)}") in form.values:
            # A browser sends a line break as two characters.
            posted = form.get(key)
            names.append(posted if posted in kinds else self.spelled(posted.replace("\r\n", "\n")))
        return (
            Columns(SourceColumn(name, kinds.get(name, "text")) for name in names).adding(self.names) if names else self
        )

    def ticked(self, form: Form, field: str) -> list[tuple[int, SourceColumn]]:
        return [(place, column) for place, column in self if str(place) in form.all(field)]


def field_name(path: KeyPath, place: int | None = None) -> str:
    """`place` is that of the column which the path names."""
    match path:
        case ("outcome" | "truth" as section, "column"):
            return section
        case ("outcome" | "truth" as section, key):
            return f"{section}_{key}"
        case ("reading", key):
            return key
        case ("attributes", _):
            return f"use_{place}"
        case ("attributes", _, key, *_):
            return f"{key}_{place}"
        case ("protected", _):
            return f"reference_{place}"
        case ("protected", _, "privileged"):
            return f"reference_{place}"
        case ("where", _):
            return f"where_values_{place}"
        case ("protected" | "where" as section, _, key, *_):
            return f"{section}_{key}_{place}"
    return path[0] if path else ""


def group_fields(place: int, number: int) -> tuple[str, str]:
    """The name and the values of one of a protected column's groups."""
    return f"protected_name{number}_{place}", f"protected_values{number}_{place}"


def group_count(form: Form, place: int) -> int:
    """Up to the last group in which anything is filled in."""
    drawn = filled = 0
    while (fields := group_fields(place, drawn))[0] in form.values:
        drawn += 1
        if any(form.get(field).strip() for field in (*fields, f"more_{fields[1]}")):
            filled = drawn
    return filled


def _folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).split()).casefold()
