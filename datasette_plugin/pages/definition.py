"""The form that defines an audit: of an upload, or of a stored audit's rows again."""

from typing import Any

from icx_sql import AuditError, Spec, load_spec
from icx_sql.problems import SPEC
from icx_sql.storage.source_columns import stored_levels

from ..forms import Form
from ..jobs import Job
from ..responses import Download, Page, see_other
from ..spec_form import checks, edits, naming, subjects
from ..spec_form.changes import changes, check_decisions
from ..spec_form.fields import READING_KEYS, UNANSWERED, Columns
from ..spec_form.messages import FORM, Messages
from ..spec_form.state import FormState
from ..spec_form.subjects import Subject, Upload
from ..spec_form.to_spec import typed_spec
from ..visit import Visit
from ..wording import sentences
from . import runs
from . import upload as upload_page

# A larger table's form opens at once, and its counts follow.
COUNTED_AT_ONCE = 5_000
_NOT_SETTINGS = ("csrftoken", "icx_token", "action")


def define_for_audit(visit: Visit) -> Any:
    subject = subjects.of_audit(visit.served, visit.site.workspace if visit.author else None)
    return _define(visit, subject, visit.urls.page(visit.record.name, "similarity"))


def define_for_data(visit: Visit) -> Any:
    key, reading = visit.path["data"], upload_page.reading_of(visit)
    here = {name: values for name, values in visit.query.values.items() if name not in ("job", "_format")}
    upload, earlier = Upload(upload_page.data_file(visit)), upload_page.earlier_audit(visit)
    try:
        if earlier:
            subject = subjects.repeated(upload, earlier, reading)
        elif visit.query.get("start") == "spec":
            subject = subjects.blank(upload, reading)
        elif choices := upload_page.first_choices(visit):
            preset, weigh = visit.query.get("preset") or None, bool(visit.query.get("weigh"))
            subject = subjects.drafted(upload, key, choices, reading, preset=preset, weigh=weigh)
        else:
            return upload_page.choose(visit, is_sent=True)
    except AuditError as error:
        return upload_page.choose(visit, error.causes, is_sent=True)
    return _define(visit, subject, visit.urls.page_with(here, "-", "data", key, "similarity"))


def _define(visit: Visit, subject: Subject, url: str) -> Any:
    failed, action = runs.failed_job(visit, url), visit.form.get("action", "run") if visit.posted else ""
    if visit.posted:
        form = Form({key: own for key, own in visit.form.values.items() if key not in _NOT_SETTINGS})
    elif failed and failed.form.values:
        form = Form(dict(failed.form.values))
    else:
        form = edits.starting_form(subject, lambda name: naming.is_used(visit, name))
    state = FormState(form, subject.columns.as_posted(form), advice=subject.advice, source_names=subject.source_names)
    _edit(state, subject, action)

    typed = typed_spec(state)
    named = naming.Naming() if action == "download" else naming.check_name(visit, subject, state)
    is_open = any(state.text(key) == UNANSWERED for key in READING_KEYS)
    # A run is checked as "Check and count" would check it. A download needs no rows.
    if action != "download" or state.mistakes or is_open:
        _try_on_rows(visit, subject, state, typed, action in ("check", "run") or _pace(visit, subject) == "quick")
    is_final = action in ("run", "download")
    if is_final and typed and not state.mistakes:
        try:
            return _download(typed) if action == "download" else _start(visit, subject, typed, state.form, url, named)
        except AuditError as error:
            state.add_at(state.top["name"], error.worded(FORM))
    if failed and not visit.posted:
        state.report(*failed.causes())
    _offer_orders(visit, subject, state)
    extras = {
        # With the run in its address, the form keeps that run's message, and has a draft of its own.
        "url": runs.form_url(failed) if failed else url,
        "failure": failed.errors if failed else [],
        "naming": named,
    }
    return _page(visit, subject, state, typed, is_final or bool(failed and not visit.posted), extras)


def _edit(state: FormState, subject: Subject, action: str) -> None:
    if action == "load":
        try:
            state.form, state.columns = edits.from_toml(state.form, state.columns)
        except AuditError as error:
            for cause in error.causes:
                state.add("toml", "Spec", SPEC.sentence(cause))
    elif subject.earlier:
        state.form = edits.with_replacements(state.form, subject.columns, state.columns)
    for number, advice in enumerate(state.advice):
        if action == f"advice {number}":
            state.form = edits.following(advice, state.form, state.columns)
    state.form, state.columns = edits.with_formulas(state.form, state.columns)


