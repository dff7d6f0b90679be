"""Run a plan on an engine."""

import warnings
from collections.abc import Callable, Iterable

from .compiler.layout import Census, Layout, Pilot, Tuning
from .compiler.model import Model
from .compiler.plan import Names, Planner, Search, Step, as_sql
from .compiler.publication import Publication
from .compiler.relations import AUDITS_TABLE
from .engines import Engine
from .engines.base import CheckFailed
from .errors import AuditError, SlowRunWarning
from .reading.source import Source

# Called with what is happening and the share of the run that is done.
Progress = Callable[[str, float], None]

TUNING = Tuning()
# From here on the engine spreads one step over its cores, and running several would only add memory.
PARALLEL_ROWS = 250_000
# A search that compares more than this share of all pairs, for longer than this, is announced.
QUADRATIC_SHARE, NOTICEABLE_SECONDS = 0.1, 3


class Run:
    def __init__(
        self, engine: Engine, source: Source, model: Model, progress: Progress | None = None, prefix: str = ""
    ) -> None:
        """`prefix` sets apart the scratch tables of runs that are published together."""
        self.engine, self.source, self.model = engine, source, model
        scratch = Names(lambda name: engine.dialect.scratch_name(prefix + name)) if prefix else None
        self.planner = Planner(model, engine.dialect, source.relation, scratch)
        self._publication = Publication(self.planner, source.label)
        self._progress = progress or (lambda stage, share: None)
        self._done: list[Step] = []
        self._share, self._rows = 0.05, 0

    def complete(self) -> None:
        steps = self.compute()
        with self.engine.publishing():
            self._run(steps, "Writing the results", 1 - self._share)

    def compute(self) -> list[Step]:
        """Do everything in scratch tables, and return the steps that publish it."""
        self.engine.check_writable()
        # Publishing checks again; this spares a long search whose results would be refused.
        self.engine.run(self._publication.guard())
        if self.engine.has_table(AUDITS_TABLE):
            self.engine.run(self._publication.format_check())
        self.search(self.prepare())
        return self._summarise()

    def prepare(self) -> Census:
        self.engine.claim_scratch(self.planner.dialect)
        try:
            self._run(self.planner.prepare(), "Preparing the rows", 0.1)
        except CheckFailed as failure:
            raise AuditError(*sorted(map(self._located, failure.rows))) from None
        if self.source.untyped:
            self.engine.rows(self.engine.dialect.drop("TABLE", self.source.relation))
        with self.engine.explaining("Step 'census' failed"):
            rows = self.engine.rows(self.planner.census_query(TUNING))
        self._rows = rows[0]["individuals"]
        return Census(
            rows=self._rows,
            levels={row["position"]: int(min(max(row["highest"] or 0, 0), 2**31)) for row in rows},
            with_missing={row["position"] for row in rows if row["missing"]},
            with_loners={row["position"] for row in rows if row["lowest"] == -1},
            spreads={row["position"]: row["spread"] for row in rows},
            common_levels={row["position"]: max(row["common_levels"], 0) for row in rows},
        )

    def search(self, census: Census) -> None:
        engine, searches = self.engine, list(self.planner.searches())
        with engine.configured(dict(engine.dialect.search_settings)):
            for search in searches:
                stage = "Situation testing" if search.prefix else "Finding neighbours"
                layout = Layout(search.attributes, census, self.model.spec.k, engine.dialect, TUNING, engine.workers)
                self._run(self.planner.tree(search, layout), stage, 0.05 / len(searches))
                if layout.pilot_stride:
                    self._fly_pilot(search, layout)
                self._run(self.planner.descent(search, layout), stage, 0.65 / len(searches))

    def _fly_pilot(self, search: Search, layout: Layout) -> None:
        with self.engine.explaining("Step 'pilot' failed"):
            pilot = Pilot(**self.engine.rows(self.planner.pilot_query(search, layout))[0])
        seconds = layout.adapt(pilot) / self.engine.terms_per_second / self.engine.workers
        if pilot.share_compared > QUADRATIC_SHARE and seconds > NOTICEABLE_SECONDS and not search.prefix:
            amount = f"{seconds:.0f} seconds" if seconds < 120 else f"{seconds / 60:,.0f} minutes"
            message = (
                f"This search is quadratic and will take roughly {amount}. With {len(search.attributes)} attributes "
                f"that vary independently, everyone is about as far from everyone else, so "
                f"{min(pilot.share_compared, 1):.0%} of all pairs cannot be ruled out. "
                "Fewer attributes, or `within`, would make it quicker."
            )
            warnings.warn(message, SlowRunWarning, stacklevel=1)

    def _summarise(self) -> list[Step]:
        self._run(self.planner.summarise(), "Writing the results", 0.03)
        steps = self._publication.replacement(self._publication.guard())
        load = f"-- raw: the file's cells, as text.\n{self.source.load};\n\n" if self.source.load else ""
        # The search's own tables are the largest, and have served.
        needed, scratch = "".join(step.select for step in steps) + self._publication.audit_row(""), self.planner.scratch
        self.engine.run(self.planner.drop_scratch([step for step in self._done if scratch[step.name] not in needed]))
        return [*steps, self._publication.register(load + as_sql([*self._done, *steps]))]

    def _run(self, planned: Iterable[Step], stage: str, share: float) -> None:
        steps = list(planned)
        self._stage, self._share_per_effort = stage, share / sum(map(_effort, steps))
        self._progress(stage, self._share)
        waves: list[list[Step]] = []
        for step in steps:
            if step.alongside and (step.kind == "batch" or self._rows < PARALLEL_ROWS):
                waves[-1].append(step)
            else:
                waves.append([step])
        for wave in waves:
            self.engine.run_together(wave, self.finished)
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
