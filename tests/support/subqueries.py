"""Count the rows of a search's subqueries, which no table ever holds."""

from icx_sql.engines import DuckDBEngine


def count_rows(monkeypatch, name, followed_by):
    """A list that gets the size of the subquery `name` in each step that has it. `followed_by` is the next one."""
    counts, run = [], DuckDBEngine.run

    def counting(engine, step):
        subqueries, found, _ = step.select.partition(f",\n{followed_by} AS")
        if step.kind == "table" and found and f"\n{name} AS" in subqueries:
            counts.append(engine.rows(f"{subqueries} SELECT count(*) AS n FROM {name}")[0]["n"])
        run(engine, step)

    monkeypatch.setattr(DuckDBEngine, "run", counting)
    return counts
