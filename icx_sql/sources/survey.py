"""Ask the engine what each column holds."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ..columns import Column, Reading
from ..compiler.templates import render
from ..engines import Engine
from . import readings


@dataclass(frozen=True)
class Contents:
    """A column's values, missing ones aside."""

    present: int = 0
    distinct: int = 0
    with_digits: int = 0
    mean_length: float = 0.0
    # The first and the last in alphabetical order.
    example: str = ""
    last_example: str = ""
    # How many of them each reading understands.
    fitting: dict[Reading, int] = field(default_factory=dict)
    # These mean something only if every value is a whole number.
    lowest_whole: int | None = None
    highest_whole: int | None = None

    def count(self, reading: Reading) -> int:
        return self.fitting.get(reading, 0)

    @property
    def has_only_words(self) -> bool:
        return self.present > 0 and not any(self.fitting.values())

    def fits(self, reading: Reading) -> bool:
        return self.count(reading) == self.present > 0


def survey(
    engine: Engine, relation: str, columns: list[Column], tried: Sequence[Reading] = readings.SURVEYED
) -> dict[str, Contents]:
    contents = {column.name: Contents() for column in columns}
    if not columns:
        return contents
    query = render("sources/survey", engine.dialect, relation=relation, columns=columns, readings=tried)
    with engine.explaining("Cannot read the source"):
        for row in engine.rows(query):
            name = columns[row.pop("position")].name
            fitting = {reading: row.pop(f"fitting_{place}") for place, reading in enumerate(tried)}
            contents[name] = Contents(**row, fitting=fitting)
    return contents
