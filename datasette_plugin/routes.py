"""The plugin's URLs. Those that belong to no audit are under `/-/icx/-/`, which no audit's name can take."""

from typing import Any

from .pages import auditing, findings, individual, individuals, overview, reviews, system, uploading
from .views import view

_JSON = r"(?P<json>\.json)?/?$"
_AUDIT = r"^/-/icx/(?P<audit>[^/.-][^/.]*)"
_DATA = r"^/-/icx/-/data/(?P<data>\w+)"

ROUTES: list[tuple[str, Any]] = [
    (rf"^/-/icx{_JSON}", view(overview.index, lists_audits=True)),
    (r"^/-/icx/-/(?P<file>site\.(css|js))$", system.static),
    (r"^/-/icx/-/sign-in$", system.sign_in),
    (rf"^/-/icx/-/new{_JSON}", view(uploading.bring, posts=True)),
    (rf"{_DATA}{_JSON}", view(uploading.choose, signed_in=True)),
    (rf"{_DATA}/similarity{_JSON}", view(auditing.define_for_data, signed_in=True, posts=True)),
    (rf"^/-/icx/-/run/(?P<job>\w+){_JSON}", view(auditing.progress, signed_in=True)),
    (rf"{_AUDIT}{_JSON}", view(overview.overview)),
    (rf"{_AUDIT}/spec\.toml$", view(overview.spec_file)),
    (rf"{_AUDIT}/(?P<who>flagged|individuals){_JSON}", view(individuals.listing)),
    (rf"{_AUDIT}/(?P<who>flagged|individuals)\.csv$", view(individuals.download)),
    (rf"{_AUDIT}/individual(?:/(?P<id>.*))?$", view(individual.individual, posts=True)),
    (rf"{_AUDIT}/groups{_JSON}", view(findings.groups)),
    (rf"{_AUDIT}/situation{_JSON}", view(findings.situation)),
    (rf"{_AUDIT}/sensitivity{_JSON}", view(findings.sensitivity, lists_audits=True)),
    (rf"{_AUDIT}/compare/(?P<other>[^/.]+){_JSON}", view(findings.comparison, lists_audits=True)),
    (rf"{_AUDIT}/compare/(?P<other>[^/.]+)\.csv$", view(findings.changes, lists_audits=True)),
    (rf"{_AUDIT}/report\.html$", view(findings.report_file, lists_audits=True)),
    (rf"{_AUDIT}/fixout{_JSON}", view(findings.fixout, lists_audits=True)),
    (rf"{_AUDIT}/reviews{_JSON}", view(reviews.listing)),
    (rf"{_AUDIT}/reviews\.csv$", view(reviews.download)),
    (rf"{_AUDIT}/similarity{_JSON}", view(auditing.define_for_audit, posts=True)),
]
