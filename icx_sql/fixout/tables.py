"""Audit a trial's predictions, and store them with its tables: all of it, or none."""

from importlib.metadata import version

import pyarrow as pa
from msgspec.structs import replace

from ..compiler.steps import Names, Step, result_names
from ..compiler.tables import ownership_mark
from ..compiler.templates import render
from ..engines import DuckDBEngine, Row
from ..errors import AuditError
from ..findings.repairs.queries import CHOICES, audit_name, repair_name, repair_tables
from ..findings.repairs.tables import MODELS, REPAIR_TABLES
from ..runs.run import Run
from ..sources.frames import frame_source
from ..sources.resolution import resolve
from ..spec import Outcome
from ..spec.loader import draft_spec
from ..storage.origins import predictions_label
from ..storage.ownership import require_own
from ..storage.record import stored_records
from .dataset import Dataset
from .suggestions import suggestions
from .trial import Trial

_SUGGESTIONS = pa.schema(
    {"column_name": "string", "in_model": "bool", "reason": "string", "protected": "string", "strength": "double"}
)


def check_names(engine: DuckDBEngine, label: str, name: str) -> None:
    """A run replaces only an earlier FixOut run of its name."""
    wanted = [audit_name(name, model).lower() for model in MODELS]
    for record in stored_records(engine, label):
        if record.name.lower() in wanted and repair_name(record) is None:
            raise AuditError("repair_name_taken", name=record.name)
    require_own(engine, f"{name}_fixout", repair_tables(name))


def store(engine: DuckDBEngine, label: str, data: Dataset, trial: Trial, settings: Row) -> None:
    name, dialect = data.model.spec.name, engine.dialect
    mark = ownership_mark(f"{name}_fixout")
    check_names(engine, label, name)
    steps, references = list[Step](), dict[str, str]()
    for model in MODELS:
        # All three keep the first one's reference groups, so that their gaps can be compared.
        run = _audit(engine, data, trial, model, references)
        steps += run.compute()
        references = run.planner.references.groups
    for key, table in _computed(data, trial, settings).items():
        engine.connection.register(f"icx_fixout_{key}", table)
    context = {
        "t": Names(lambda key: f"icx_fixout_{key}"),
        "r": result_names(dialect, f"{name}_fixout"),
        "audits": {model: result_names(dialect, audit_name(name, model)) for model in MODELS},
        "protected": list(data.model.spec.protected),
    }
    for (relation, info), table in zip(REPAIR_TABLES.items(), repair_tables(name), strict=True):
        target = dialect.result_name(table)
        select = render(info.query[0], dialect, **context) if info.query else f"SELECT * FROM icx_fixout_{relation}"
        create = dialect.create_result("TABLE", target, select, f"{mark} {info.description}")
        steps.append(Step(table, "result", info.description, select, [dialect.drop("TABLE", target), *create]))
    with engine.publishing():
        for step in steps:
            engine.run(step)


def _audit(engine: DuckDBEngine, data: Dataset, trial: Trial, model: str, references: dict[str, str]) -> Run:
    """The model's decisions are the outcome. What it was trained to predict is the truth."""
    spec, sides = data.model.spec, data.outcome_names
    # The audit works the derived columns out again.
    rows = data.table.drop_columns(list(spec.derived)).take(trial.test)
    for answer in ("prediction", "probability"):
        rows = rows.append_column(data.unused_name(answer), pa.array(trial.answers[f"{model}_{answer}"]))
    in_words, decisions = data.unused_name(f"predicted_{spec.outcome.column}"), trial.answers[f"{model}_prediction"]
    source = frame_source(engine, rows.append_column(in_words, pa.array(sides).take(decisions)))
    source.label = predictions_label(data.label, data.fingerprint)
    audited = replace(
        spec,
        name=audit_name(spec.name, model),
        id=data.id,
        outcome=Outcome(in_words, sides[1], sides[0]),
        truth=spec.outcome,
        protected=spec.protected
        | {name: replace(spec.protected[name], chosen_reference=group) for name, group in references.items()},
        # The source's columns have been through `where` and `read_as` already.
        where={},
        attributes={
            name: attribute if name in spec.derived else replace(attribute, read_as={})
            for name, attribute in (spec.attributes or {}).items()
        },
    )
    return Run(engine, source, resolve(engine, source, draft_spec(audited)), prefix=f"{model}_")


def _computed(data: Dataset, trial: Trial, settings: Row) -> dict[str, pa.Table]:
    classifier, name = trial.classifier, data.model.spec.name
    dropped = [", ".join(map(str, member.dropped)) for member in classifier.members_]
    models = [{"model": model, "audit": audit_name(name, model), **trial.figures[model]} for model in MODELS]
    test_rows = {"id": data.table[data.id].take(trial.test), "outcome": data.y[trial.test]}
    summary = {
        "name": name,
        "unfair": classifier.unfair_,
        "unfair_after": classifier.unfair_after_,
        "stability": classifier.stability_,
        "top_k": classifier.top_k_,
        "automatic_k": classifier.top_k == "auto",
        **{key: getattr(classifier, key) for key in ("min_sensitive", *CHOICES)},
        **settings,
        "explained_rows": min(classifier.explained_rows, len(trial.training)),
        **{f"{part}_rows": len(getattr(trial, part)) for part in ("training", "validation", "test")},
        "libraries": ", ".join(f"{library} {version(library)}" for library in ("scikit-learn", classifier.explainer)),
    }
    return {
        "contributions": pa.Table.from_pandas(classifier.contributions_, preserve_index=False),
        "members": pa.table({"member": range(1, len(dropped) + 1), "dropped": dropped, "weight": classifier.weights_}),
        "suggestions": pa.Table.from_pylist(list(suggestions(data)), _SUGGESTIONS),
        "predictions": pa.table(test_rows | trial.answers),
        "models": pa.Table.from_pylist(models),
        "summary": pa.Table.from_pylist([summary]),
    }
