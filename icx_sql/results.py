"""A finished audit, as Python sees it."""

from html import escape
from typing import TYPE_CHECKING, Any

from . import terminal, wording
from .case import load_case
from .comparison import compare
from .compiler.relations import AUDITS_TABLE, RELATIONS
from .engines import Engine, Row, Store, Warehouse
from .errors import AuditError, suggestion
from .reading.resolution import resolve
from .reading.source import Source
from .record import Record, choose_record, read_records
from .runner import Progress, Run
from .spec import Spec, SpecLike
from .spec.loading import draft_spec

if TYPE_CHECKING:
    import ibis
    import pandas
    import pyarrow

PREVIEW_ROWS = 10


class Relation:
    """One table of results. Nothing is read until it is asked for."""

    def __init__(self, store: Store, audit_name: str, relation: str) -> None:
        self._store = store
        self._order = RELATIONS[relation].order
        self.name = f"{audit_name}_{relation}"

    def to_dicts(self, limit: int | None = None) -> list[Row]:
        with self._store.reading() as engine:
            return engine.rows(self._select(engine.dialect.result_name(self.name), limit))

    def to_pyarrow(self) -> "pyarrow.Table":
        with self._store.reading() as engine:
            return engine.arrow(self._select(engine.dialect.result_name(self.name)))

    def to_pandas(self) -> "pandas.DataFrame":
        return self.to_pyarrow().to_pandas()

    def to_ibis(self) -> "ibis.Table":
        return self._store.ibis_table(self.name)

    def _select(self, table: str, limit: int | None = None) -> str:
        return f"SELECT * FROM {table} ORDER BY {self._order}" + ("" if limit is None else f" LIMIT {limit:d}")

    def _preview(self) -> tuple[str, list[list[str]]]:
        rows = self.to_dicts(PREVIEW_ROWS + 1)
        extent = f"first {PREVIEW_ROWS} rows" if len(rows) > PREVIEW_ROWS else wording.plural(len(rows), "row")
        cells = [[f"{v:.6g}" if isinstance(v, float) else str(v) for v in row.values()] for row in rows]
        return f"{self.name}: {extent}", [list(rows[0]), *cells[:PREVIEW_ROWS]] if rows else []

    def __repr__(self) -> str:
        title, rows = self._preview()
        return f"{title}\n{terminal.grid(rows)}"

    def _repr_html_(self) -> str:
        return _html_table(*self._preview())


class Audit:
    """An audit's tables. `docs/tables.md` describes each; its attribute here is its name without the prefix."""

    individuals: Relation
    scores: Relation
    flagged: Relation
    neighbours: Relation
    components: Relation
    metrics: Relation
    distribution: Relation
    excluded: Relation
    attributes: Relation
    notices: Relation
    sweep: Relation
    groups: Relation
    parity: Relation
    opposite: Relation
    situation: Relation

    def __init__(self, store: Store, engine: Engine, name: str | None) -> None:
        self._store = store
        self._record = choose_record(stored_records(engine, store.label), name, store.label)
        self._headline = self._record.headline(engine)
        self.name = self._record.name
        for relation in RELATIONS:
            setattr(self, relation, self.relation(relation))

    @property
    def spec(self) -> Spec:
        """The spec that ran, with every attribute and range filled in."""
        return self._record.spec

    def relation(self, name: str) -> Relation:
        if name not in RELATIONS:
            raise AuditError(f"An audit has no relation {name!r}. {suggestion(name, RELATIONS)}")
        return Relation(self._store, self.name, name)

    def summary(self) -> str:
        """The metrics in plain words."""
        return terminal.summary(self._record, self._headline)

    def show(self, id: Any) -> str:
        """One individual beside their neighbours, with the differences marked."""
        with self._store.reading() as engine:
            return terminal.case_text(engine, self._record, load_case(engine, self._record, id))

    def compare(self, other: str) -> Row:
        """This audit beside another of the same database: metrics, specs, changed flags and their share, `sric`."""
        with self._store.reading() as engine:
            second = choose_record(stored_records(engine, self._store.label), other, self._store.label)
            return compare(engine, self._record, second)

    def report(self, cases: int = 10) -> str:
        """One self-contained HTML page, with this many of the least consistent cases."""
        from .html.report import report
        from .reviews import Reviews

        with self._store.reading() as engine:
            reviews = Reviews(self._store.home) if self._store.home else None
            return report(engine, self._record, reviews, cases, stored_records(engine, self._store.label))

    def rerun(self, spec: SpecLike, *, name: str | None = None, progress: Progress | None = None) -> "Audit":
        """Audit the same rows under another spec, into the same database. The source is not needed."""
        draft = draft_spec(spec, name=name)
        with self._store.writing() as engine, engine.working():
            record = choose_record(stored_records(engine, self._store.label), self.name, self._store.label)
            relation = f"({record.query(engine, '4_reading/source_rows')}) AS stored"
            rows = Source(
                record.facts["source"], relation, record.model.columns, is_remote=isinstance(self._store, Warehouse)
            )
            model = resolve(engine, rows, draft)
            Run(engine, rows, model, progress).complete()
            return Audit(self._store, engine, model.spec.name)

    def __repr__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        metrics = self._headline.metrics
        title = f"Audit {self.name}: {wording.plural(metrics['individuals'], 'individual')}, k = {metrics['k']}"
        rows = [["Metric", "Value", "Meaning"], *(list(m[1:]) for m in wording.five_metrics(metrics))]
        notes = wording.caveats(metrics) + [row["message"] for row in self._headline.notices]
        return _html_table(title, rows) + "<ul>" + "".join(f"<li>{escape(note)}</li>" for note in notes) + "</ul>"


def stored_records(engine: Engine, label: str) -> list[Record]:
    with engine.explaining(f"Cannot read the audits in {label}"):
        return read_records(engine) if engine.has_table(AUDITS_TABLE) else []


def _html_table(title: str, rows: list[list[str]]) -> str:
    def line(cells: list[str], tag: str) -> str:
        return "<tr>" + "".join(f'<{tag} style="text-align:left">{escape(c)}</{tag}>' for c in cells) + "</tr>"

    body = "".join(line(row, "td" if number else "th") for number, row in enumerate(rows))
    return f"<table><caption>{escape(title)}</caption>{body}</table>"
