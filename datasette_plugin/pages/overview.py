"""The list of audits, and one audit at a glance."""

from datasette import Forbidden

from icx_sql.presentation.html import views
from icx_sql.presentation.tally import tally
from icx_sql.storage.repairs import own_repair_tables
from icx_sql.storage.snapshot_reader import reading
from icx_sql.storage.tally import verdict_counts

from ..links import Links
from ..views import SIGN_IN, Download, Page, Visit

_LISTED = ("name", "source", "created_at")


def index(visit: Visit) -> Page:
    audits = []
    for served in visit.visible:
        with reading(served.path) as reader:
            metrics = reader.rows(f"SELECT * FROM {served.record.tables(reader)['metrics']}")[0]
            verdicts = tally(**verdict_counts(reader, served.record), by_old_method=served.record.has_old_verdict)
        facts = {key: served.record.facts[key] for key in _LISTED} | {"verdicts": verdicts}
        audits.append(facts | {"metrics": metrics, "has_fixout": bool(own_repair_tables(served.record))})
    if not audits and visit.request.actor is None and visit.site.closed_to_strangers("view-table"):
        raise Forbidden(SIGN_IN)
    return Page("index.html", {"audits": audits, "problems": visit.site.problems if visit.author else []})


def overview(visit: Visit) -> Page:
    record = visit.record
    data = {key: record.facts[key] for key in _LISTED} | views.overview(visit.reader, record, visit.tried_spec())
    data["audited_with"] = {"delta": record.spec.delta, "penalty": record.spec.penalty}
    return Page("overview.html", data, extras={"links": Links(visit)})


def spec_file(visit: Visit) -> Download:
    return Download(iter([visit.tried_spec().to_toml()]), f"{visit.record.name}.toml", "application/toml")
