"""The verdict on each group, and the matched people behind it."""

from icx_sql.presentation.html import gaps as gap_views
from icx_sql.storage.verdicts import VERDICTS

from ..links import Links
from ..listings import Listing, chosen_filters, group_choices, table_listing
from ..views import Download, Page, Visit

GAP_FILTERS = ("attribute", "value", "verdict", "by_column")


def gaps(visit: Visit) -> Page:
    filters = chosen_filters(visit, *GAP_FILTERS)
    extras = {"links": Links(visit), "filters": filters, "choices": group_choices(visit), "verdict_names": VERDICTS}
    return Page("gaps.html", gap_views.gaps(visit.reader, visit.record, filters), extras=extras)


def matches(visit: Visit) -> Page:
    extras = {"links": Links(visit), "choices": group_choices(visit)}
    return Page("matches.html", _matches(visit).page(), extras=extras)


def matches_file(visit: Visit) -> Download:
    return _matches(visit).download("matches")


def _matches(visit: Visit) -> Listing:
    worst_first = "difference DESC, id DESC" if visit.record.spec.outcome.better == "lower" else "difference, id"
    return table_listing(visit, "matches", worst_first, ("attribute", "value"))
