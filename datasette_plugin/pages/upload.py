"""Bring a table, and say which columns hold the decision and the protected groups."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from icx_sql import PRESETS, READABLE_FILES, AuditError, demos, load_spec, preview, sheet_names
from icx_sql.problems import Problem

from .. import forms, uploads
from ..errors import NotFound
from ..forms import Form
from ..responses import Page, see_other
from ..served import Served
from ..spec_form.checks import find_values
from ..spec_form.fields import READING_KEYS, UNANSWERED, Columns, Field
from ..spec_form.messages import FORM
from ..spec_form.state import FormState
from ..spec_form.subjects import Upload
from ..spec_form.to_form import table_fields
from ..spec_form.to_spec import typed_choices
from ..visit import Visit
from ..wording import sentences

_OUTCOME = Field(Columns())["outcome"]
# The field `answer_COLUMN` answers the draft's question about that column.
_ANSWER = "answer_"
_preview = lru_cache(maxsize=8)(preview)


def bring(visit: Visit) -> Any:
    workspace, earlier = visit.workspace, earlier_audit(visit)
    like = earlier.record.name if earlier else None
    errors = []
    if visit.posted:
        try:
            key = uploads.save(workspace.uploads, visit.form)
            return see_other(visit.urls.page("-", "data", key, *(["similarity"] if like else []), like=like))
        except AuditError as error:
            errors = sentences(error)
    data = {
        "demos": {key: {"title": demo.title, "credit": demo.credit} for key, demo in demos().items()},
        "limit_mb": forms.MAX_UPLOAD_MB,
        "kept_days": uploads.KEPT_DAYS,
        "readable": READABLE_FILES,
        "like": like,
        "audits": [served.record.name for served in visit.visible],
        "errors": errors,
    }
    return Page("new.html", data, 400 if errors else 200)


def choose(visit: Visit, causes: Sequence[Problem] = (), is_sent: bool = False) -> Page:
    """`causes` stopped a draft. `is_sent` says that the user has tried to go on, so what they left out is a mistake."""
    upload, form, reading = Upload(data_file(visit)), _first_form(visit), reading_of(visit)
    if not causes and _is_newly_chosen(form, is_sent):
        amount = {"better": None, "tolerance": None} | _as_amount(upload, form.get("outcome"), reading)
        form = Form(form.values | table_fields(_OUTCOME, amount, only_given=True))
    _, state = _typed(form)
    state.mistakes = {key: said for key, said in state.mistakes.items() if is_sent or key in READING_KEYS}
    find_values(state, upload)
    table, sheets = None, []
    try:
        with uploads.without_folder(upload.path):
            sheets = sheet_names(upload.path)
            table = _preview(upload.path, **reading) if state.found else None
    except AuditError as error:
        causes = [*causes, *error.causes]
    doubted = {_ANSWER + column: column for column in _answers(form)}
    for cause in causes:
        if cause.code == "open_cause" and cause.column:
            doubted[_ANSWER + cause.column] = cause.column
            state.add(_ANSWER + cause.column, cause.column, FORM.sentence(cause))
        else:
            state.report(cause)
    said = [message for _, _, message in state.summary()]
    data = {"file": upload.path.name, "preview": table, "sheets": sheets, "reading": reading, "errors": said}
    presets = {"": "None"} | {name: name.upper() for name in PRESETS}
    extras = {"state": state, "has_start": bool(form.get("like") or form.get("start")), "presets": presets}
    return Page("choose.html", data, 400 if said else 200, extras | {"doubted": doubted})


def _answers(form: Form) -> dict[str, str]:
    return {field.removeprefix(_ANSWER): form.get(field) for field in form.values if field.startswith(_ANSWER)}


def _as_amount(upload: Upload, column: str, reading: dict[str, str], better: str | None = None) -> dict[str, Any]:
    """The keys that `init` drafts for this column alone. None of them if it would not take it for an amount."""
    choices = {"outcome": {"column": column, "better": better}}
    try:
        outcome = upload.starting_spec(choices=choices, **reading).spec.outcome
    except AuditError as error:
        asks_direction = error.causes[0].code == "open_direction"
        # The form asks too. The tolerance is the same either way.
        return _as_amount(upload, column, reading, "higher") | {"better": None} if asks_direction else {}
    return {"better": outcome.better, "tolerance": outcome.tolerance}


def _is_newly_chosen(form: Form, is_sent: bool) -> bool:
    """Whether the outcome column was just picked, with no settings yet. `drawn_for` has the previous pick."""
    if not form.get("outcome") or form.all("outcome_positive"):
        return False
    has_changed = form.get("drawn_for") not in ("", form.get("outcome"))
    return not form.get("outcome_way") or (has_changed and not is_sent)


def first_choices(visit: Visit) -> dict[str, Any] | None:
    """What `init` needs to draft a spec. None if the address does not say it all."""
    form = _first_form(visit)
    keys, state = _typed(form)
    if state.mistakes or any(form.get(key) == UNANSWERED for key in READING_KEYS):
        return None
    answers = {key: [column for column, own in _answers(form).items() if own == key] for key in ("keep", "leave_out")}
    return keys | answers | {"protected": {column: {} for column in form.all("protected")}}


def _typed(form: Form) -> tuple[dict[str, Any], FormState]:
    state = FormState(form, Columns())
    keys = typed_choices(state)
    if any(form.get(key) for key in ("like", "start", "preset")):
        # Each of these brings a decision of its own.
        state.mistakes.pop("outcome", None)
    return keys, state


def _first_form(visit: Visit) -> Form:
    query, key = visit.query, visit.path["data"]
    if key not in demos() or "outcome" in query.values:
        return query
    spec = load_spec(demos()[key].spec).to_dict()
    return Form(query.values | {"protected": list(spec.get("protected", ()))} | table_fields(_OUTCOME, spec["outcome"]))


def reading_of(visit: Visit) -> dict[str, str]:
    return {key: value for key in READING_KEYS if (value := visit.query.get(key).strip()) not in ("", UNANSWERED)}


def earlier_audit(visit: Visit) -> Served | None:
    """The audit whose definition is to be run on the upload, if the address names one."""
    if not (name := visit.query.get("like")):
        return None
    if (served := visit.site.find(name)) is None or served not in visit.visible:
        raise NotFound(f"There is no audit named {name!r}.")
    return served


def data_file(visit: Visit) -> Path:
    """The file behind a token. The route lets through only letters and digits."""
    key = visit.path["data"]
    return demos()[key].source if key in demos() else uploads.find(visit.workspace.uploads, key)
