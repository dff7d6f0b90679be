"""Ask the engine what each column holds."""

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
    mean_length: float = 0.0
    example: str = ""
    # How many of them each reading understands.
    fitting: dict[Reading, int] = field(default_factory=dict)

    def fits(self, reading: Reading) -> bool:
        return self.present > 0 and self.fitting[reading] == self.present


def survey(engine: Engine, relation: str, columns: list[Column]) -> dict[str, Contents]:
    contents = {column.name: Contents() for column in columns}
    if not columns:
        return contents
    query = render("1_prepare/0_survey", engine.dialect, relation=relation, columns=columns, readings=readings.ALL)
    with engine.explaining("Cannot read the source"):
        for row in engine.rows(query):
            fitting = {reading: row[reading.name] for reading in readings.ALL}
            contents[columns[row["position"]].name] = Contents(
                row["present"], row["distinct_values"], float(row["mean_length"]), row["example"], fitting
            )
    return contents
