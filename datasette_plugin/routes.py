"""The plugin's URLs. Those that belong to no audit are under `/-/icx/-/`, which no audit's name can take."""

from typing import Any

from .pages import (
    auditing,
    check,
    comparators,
    findings,
    gaps,
    history,
    individual,
    individuals,
    overview,
    reviews,
    runs,
    signing,
    system,
    tables,
    tied,
    uploading,
)
from .views import view

_JSON = r"(?P<json>\.json)?/?$"
_AUDIT = r"^/-/icx/(?P<audit>[^/.-][^/.]*)"
_DATA = r"^/-/icx/-/data/(?P<data>\w+)"

ROUTES: list[tuple[str, Any]] = [
    (rf"^/-/icx{_JSON}", view(overview.index, lists_audits=True)),
    (r"^/-/icx/-/(?P<file>[a-z_]+\.(css|js))$", system.static),
    (r"^/-/icx/-/sign-in$", signing.sign_in),
    (rf"^/-/icx/-/sign-out{_JSON}", view(signing.sign_out, posts=True)),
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
    (rf"{_AUDIT}/gaps{_JSON}", view(gaps.gaps)),
    (rf"{_AUDIT}/matches{_JSON}", view(gaps.matches)),
    (rf"{_AUDIT}/matches\.csv$", view(gaps.matches_file)),
    (rf"{_AUDIT}/(?P<relation>{'|'.join(tables.SUMMARIES)})\.csv$", view(tables.summary_file)),
    (rf"{_AUDIT}/worse_off\.csv$", view(tables.worse_off_file)),
    (rf"{_AUDIT}/situation\.csv$", view(findings.situation_file)),
    (rf"{_AUDIT}/comparators{_JSON}", view(comparators.listing)),
    (rf"{_AUDIT}/comparators\.csv$", view(comparators.download)),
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
