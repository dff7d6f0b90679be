"""Store only the rows of a local source that meet `[where]`, so that the rest never take memory."""

from dataclasses import replace

from ..compiler.conditions import Where
from ..compiler.model import own_prefix
from ..compiler.templates import render
from ..engines import DuckDBEngine
from ..errors import AuditError
from ..problems import Problem
from ..spec.loader import Draft
from ..spec.types import ReadOptions
from .conditions import conditions_for
from .names import with_source_names
from .source import Source


def store_matching(
    engine: DuckDBEngine, source: Source, rows: str, draft: Draft, options: ReadOptions, for_script: bool = False
) -> None:
    """Store the matching rows of the relation `rows`, each with its original row number, and point `source` at them."""
    dialect, spec = engine.dialect, with_source_names(draft, source)
    whole = replace(source, relation=rows, options=options)
    conditions = conditions_for(engine, whole, spec, source.notices)
    where = Where(conditions, source.columns, own_prefix(source.columns), needs_numbers=True)
    counted, stored = dialect.scratch_name("first_filter_counts"), dialect.scratch_name("raw")

    def query(template: str) -> str:
        return render(f"prepare/{template}", dialect, where=where, t={"raw": rows, "filter_counts": counted})

    with engine.explaining(f"Cannot read {source.label}"):
        engine.rows(*dialect.create_scratch(counted, query("filter_counts")))
        found = [Problem.of_row(row) for row in engine.rows(query("notices/about_conditions"))]
        counts = engine.rows(f"SELECT first_failed, CAST(sum(people) AS BIGINT) AS removed FROM {counted} GROUP BY 1")
        engine.rows(dialect.drop("TABLE", counted))
        if errors := [problem for problem in found if problem.severity == "error"]:
            raise AuditError(*errors)
        engine.rows(*dialect.create_scratch(stored, query("filtered")))

    removed = {row["first_failed"]: row["removed"] for row in counts}
    source.conditions = [replace(c, removed_earlier=removed.get(c.number, 0), is_settled=True) for c in conditions]
    source.condition_notices = found
    source.relation, source.row_column, source.load = stored, where.row_column, query("filtered")
    if for_script:
        # A script tests the conditions itself, as the rows stream past.
        numbered = f"SELECT *, row_number() OVER () AS {where.row_column} FROM {source.standalone or rows}"
        source.standalone, source.load = f"(\n{numbered}\n) AS numbered_rows", None
