"""The commented spec that `icx-sql init` writes."""

from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from .columns import NUMBER_KINDS, TIME_KINDS
from .compiler.model import Model
from .engines import Engine
from .errors import AuditError
from .reading.inference import looks_like_id
from .reading.resolution import NEEDS_ID, resolve
from .reading.source import Source
from .reading.survey import survey
from .runner import Run
from .spec import Spec
from .spec.loading import draft_spec
from .spec.writing import spec_toml

_COMMENTS = {
    "": "Who counts as similar. Edit this file, then: icx-sql audit SOURCE --spec THIS_FILE",
    "name": "The prefix of the result tables.",
    "id": "A column that is unique and always present. Without this key, the id is the row's number.",
    "k": "How many nearest neighbours each person is compared with.",
    "delta": "Flag a person when less than this share of their neighbours has the same outcome.",
    "penalty": "What each flagged person adds to bcc_penalty, from -1 to 0.",
    "ties": 'People who tie for the last places "share" them, or the "first" ids take them.',
    "missing": 'Missing values: "compare" (two missing are equal), "drop" the row, or stop with an "error".',
    "situation": "Set to true to test each unprivileged refusal against similar privileged people.",
    "outcome": "The decision. Any value that is not listed as positive is negative.",
    "attributes": (
        "What similarity is measured on. Remove any column that should not bear on the decision.\n"
        "Other forms:\n"
        '  income = { type = "numeric", weight = 2, range = [0, 200000] }\n'
        '  degree = { type = "ordinal", order = ["school", "bachelor", "master"] }\n'
        '  age = { type = "binned", edges = [25, 40, 65], ordered = true }'
    ),
    "protected": (
        "Reported on, and kept out of the distance. The largest group is the reference, unless you\n"
        'name one, as in: sex = { privileged = ["male"] }'
    ),
}


def starting_model(engine: Engine, source: Source, choices: Mapping[str, Any]) -> Model:
    """`choices` is a spec without attributes. With no id among them, a column that can serve is proposed."""
    model = resolve(engine, source, draft_spec(choices), id_may_follow=True)
    if model.id is not None:
        return model
    unused = [c for c in model.columns if all(field.column is not c for field in model.fields)]
    contents = survey(engine, source.relation, [c for c in source.columns if c.name in {u.name for u in unused}])
    rows = engine.rows(f"SELECT count(*) AS n FROM {source.relation}")[0]["n"]
    for column in unused:
        if contents[column.name].distinct == rows and looks_like_id(column, contents[column.name]):
            return resolve(engine, source, draft_spec(choices, id=column.name))
    if source.is_remote:
        raise AuditError(NEEDS_ID)
    return model


def starter_spec(engine: Engine, source: Source, choices: Mapping[str, Any]) -> tuple[str, list[dict[str, str]]]:
    """The spec's text, and the notices that an audit with it would give."""
    model = starting_model(engine, source, choices)
    run = Run(engine, source, Model(_smallest_k(model.spec), model.columns, model.notices))
    run.prepare()
    scratch = run.planner.scratch
    comments = dict(_COMMENTS)
    ranges = {row["position"]: row for row in engine.rows(f"SELECT * FROM {scratch['attributes']}")}
    for field in model.labelled:
        levels = engine.rows(
            f"SELECT min(written) AS level, count(*) OVER () AS levels FROM {scratch['levels']} "
            f"WHERE field = {field.number} GROUP BY folded ORDER BY sum(people) DESC, folded LIMIT 6"
        )
        if levels:
            shown = ", ".join(row["level"][:30] for row in levels) + (", …" if levels[0]["levels"] > 6 else "")
            key = {"attribute": f"attributes.{field.name}", "protected": f"protected.{field.name}"}
            comments[key.get(field.role, f"{field.role}.column")] = f"Values ({levels[0]['levels']:,}): {shown}"
    for field in model.attributes:
        found = ranges[field.number]
        if field.kind in NUMBER_KINDS and found["low"] is not None:
            comments[f"attributes.{field.name}"] = f"From {found['low']:.10g} to {found['high']:.10g}"
        elif field.kind in TIME_KINDS:
            comments[f"attributes.{field.name}"] = "Dates, compared by the time between them"
    comments["after attributes"] = "\n".join(text for _, text in model.notices if "not an attribute" in text)
    notices = engine.rows(f"SELECT severity, message FROM {scratch['notices']} ORDER BY 1 DESC, 2")
    return spec_toml(
        {**model.spec.to_dict(), "protected": model.spec.to_dict().get("protected", {})}, comments
    ), notices


def _smallest_k(spec: Spec) -> Spec:
    """A table too small for the default k still deserves a spec to edit."""
    return replace(spec, k=1)
