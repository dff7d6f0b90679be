"""Run a plan on an engine."""

from collections.abc import Callable, Iterable
from itertools import groupby

from .compiler.layout import Census, Tuning
from .compiler.model import Model
from .compiler.plan import Planner, Step, as_sql
from .compiler.relations import AUDITS_TABLE
from .engines import Engine
from .engines.base import CheckFailed
from .errors import AuditError
from .reading.source import Source

# Called with what is happening and the share of the run that is done.
Progress = Callable[[str, float], None]


class Run:
    def __init__(self, engine: Engine, source: Source, model: Model, progress: Progress | None = None) -> None:
        self.engine, self.source, self.model = engine, source, model
        self.planner = Planner(model, engine.dialect, source.relation)
        self._progress = progress or (lambda stage, share: None)
        self._done: list[Step] = []

    def complete(self, tuning: Tuning) -> None:
        # Publishing checks again; this spares a long search whose results would be refused.
        self.engine.run(self.planner.guard())
        if self.engine.has_table(AUDITS_TABLE):
            self.engine.run(self.planner.format_check())
        self.search(self.prepare(), tuning)
        self.publish()

    def prepare(self) -> Census:
        try:
            self._run(self.planner.prepare(), "Preparing the rows", 0.05, 0.15)
        except CheckFailed as failure:
            raise AuditError(*sorted(map(self._located, failure.rows))) from None
        if self.source.untyped:
            self.engine.rows(self.engine.dialect.drop("TABLE", self.source.relation))
        rows = self.engine.rows(self.planner.census_query())
        return Census(
            rows=rows[0]["individuals"],
            levels={row["position"]: int(min(max(row["highest"] or 0, 0), 2**31)) for row in rows},
            with_missing={row["position"] for row in rows if row["missing"]},
            with_loners={row["position"] for row in rows if row["lowest"] == -1},
        )

    def search(self, census: Census, tuning: Tuning) -> None:
        with self.engine.configured(dict(self.engine.dialect.search_settings)):
            self._run(self.planner.search(census, tuning, self.engine.workers), "Finding neighbours", 0.15, 0.85)

    def publish(self) -> None:
        self._run(self.planner.summarise(), "Writing the results", 0.85, 0.87)
        steps = [self.planner.guard(), self.planner.drop_results(), *self.planner.results()]
        load = f"-- raw: the file's cells, as text.\n{self.source.load};\n\n" if self.source.load else ""
        steps += self.planner.register(self.source.label, load + as_sql([*self._done, *steps]))
        with self.engine.publishing():
            self._run(steps, "Writing the results", 0.87, 1.0)

    def _run(self, planned: Iterable[Step], stage: str, start: float, end: float) -> None:
        steps = list(planned)
        self._stage, self._share = stage, start
        self._share_per_effort = (end - start) / sum(map(_effort, steps))
        self._progress(stage, start)
        for is_batch, group in groupby(steps, key=lambda step: step.kind == "batch"):
            if is_batch:
                self.engine.run_batches(list(group), self.finished)
            else:
                for step in group:
                    self.engine.run(step)
                    self.finished(step)
        self._done += steps

    def finished(self, step: Step) -> None:
        self._share = min(1.0, self._share + self._share_per_effort * _effort(step))
        self._progress(self._stage, self._share)

    def _located(self, problem: dict[str, str]) -> str:
        if "written" not in problem:
            return problem["message"]
        place = self.source.locate(problem["column_name"], problem["written"])
        where = f" See {place}." if place else ""
        return f"{problem['message']}{where} Correct or empty the value, or declare the column nominal."


def _effort(step: Step) -> int:
    return 8 if step.kind == "batch" else 1