def _try_on_rows(visit: Visit, subject: Subject, state: FormState, typed: Spec | None, wants_counts: bool) -> None:
    if subject.rows and (wants_counts or isinstance(subject.rows, Upload) or visit.posted):
        checks.find_values(state, subject.rows)
        if state.found and wants_counts:
            checks.count(state, subject.rows, typed)
    if subject.earlier and typed and state.counts:
        check_decisions(subject.earlier, state, typed)


def _offer_orders(visit: Visit, subject: Subject, state: FormState) -> None:
    """Fill each empty list of levels with the column's values, since they are easier to arrange than to type."""
    for place, column in state.columns:
        if not state.text(f"order_{place}").strip() and f"order_{place}" not in state.mistakes:
            levels = found.in_order if (found := state.values_in(column.name)) else None
            if subject.rows is None and subject.size <= COUNTED_AT_ONCE and column.name in subject.columns.names:
                levels = stored_levels(visit.reader, visit.record, column)
            state.form.values[f"order_{place}"] = ["\n".join(levels or ())]


def _pace(visit: Visit, subject: Subject) -> str:
    """When the rows are counted: with each change if "quick", after it if "slow", or only when "asked"."""
    if subject.rows is None or visit.workspace.is_warehouse:
        return "asked"
    return "quick" if subject.size <= COUNTED_AT_ONCE else "slow"


def _download(spec: Spec) -> Download:
    return Download(iter([spec.to_toml()]), f"{spec.name}.toml", "application/toml")


def _start(visit: Visit, subject: Subject, spec: Spec, form: Form, url: str, named: naming.Naming) -> Any:
    if named.replaceable:
        # The form may have another name, or this one in another case.
        spec = load_spec(spec, name=named.replaceable.record.name)
    job, folder = Job(spec.name, url, form, author=visit.author or "", replaces=named.run), None
    if isinstance(subject.rows, Upload):
        job.source, job.upload, folder = subject.rows.path.name, visit.path["data"], subject.rows.path.parent
        order = {"source": job.source} | ({"name": spec.name} if job.replaces else {})
    else:
        job.source, job.rows_of = f"the rows of {visit.record.name}", visit.record.name
        order = {"rows_of": job.rows_of}
    job = visit.workspace.start(job, order | {"spec": spec.to_dict()}, folder)
    return see_other(visit.urls.page("-", "run", job.id))


def _page(
    visit: Visit, subject: Subject, state: FormState, typed: Spec | None, was_tried: bool, extras: dict[str, Any]
) -> Page:
    base = subject.base
    data = {
        "columns": [c for c in state.columns.names if c not in (base.get("id"), base.get("outcome", {}).get("column"))],
        "fields": state.form.values,
        "errors": [f"{about}: {said}" if about else said for _, about, said in state.summary()] if was_tried else [],
        "mistakes": state.mistakes,
        "warnings": state.warnings,
        "counts": state.counts,
        "advice": subject.advice,
        "changes": changes(subject.earlier, state, typed) if subject.earlier and state.found else [],
    }
    extras |= {
        "state": state,
        "subject": subject,
        "file": subject.rows.path.name if isinstance(subject.rows, Upload) else None,
        "was_tried": was_tried,
        "pace": _pace(visit, subject),
    }
    return Page("similarity.html", data, 400 if was_tried and visit.posted else 200, extras)


def rescued(visit: Visit, gone: AuditError) -> Any:
    """The form holds its columns' names, so what was typed can be handed back even without the upload or the audit."""
    failed = runs.own_job(visit)
    form = failed.form if failed and not visit.posted else visit.form
    if "column_0" not in form.values:
        return None
    messages = Messages(form, Columns().as_posted(form))
    messages.form, messages.columns = edits.with_formulas(messages.form, messages.columns)
    spec = typed_spec(messages)
    if spec and form.get("action") == "download":
        return _download(spec)
    errors = sentences(gone)
    if "audit" in visit.path:
        errors = [f"The audit “{visit.path['audit']}” has been removed, and its rows with it."]
    return Page("rescued.html", {"errors": errors, "spec": spec.to_toml() if spec else None}, 404)
