"""Bring a table, and say which columns hold the decision and the protected groups."""

from functools import lru_cache
from pathlib import Path
from typing import Any

from icx_sql import (
    PRESETS,
    READABLE_FILES,
    AuditError,
    SpecError,
    demos,
    load_spec,
    preview,
    sheet_names,
    starting_spec,
)

from .. import forms, uploads
from ..forms import Form
from ..served import Served
from ..spec_form.checking import Check, with_values
from ..spec_form.fields import READING_KEYS, UNANSWERED, Columns
from ..spec_form.sheet import Sheet
from ..spec_form.subjects import Upload
from ..spec_form.to_form import outcome_fields
from ..spec_form.to_spec import Choices, typed_choices
from ..uploads import without_folder
from ..views import Missing, Page, Visit, see_other

# An upload never changes, and each change to the form needs its preview again.
_cached_preview = lru_cache(maxsize=8)(preview)
# Before a column's name, this names the field that answers the draft's question about it.
_ANSWER = "answer_"


def bring(visit: Visit) -> Any:
    workspace, earlier = visit.workspace, earlier_audit(visit)
    like = earlier.record.name if earlier else None
    errors: tuple[str, ...] = ()
    if visit.posted:
        try:
            key = uploads.save(workspace.uploads, visit.form)
            return see_other(visit.urls.page("-", "data", key, *(["similarity"] if like else []), like=like))
        except AuditError as error:
            errors = error.problems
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


def choose(
    visit: Visit, errors: tuple[str, ...] = (), is_sent: bool = False, asked: dict[str, str] | None = None
) -> Page:
    """`is_sent` says that the user has tried to go on, so that what they left out is a mistake.

    `asked` has the draft's question about each column that it doubts.
    """
    upload, form, check = Upload(data_file(visit)), _first_form(visit), Check()
    if not errors and _is_newly_chosen(form, is_sent):
        amount = _as_amount(upload.path, form.get("outcome"), **reading_of(visit))
        form = Form(form.values | outcome_fields("outcome", {"better": None, "tolerance": None} | amount))
    check.mistakes = {key: said for key, said in _typed(form).mistakes.items() if is_sent or key in READING_KEYS}
    columns, table, sheets = with_values(check, upload, form, Columns([])), None, []
    try:
        with without_folder(upload.path):
            sheets = sheet_names(upload.path)
            table = _cached_preview(upload.path, **reading_of(visit)) if check.found else None
    except AuditError as error:
        errors += error.problems
    for message in errors:
        check.add(message, form, columns)
    check.mistakes |= {_ANSWER + column: [question] for column, question in (asked or {}).items()}
    doubted = {_ANSWER + column: column for column in [*_answers(form), *(asked or ())]}
    sheet = Sheet(form, columns, check)
    said = [message for _, _, message in sheet.summary()]
    data = {"file": upload.path.name, "preview": table, "sheets": sheets, "reading": reading_of(visit), "errors": said}
    extras = {"sheet": sheet, "has_start": bool(form.get("like") or form.get("start")), "presets": PRESETS}
    return Page("choose.html", data, 400 if said else 200, extras | {"doubted": doubted})


def _answers(form: Form) -> dict[str, str]:
    return {field.removeprefix(_ANSWER): form.get(field) for field in form.values if field.startswith(_ANSWER)}


@lru_cache(maxsize=32)
def _as_amount(path: Path, column: str, better: str | None = None, **reading: Any) -> dict[str, Any]:
    """The keys that `init` drafts for this column alone. None of them if it would not take it for an amount."""
    try:
        outcome = starting_spec(path, {"outcome": {"column": column, "better": better}}, **reading).spec.outcome
    except AuditError as error:
        asks_direction = isinstance(error, SpecError) and ("outcome", "better") in error.by_key
        # The form asks too. The tolerance is the same either way.
        return _as_amount(path, column, "higher", **reading) | {"better": None} if asks_direction else {}
    return {"better": outcome.better, "tolerance": outcome.tolerance}


def _is_newly_chosen(form: Form, is_sent: bool) -> bool:
    """Whether nothing has yet been said of the column of decisions. `drawn_for` is the one that the page last had."""
    if not form.get("outcome") or form.all("outcome_positive"):
        return False
    has_changed = form.get("drawn_for") not in ("", form.get("outcome"))
    return not form.get("outcome_way") or (has_changed and not is_sent)


def first_choices(visit: Visit) -> dict[str, Any] | None:
    """What `init` needs to draft a spec. None if the address does not say it all."""
    form = _first_form(visit)
    typed = _typed(form)
    if typed.mistakes or any(form.get(key) == UNANSWERED for key in READING_KEYS):
        return None
    answers = {key: [column for column, own in _answers(form).items() if own == key] for key in ("keep", "leave_out")}
    return typed.keys | answers | {"protected": {column: {} for column in form.all("protected")}}


def _typed(form: Form) -> Choices:
    typed = typed_choices(form)
    if any(form.get(key) for key in ("like", "start", "preset")):
        # Each of these brings a decision of its own.
        typed.mistakes.pop("outcome", None)
    return typed


def _first_form(visit: Visit) -> Form:
    query, key = visit.query, visit.path["data"]
    if key in demos() and "outcome" not in query.values:
        spec = load_spec(demos()[key].spec).to_dict()
        chosen = {"outcome": [spec["outcome"]["column"]], "protected": list(spec.get("protected", ()))}
        return Form(query.values | chosen | outcome_fields("outcome", spec["outcome"]))
    # Programs send the positive values as `positive`.
    positives = [value for value in (*query.all("positive"), *query.all("outcome_positive")) if value.strip()]
    truths = [value for value in query.all("truth_positive") if value.strip()]
    return Form(query.values | {"outcome_positive": positives, "truth_positive": truths})


def reading_of(visit: Visit) -> dict[str, str]:
    return {key: value for key in READING_KEYS if (value := visit.query.get(key).strip()) not in ("", UNANSWERED)}


def earlier_audit(visit: Visit) -> Served | None:
    """The audit whose definition is to be run on the upload, if the address names one."""
    if not (name := visit.query.get("like")):
        return None
    if (served := visit.site.find(name)) is None or served not in visit.visible:
        raise Missing(f"There is no audit named {name!r}.")
    return served


def data_file(visit: Visit) -> Path:
    """The file behind a token. The route lets through only letters and digits."""
    key = visit.path["data"]
    found = demos()[key].source if key in demos() else uploads.find(visit.workspace.uploads, key)
    if found is None:
        raise Missing(f"This upload is gone: one is kept for {uploads.KEPT_DAYS} days. Upload the file again.")
    return found
