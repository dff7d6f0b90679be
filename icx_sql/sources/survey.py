"""Ask the engine what each column holds."""

from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ..columns import Column, Reading
from ..compiler.listed import keys_of
from ..compiler.templates import render
from ..engines import DuckDBEngine, Engine
from ..spec import Label
from .dates import COMPACT, DATE_ORDERS, SOME_FIRST_YEAR, date_readings
from .readings import FORMATTED, INTEGER, SURVEYED
from .source import Source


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
    engine: Engine, relation: str, columns: list[Column], tried: Sequence[Reading] = SURVEYED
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


def survey_fully(engine: Engine, source: Source, columns: list[Column], amounts: Container[str]) -> dict[str, Contents]:
    """Also try formatted numbers and dates, which are slow, on those of `amounts` that fit no plain reading."""
    options, contents = source.options, survey(engine, source.relation, columns)
    texts = [column for column in columns if column.name in amounts and column.kind == "text"]

    def attempt(candidates: Sequence[Reading], test: Callable[[Contents], bool]) -> None:
        chosen = [column for column in texts if test(contents[column.name])]
        for name, more in survey(engine, source.relation, chosen, candidates).items():
            contents[name].fitting.update(more.fitting)

    def is_open(found: Contents) -> bool:
        return found.with_digits > 0.5 * found.present and not any(map(found.fits, found.fitting))

    attempt([*FORMATTED.values()], lambda found: is_open(found) or (options.decimal == "," and not found.fits(INTEGER)))
    if source.untyped:
        attempt([COMPACT], lambda found: found.fits(INTEGER) and len(found.example.strip()) == 8)
    if isinstance(engine, DuckDBEngine):
        attempt([form for order in (None, *DATE_ORDERS) for form in date_readings(order, options.first_year)], is_open)
        attempt([form for order in DATE_ORDERS for form in date_readings(order, SOME_FIRST_YEAR)], is_open)
    return contents


def without_listed(engine: Engine, source: Source, listed: Mapping[str, Sequence[Label]]) -> Source:
    """The source with these values of its text columns emptied."""
    texts = [column.name for column in source.columns if column.kind == "text" and listed.get(column.name)]
    if not texts:
        return source
    context = {"columns": source.columns, "keys": {name: keys_of(listed[name]) for name in texts}}
    query = render("sources/unlisted", engine.dialect, relation=source.relation, **context)
    return replace(source, relation=f"({query}) AS unlisted")
