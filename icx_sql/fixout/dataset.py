"""The rows that a model learns from, read exactly as an audit reads them."""

import pandas as pd
import pyarrow as pa

from ..columns import NUMBER_KINDS, TIME_KINDS, Column, without_clashes
from ..compiler.listed import code_of
from ..compiler.model import Model
from ..engines import Engine, Row
from ..errors import AuditError
from ..presentation import outcomes
from ..problems import Problem
from ..runs.run import Run
from ..sources.resolution import resolve
from ..sources.source import Source
from ..spec.loader import Draft

# A column of numbers that the spec gives no type is taken for codes if it has no more values than this.
MOST_CODES = 12


class Dataset:
    def __init__(self, engine: Engine, source: Source, draft: Draft) -> None:
        self.model = model = resolve(engine, source, draft)
        if model.spec.outcome.is_amount:
            raise AuditError("no_repair_of_amount", fix=Problem("repair_a_decision"))
        run = Run(engine, source, model)
        run.prepare()
        self.label, self.fingerprint = source.label, run.fingerprint()
        scratch, names = run.planner.scratch, [column.name for column in model.columns]
        self.notices = engine.rows(f"SELECT * FROM {scratch['notices']} ORDER BY severity DESC, message")

        # The source's columns, for the rows that have an outcome, in order of id.
        kept = f"{scratch['source']} AS source JOIN {scratch['coded']} AS coded USING (id) WHERE coded.reason IS NULL"
        cells = ", ".join(f"source.{engine.dialect.quote(model.stored_name(name))}" for name in names)
        self.table = engine.arrow(f"SELECT {cells} FROM {kept} ORDER BY source.id").rename_columns(names)
        keys = engine.arrow(f"SELECT source.id, coded.outcome FROM {kept} ORDER BY source.id")
        self.y, self.id = keys["outcome"].to_numpy(), model.spec.id or self.unused_name("id")
        if model.id is None:
            self.table = self.table.add_column(0, self.id, keys["id"])

        # The same rows for the model: labels are categories, and each has one spelling.
        spellings = engine.rows(
            "SELECT field, written, first(written) OVER (PARTITION BY field, folded ORDER BY people DESC, written) "
            f"AS usual FROM {scratch['levels']} WHERE code IS NOT NULL"
        )
        self.frame = pd.DataFrame({c.name: _series(model, c, self.table[c.name], spellings) for c in model.columns})

    @property
    def features(self) -> pd.DataFrame:
        spec = self.model.spec
        return self.frame[list(dict.fromkeys([*(spec.attributes or {}), *spec.protected]))]

    @property
    def outcome_names(self) -> list[str]:
        """What the source calls a negative outcome, and a positive one."""
        outcome = self.model.spec.outcome
        if outcome.is_number:
            return [
                name(outcome).removeprefix(f"{outcome.column} ").removeprefix("of ")
                for name in (outcomes.negative, outcomes.positive)
            ]
        positive = " or ".join(map(str, outcome.positives))
        others = self.table[outcome.column].filter(self.y == 0).unique().to_pylist()
        return [str(others[0]).strip() if len(others) == 1 else f"not {positive}", positive]

    def unused_name(self, name: str) -> str:
        return without_clashes([name], {column.lower() for column in self.table.column_names})[0]


def _series(model: Model, column: Column, values: pa.ChunkedArray, spellings: list[Row]) -> pd.Series:
    kind, field = column.kind, next((field for field in model.fields if field.name == column.name), None)
    series = (values.cast(pa.float64()) if kind == "decimal" else values).to_pandas(date_as_object=False)
    if kind == "text" and field:
        return series.map({row["written"]: row["usual"] for row in spellings if row["field"] == field.number})
    if kind == "other":
        return series.map(str, na_action="ignore")
    if field and field.coding and kind in NUMBER_KINDS:
        series = series.mask(series.isin([code_of(label, kind) for label in field.listed_under("missing_values")]))
    if field and field.role == "attribute":
        is_amount = field.coding is None
    else:
        is_amount = kind in NUMBER_KINDS + TIME_KINDS and series.nunique() > MOST_CODES
    return series if is_amount else series.astype("category")
