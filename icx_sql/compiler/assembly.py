"""Put templates together as steps."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

from ..dialects import Dialect
from .steps import Names, Step
from .templates import purpose, render

JOINS_AT_ONCE = 32
# Tables that all of an audit's searches read.
_SHARED = ("coded", "attributes", "spans", "group_names")


class Part(NamedTuple):
    """A template that is a named subquery of a later one, and so is never stored."""

    template: str
    # What later templates call it, if not by the name of its file.
    alias: str = ""
    # Whether the engine should compute it once, however often it is read.
    once: bool = False
    # Variables for this template alone.
    context: dict[str, Any] | None = None

    @property
    def name(self) -> str:
        return self.alias or self.template.rpartition("/")[2]


@dataclass(frozen=True)
class Assembler:
    dialect: Dialect
    scratch: Names
    context: dict[str, Any] = field(default_factory=dict)
    # Starts the names of one search's tables, to keep them apart from another's.
    prefix: str = ""
    # Tables that have another name here, as each batch's have.
    renamed: dict[str, str] = field(default_factory=dict)

    def given(self, prefix: str = "", **context: Any) -> Self:
        return replace(self, prefix=prefix or self.prefix, context=self.context | context)

    def step_name(self, name: str) -> str:
        return name if name in _SHARED else self.prefix + self.renamed.get(name, name)

    def table_name(self, name: str) -> str:
        return self.scratch[self.step_name(name)]

    def select(self, *parts: Part | str, **context: Any) -> str:
        """The last template's query, with the others as its subqueries."""
        *earlier, last = _as_parts(parts)
        known: dict[str, str] = {}
        names = Names(lambda name: known.get(name) or self.table_name(name))
        context, subqueries = {"t": names, **self.context, **context}, []
        for part in earlier:
            query = render(part.template, self.dialect, **context, **part.context or {})
            once = self.dialect.materialized if part.once else ""
            subqueries.append(f"{part.name} AS {once}(\n-- {purpose(part.template)}\n{query}\n)")
            known[part.name] = part.name
        query = render(last.template, self.dialect, **context, **last.context or {})
        if not subqueries:
            return query
        rest = f",\n{query.removeprefix('WITH').lstrip()}" if query.startswith("WITH") else f"\n{query}"
        return "WITH " + ",\n".join(subqueries) + rest

    def table(self, *parts: Part | str, **context: Any) -> Step:
        """A scratch table, named after the last part."""
        last, select = _as_parts(parts)[-1], self.select(*parts, **context)
        name = self.table_name(last.name)
        create = self.dialect.create_scratch(name, select)
        templates = tuple(part.template for part in _as_parts(parts))
        return Step(self.step_name(last.name), "table", purpose(last.template), select, create, name, templates)

    def drop(self, name: str) -> Step:
        """Free a scratch table as soon as the steps that read it have finished."""
        step, table = self.step_name(name), self.table_name(name)
        return Step(step, "drop", "No later step reads it.", "", [self.dialect.drop("TABLE", table)], table)

    def check(self, template: str, name: str = "", **context: Any) -> Step:
        name, select = Part(template, name).name, self.select(template, **context)
        return Step(name, "check", purpose(template), select, [self.dialect.raise_if_any(select)], "", (template,))


def in_chunks(template: str, name: str, rows: str, fields: Sequence[object]) -> Iterator[Part]:
    """Repeat a template that makes one join to `rows` for each field, with a few of the fields each time."""
    for start in range(0, len(fields), JOINS_AT_ONCE):
        is_last = start + JOINS_AT_ONCE >= len(fields)
        made = name if is_last else f"{name}_{start}"
        chunk = fields[start : start + JOINS_AT_ONCE]
        yield Part(template, made, once=not is_last, context={"rows": rows, "fields": chunk})
        rows = made


def _as_parts(parts: Iterable[Part | str]) -> list[Part]:
    return [Part(part) if isinstance(part, str) else part for part in parts]
