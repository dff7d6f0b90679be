"""The plugin's URLs. Those that belong to no audit are under `/-/icx/-/`, which no audit's name can take."""

import re
from typing import Any

from .pages import (
    assets,
    auditing,
    check,
    comparison,
    history,
    individual,
    individuals,
    overview,
    reviews,
    runs,
    sessions,
    tied,
    uploading,
)
from .pages.findings import finding_views
from .views import view

_JSON = r"(?P<json>\.json)?/?$"
_AUDIT = r"^/-/icx/(?P<audit>[^/.-][^/.]*)"
_DATA = r"^/-/icx/-/data/(?P<data>\w+)"

ROUTES: list[tuple[str, Any]] = [
    (rf"^/-/icx{_JSON}", view(overview.index, lists_audits=True)),
    (r"^/-/icx/-/(?P<file>[a-z_]+\.(css|js))$", assets.static),
    (r"^/-/icx/-/sign-in$", sessions.sign_in),
    (rf"^/-/icx/-/sign-out{_JSON}", view(sessions.sign_out, posts=True)),
    (rf"^/-/icx/-/new{_JSON}", view(uploading.bring, posts=True, lists_audits=True)),
    (rf"{_DATA}{_JSON}", view(uploading.choose, signed_in=True)),
    (rf"{_DATA}/similarity{_JSON}", view(auditing.define_for_data, signed_in=True, posts=True, lists_audits=True)),
    (rf"^/-/icx/-/run/(?P<job>\w+){_JSON}", view(runs.progress, signed_in=True, posts=True, lists_audits=True)),
    (rf"^/-/icx/-/runs{_JSON}", view(runs.listing, signed_in=True, posts=True, lists_audits=True)),
    (rf"{_AUDIT}/history{_JSON}", view(history.history, lists_audits=True)),
    (rf"{_AUDIT}/remove{_JSON}", view(runs.remove, signed_in=True, posts=True, lists_audits=True)),
    (rf"{_AUDIT}{_JSON}", view(overview.overview)),
    (rf"{_AUDIT}/spec\.toml$", view(overview.spec_file)),
    (rf"{_AUDIT}/(?P<who>flagged|individuals){_JSON}", view(individuals.listing)),
    (rf"{_AUDIT}/(?P<who>flagged|individuals)\.csv$", view(individuals.download)),
    (rf"{_AUDIT}/individual(?:/(?P<id>.*))?$", view(individual.individual, posts=True)),
    (rf"{_AUDIT}/tied(?:/(?P<id>.*))?$", view(tied.tied)),
    (rf"{_AUDIT}/check{_JSON}", view(check.check, posts=True)),
    (rf"{_AUDIT}/check/(?P<upload>\w+){_JSON}", view(check.many, signed_in=True)),
    (rf"{_AUDIT}/check/(?P<upload>\w+)\.csv$", view(check.download, signed_in=True)),
    (rf"{_AUDIT}/compare/(?P<other>[^/.]+){_JSON}", view(comparison.comparison, lists_audits=True)),
    (rf"{_AUDIT}/compare/(?P<other>[^/.]+)\.csv$", view(comparison.changes, lists_audits=True)),
    (rf"{_AUDIT}/report\.html$", view(overview.report_file, lists_audits=True)),
    (rf"{_AUDIT}/reviews{_JSON}", view(reviews.listing)),
    (rf"{_AUDIT}/reviews\.csv$", view(reviews.download)),
    (rf"{_AUDIT}/similarity{_JSON}", view(auditing.define_for_audit, posts=True)),
    *((f"{_AUDIT}/{re.escape(name)}{'$' if '.' in name else _JSON}", answer) for name, answer in finding_views()),
]
