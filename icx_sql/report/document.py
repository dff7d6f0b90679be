"""One audit as a document that can be printed and filed: a page that stands alone, and then an appendix."""

import getpass
from datetime import UTC, datetime

from markupsafe import Markup

from ..engines import Row
from ..findings import FINDINGS
from ..findings.finding import Report
from ..findings.sections import sections
from ..presentation import definition
from ..presentation.notebook import Displayed
from ..presentation.templates import environment, stylesheet
from ..reviews.attachment import mark_changed
from ..reviews.log import Reviews
from ..storage.origins import origin_of
from .recipe import recipe


def report(of: Report, reviews: Reviews | None, author: str | None) -> Displayed:
    """Without an `author`, it is prepared by this account."""
    variables = _variables(of, reviews, author or login_name() or "________________") | definition.of_model(
        of.record.model
    )
    body = (
        environment().get_template("report_body.html").render(variables, recipe=recipe(of.reader, of.record, of.audits))
    )
    return as_document(f"Fairness audit: {of.record.name}", body)


def as_document(title: str, body: str) -> Displayed:
    """A file that needs no other. The command knows its own files by how their titles begin."""
    page = environment().get_template("report.html").render(title=title, body=Markup(body), style=Markup(stylesheet()))
    return Displayed(page).shown_as(lambda: body)


def first_page(of: Report, reviews: Reviews | None) -> str:
    return environment().get_template("first_page.html").render(_variables(of, reviews, None))


def _variables(of: Report, reviews: Reviews | None, author: str | None) -> Row:
    reader, record, origin = of.reader, of.record, origin_of(of.record)
    found = {finding.name: finding.report(of) for finding in FINDINGS}
    shared = {
        "spec": record.spec,
        "links": None,
        "reviews": mark_changed(reader, record, reviews.of(record.name) if reviews else []),
        "notices": [row | {"message": origin.without_folder(row["message"])} for row in record.notices(reader)],
    }
    return shared | {
        "part": sections(environment(), found, **shared),
        "caveats": found["consistency"]["caveats"],
        "source": origin.without_folder(record.facts["source"]),
        "facts": record.facts,
        "author": author,
        "written_on": datetime.now(UTC).date(),
    }


def login_name() -> str | None:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return None
