"""The form that defines an audit: of an upload, or of a stored audit's rows again."""

from typing import Any

from icx_sql import AuditError, Spec
from icx_sql.problems import SPEC
from icx_sql.storage.source_columns import stored_levels

from ..errors import NotFound
from ..forms import Form
from ..jobs import Job
from ..responses import Download, Page, see_other
from ..spec_form import edits, subjects
from ..spec_form.changes import changes
from ..spec_form.checks import Check, with_counts, with_values
from ..spec_form.fields import READING_KEYS, UNANSWERED, Columns, Field
from ..spec_form.messages import FORM, Messages
from ..spec_form.state import FormState
from ..spec_form.subjects import Subject, Upload
from ..spec_form.to_spec import typed_spec
from ..visit import Visit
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
    try:
        upload = Upload(upload_page.data_file(visit))
    except NotFound as gone:
        if visit.posted and "column_0" in visit.form.values:
            return _rescued(visit, gone)
        raise
    earlier = upload_page.earlier_audit(visit)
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
    elif failed:
        form = Form(dict(failed.form.values))
    else:
        form = edits.starting_form(subject, lambda name: _is_used(visit, name))
    columns, check = subject.columns.as_posted(form), Check()
    try:
        form, columns = _edited(action, form, columns, subject)
    except AuditError as error:
        for cause in error.causes:
            check.add("toml", "Spec", SPEC.sentence(cause))
    form, columns = edits.with_formulas(form, columns)

    typed, name_field = typed_spec(form, columns, check), Field(columns)["name"]
    if action != "download" and visit.site.find(name := form.get("name").strip()):
        check.add_at(name_field, f"There is already an audit called “{name}”. Choose another name.")
    is_final = action in ("run", "download")
    is_open = any(form.get(key) == UNANSWERED for key in READING_KEYS)
    if not is_final or check.mistakes or is_open:
        wants_counts = action == "check" or _is_quick(visit, subject)
        if subject.rows and (wants_counts or isinstance(subject.rows, Upload) or visit.posted):
            columns = with_values(check, subject.rows, form, columns)
            if check.found and wants_counts:
                with_counts(check, subject.rows, typed, form, columns)
        _offer_orders(visit, subject, check, form, columns)
    if is_final and typed and not check.mistakes:
        try:
            return _finish(visit, subject, typed, form, url, action)
        except AuditError as error:
            check.add_at(name_field, error.worded(FORM))
    for cause in failed.causes() if failed and not visit.posted else ():
        check.report(cause, form, columns)
    state = FormState(form, columns, check, subject.advice, subject.source_names)
    return _page(visit, subject, state, url, was_tried=is_final or bool(failed))


def _edited(action: str, form: Form, columns: Columns, subject: Subject) -> tuple[Form, Columns]:
    if action == "load":
        return edits.from_toml(form.get("toml"), form, columns)
    for number, advice in enumerate(subject.advice):
        if action == f"advice {number}":
            return edits.following(advice, form, columns), columns
    return form, columns


def _offer_orders(visit: Visit, subject: Subject, check: Check, form: Form, columns: Columns) -> None:
    """Fill each empty list of levels with the column's values, since they are easier to arrange than to type."""
    for place, column in columns:
        if not form.get(f"order_{place}").strip() and f"order_{place}" not in check.mistakes:
            found = check.found and check.found.columns.get(column.name)
            levels = found.in_order if found else None
            if subject.rows is None and subject.size <= COUNTED_AT_ONCE and column.name in subject.columns.names:
                levels = stored_levels(visit.reader, visit.record, column)
            form.values[f"order_{place}"] = ["\n".join(levels or ())]


def _is_quick(visit: Visit, subject: Subject) -> bool:
    return subject.rows is not None and subject.size <= COUNTED_AT_ONCE and not visit.workspace.is_warehouse


def _finish(visit: Visit, subject: Subject, spec: Spec, form: Form, url: str, action: str) -> Any:
    if action == "download":
        return Download(iter([spec.to_toml()]), f"{spec.name}.toml", "application/toml")
    job, folder = Job(spec.name, url, form, author=visit.author or ""), None
    if isinstance(subject.rows, Upload):
        job.source, job.upload, folder = subject.rows.path.name, visit.path["data"], subject.rows.path.parent
        order = {"source": job.source}
    else:
        job.source, job.rows_of = f"the rows of {visit.record.name}", visit.record.name
        order = {"rows_of": job.rows_of}
    job = visit.workspace.start(job, order | {"spec": spec.to_dict()}, folder)
    return see_other(visit.urls.page("-", "run", job.id))


def _is_used(visit: Visit, name: str) -> bool:
    """A removed audit's reviews stay under its name, so that name is not proposed either."""
    workspace = visit.site.workspace
    jobs = workspace.jobs.values() if workspace else ()
    is_coming = any(job.is_active and job.name.lower() == name.lower() for job in jobs)
    return bool(visit.site.find(name) or is_coming or (workspace and workspace.reviews.of(name)))


def _page(visit: Visit, subject: Subject, state: FormState, url: str, was_tried: bool) -> Page:
    check, base = state.check, subject.base
    data = {
        "columns": [c for c in state.columns.names if c not in (base.get("id"), base.get("outcome", {}).get("column"))],
        "fields": state.form.values,
        "errors": [f"{about}: {said}" if about else said for _, about, said in state.summary()] if was_tried else [],
        "mistakes": check.mistakes,
        "warnings": check.warnings,
        "counts": check.counts,
        "advice": subject.advice,
        "changes": changes(subject.earlier, check) if subject.earlier and check.found else [],
    }
    is_live = subject.rows is not None and not visit.workspace.is_warehouse
    extras = {
        "state": state,
        "subject": subject,
        "file": subject.rows.path.name if isinstance(subject.rows, Upload) else None,
        "url": url,
        "was_tried": was_tried,
        "pace": "quick" if _is_quick(visit, subject) else "slow" if is_live else "asked",
    }
    return Page("similarity.html", data, 400 if was_tried and visit.posted else 200, extras)


def _rescued(visit: Visit, gone: AuditError) -> Page:
    """The form holds its columns' names, so what was typed can be handed back even without the file."""
    spec = typed_spec(visit.form, Columns([]).as_posted(visit.form), Messages())
    return Page("upload_gone.html", {"errors": gone.problems, "spec": spec.to_toml() if spec else None}, 404)
