"""The pages and downloads that the findings declare."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from icx_sql.engines import Row
from icx_sql.findings import FINDINGS
from icx_sql.findings.finding import Csv, Request
from icx_sql.findings.listings import table_listing

from ..links import Links
from ..responses import Download, Page, csv_download
from ..views import view
from ..visit import Visit


def finding_views() -> Iterator[tuple[str, Any]]:
    """The last part of each address, such as `gaps` or `gaps.csv`, and what answers there."""
    for finding in FINDINGS:
        for name, read in finding.pages.items():
            page = partial(_page, f"{finding.name}/{name}.html", read)
            yield name, view(page, lists_audits=finding.reads_other_audits)
        tables = {name: partial(_table, name, t.filters) for name, t in finding.tables.items() if t.kind == "TABLE"}
        for name, read_rows in (tables | finding.downloads).items():
            yield f"{name}.csv", view(partial(_download, name, read_rows), lists_audits=finding.reads_other_audits)


def _page(template: str, read: Callable[[Request], Row], visit: Visit) -> Page:
    return Page(template, read(visit), extras={"links": Links(visit), "spec": visit.record.spec})


def _table(name: str, filters: tuple[str, ...], request: Request) -> Csv:
    return table_listing(request, name, filters).csv()


def _download(name: str, read: Callable[[Request], Csv], visit: Visit) -> Download:
    return csv_download(f"{visit.record.name}_{name}.csv", *read(visit))
