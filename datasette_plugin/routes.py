"""The plugin's URLs. Those that belong to no audit are under `/-/icx/-/`, which no audit's name can take."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from icx_sql.engines import Row
from icx_sql.findings import FINDINGS
from icx_sql.findings.finding import Csv, Request
from icx_sql.findings.listings import table_listing

from .pages import check, comparison, definition, history, individual, lists, overview, pay, runs, sessions, upload
from .responses import Download, Page, csv_download, static_file
from .views import view
from .visit import Visit

_JSON = r"(?P<json>\.json)?/?$"
_AUDIT = r"^/-/icx/(?P<audit>[^/.-][^/.]*)"
_DATA = r"^/-/icx/-/data/(?P<data>\w+)"
_defining = partial(view, posts=True, rescue=definition.rescued)


def _finding_views() -> Iterator[tuple[str, Any]]:
    """The last part of each address, such as `gaps` or `gaps.csv`, and what answers there."""
    for finding in FINDINGS:
        for name, read in finding.pages.items():
            page = partial(_page, f"{finding.name}/{name}.html", read)
            yield name, view(page, lists_audits=finding.reads_other_audits)
        tables = {name: partial(_table, name, t.filters) for name, t in finding.tables.items() if t.kind == "TABLE"}
        for name, read_rows in (tables | finding.downloads).items():
            yield f"{name}.csv", view(partial(_download, name, read_rows), lists_audits=finding.reads_other_audits)


def _page(template: str, read: Callable[[Request], Row], visit: Visit) -> Page:
    return Page(template, read(visit))


def _table(name: str, filters: tuple[str, ...], request: Request) -> Csv:
    return table_listing(request, name, filters).csv()


def _download(name: str, read: Callable[[Request], Csv], visit: Visit) -> Download:
    return csv_download(f"{visit.record.name}_{name}.csv", *read(visit))


ROUTES: list[tuple[str, Any]] = [
    (rf"^/-/icx{_JSON}", view(overview.index, lists_audits=True)),
    (r"^/-/icx/-/(?P<file>[a-z_]+\.(css|js))$", static_file),
    (r"^/-/icx/-/sign-in$", sessions.sign_in),
    (rf"^/-/icx/-/sign-out{_JSON}", view(sessions.sign_out, posts=True)),
    (rf"^/-/icx/-/new{_JSON}", view(upload.bring, posts=True, lists_audits=True)),
    (rf"{_DATA}{_JSON}", view(upload.choose, signed_in=True)),
    (rf"{_DATA}/similarity{_JSON}", _defining(definition.define_for_data, signed_in=True, lists_audits=True)),
    (rf"^/-/icx/-/run/(?P<job>\w+){_JSON}", view(runs.progress, signed_in=True, posts=True, lists_audits=True)),
    (rf"^/-/icx/-/runs{_JSON}", view(runs.listing, signed_in=True, posts=True, lists_audits=True)),
    (rf"{_AUDIT}/history{_JSON}", view(history.history, lists_audits=True)),
    (rf"{_AUDIT}/remove{_JSON}", view(runs.remove, signed_in=True, posts=True, lists_audits=True)),
    (rf"{_AUDIT}{_JSON}", view(overview.overview)),
    (rf"{_AUDIT}/spec\.toml$", view(overview.spec_file)),
    (rf"{_AUDIT}/(?P<who>flagged|individuals){_JSON}", view(lists.people)),
    (rf"{_AUDIT}/(?P<who>flagged|individuals)\.csv$", view(lists.people_csv)),
    (rf"{_AUDIT}/individual(?:/(?P<id>.*))?$", view(individual.individual, posts=True)),
    (rf"{_AUDIT}/tied(?:/(?P<id>.*))?$", view(individual.tied)),
    (rf"{_AUDIT}/check{_JSON}", view(check.check, posts=True)),
    (rf"{_AUDIT}/check/(?P<upload>\w+){_JSON}", view(check.many, signed_in=True)),
    (rf"{_AUDIT}/check/(?P<upload>\w+)\.csv$", view(check.download, signed_in=True)),
    (rf"{_AUDIT}/compare{_JSON}", view(comparison.choices, lists_audits=True)),
    (rf"{_AUDIT}/compare/(?P<other>[^/.]+){_JSON}", view(comparison.comparison, lists_audits=True)),
    (rf"{_AUDIT}/compare/(?P<other>[^/.]+)\.csv$", view(comparison.changes, lists_audits=True)),
    (rf"{_AUDIT}/report\.html$", view(overview.report_file, lists_audits=True)),
    (rf"{_AUDIT}/pay/after{_JSON}", view(pay.audit_raised_pay, posts=True)),
    (rf"{_AUDIT}/report-(?P<rules>eu|uk)\.html$", view(pay.statutory_file)),
    (rf"{_AUDIT}/worker\.html$", view(pay.worker_file)),
    (rf"{_AUDIT}/reviews{_JSON}", view(lists.reviews)),
    (rf"{_AUDIT}/reviews\.csv$", view(lists.reviews_csv)),
    (rf"{_AUDIT}/similarity{_JSON}", _defining(definition.define_for_audit)),
    *((f"{_AUDIT}/{re.escape(name)}{'$' if '.' in name else _JSON}", answer) for name, answer in _finding_views()),
]
