"""Join a spec to a source: find its columns, infer what it leaves out, and decide how text is read."""

from collections.abc import Iterator

from msgspec.structs import replace as changed

from ..columns import Column, fold_name
from ..compiler.model import Model, Notice
from ..engines import Engine
from ..errors import AuditError, suggestion
from ..spec import Attribute, Spec, load_spec
from ..spec.loading import Draft
from ..spec.types import MAX_ATTRIBUTES
from .conventions import NUMBER_TYPES, Conventions, survey_further
from .inference import infer_attribute
from .source import Source
from .survey import Contents, survey

NEEDS_ID = "Rows in a warehouse have no numbers, so the audit needs an id column. Name one with id, or --id."


def resolve(
    engine: Engine, source: Source, draft: Draft, rows_may_change: bool = False, id_may_follow: bool = False
) -> Model:
    spec = _with_source_names(draft, source)
    if source.is_remote and spec.id is None and not id_may_follow:
        raise AuditError(NEEDS_ID)
    notices = list(source.notices)
    declared = spec.attributes or {}
    surveyed = [
        column
        for column in source.columns
        if source.untyped
        or spec.attributes is None
        or (column.kind == "text" and column.name in declared and declared[column.name].type in NUMBER_TYPES)
    ]
    taken = {spec.id, spec.outcome.column, spec.truth and spec.truth.column, *spec.within, *spec.protected}
    amounts = [name for name, attribute in declared.items() if attribute.type in NUMBER_TYPES]
    if spec.attributes is None and len(amounts := [c.name for c in surveyed if c.name not in taken]) > MAX_ATTRIBUTES:
        raise AuditError(
            f"The source has {len(amounts):,} possible attributes; the limit is {MAX_ATTRIBUTES}. "
            "List those that count under [attributes]."
        )
    contents = survey(engine, source.relation, surveyed)
    survey_further(engine, source, contents, amounts)
    columns = [c for c in source.columns if c.name not in source.unnamed or contents[c.name].present]

    if spec.attributes is None:
        free = [column for column in columns if column.name not in taken]
        spec = load_spec(changed(spec, attributes=_infer(free, contents, notices)))
    conventions = Conventions(engine, source, spec, contents)
    typed = [conventions.typed(column, rows_may_change) for column in columns]
    _check_kinds(spec, typed)
    model = Model(spec, typed, notices + conventions.notices)
    if spec.situation and (problems := list(_situation_problems(model))):
        raise AuditError(*problems)
    return model


def _situation_problems(model: Model) -> Iterator[str]:
    if not model.protected:
        yield "Situation testing needs a protected column. Name one under [protected]."
    if not model.unprotected:
        yield "Situation testing leaves protected columns out of the distance, and no other is left. Add an attribute."
    for name in model.spec.within:
        if name in model.spec.protected:
            yield f"Situation testing compares people across {name!r}, which `within` forbids. Remove it there."


def _with_source_names(draft: Draft, source: Source) -> Spec:
    """The spec with each column spelled as the source spells it."""
    names = [column.name for column in source.columns]
    problems, found, used = list(draft.problems), {}, set()
    for key, name in draft.named_columns():
        alike = [name] if name in names else [n for n in names if fold_name(n) == fold_name(name)]
        if not alike:
            problems.append(f"{key}: the source has no column {name!r}. {suggestion(name, names)}")
        elif len(alike) > 1 or alike[0] in source.repeated:
            problems.append(f"{key}: the source has more than one column named {name!r}. Rename all but one.")
        elif (key, alike[0]) in used:
            problems.append(f"{key}: the column {alike[0]!r} is listed twice. Remove one.")
        else:
            found[name] = alike[0]
            used.add((key, alike[0]))
    if source.header_place and not found and len(problems) > len(draft.problems):
        problems.append(f"If {source.header_place} is not the header, set --header-row.")
    outcome = next((name for key, name in used if key == "outcome"), None)
    problems += [
        f"{key}: {outcome!r} is the outcome, so it cannot also say who is similar. Remove it there."
        for key in ("attributes", "within")
        if (key, outcome) in used
    ]
    if problems:
        raise AuditError(*problems)

    spec = draft.spec()
    return changed(
        spec,
        id=spec.id if spec.id is None else found[spec.id],
        outcome=changed(spec.outcome, column=found[spec.outcome.column]),
        truth=spec.truth and changed(spec.truth, column=found[spec.truth.column]),
        within=[found[name] for name in spec.within],
        attributes=spec.attributes and {found[name]: value for name, value in spec.attributes.items()},
        protected={found[name]: value for name, value in spec.protected.items()},
    )


def _infer(columns: list[Column], contents: dict[str, Contents], notices: list[Notice]) -> dict[str, Attribute]:
    attributes = {}
    for column in columns:
        guess = infer_attribute(column, contents[column.name])
        if isinstance(guess, Attribute):
            attributes[column.name] = guess
        else:
            notices.append(("notice", f"Column {column.name!r} {guess}, so it is not an attribute."))
    if not attributes:
        raise AuditError("No column is left to measure similarity with. List some under [attributes].")
    listed = ", ".join(f"{name} ({attribute.type})" for name, attribute in attributes.items())
    notices.append(("notice", f"Inferred attributes: {listed}."))
    return attributes


def _check_kinds(spec: Spec, columns: list[Column]) -> None:
    attributes = spec.attributes or {}
    problems = [
        f"attributes: the column {column.name!r} holds neither numbers nor dates. Declare it nominal or ordinal."
        for column in columns
        if column.kind == "other" and column.name in attributes and attributes[column.name].type in NUMBER_TYPES
    ]
    if problems:
        raise AuditError(*problems)
