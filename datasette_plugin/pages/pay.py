"""What the Pay page leads to: the statutory files, and an audit of the pay that a plan of raises would give."""

import re
from typing import Any

from icx_sql.findings.gaps.verdicts import load_verdicts
from icx_sql.findings.raises import pages, words
from icx_sql.report.pay import pay_report

from ..responses import Download, Page, see_other
from ..visit import Visit


def statutory_file(visit: Visit) -> Download:
    page = pay_report(visit.reader, visit.record, rules=visit.path["rules"])
    return Download(iter([page]), f"{visit.record.name}_{visit.path['rules']}.html", "text/html")


def worker_file(visit: Visit) -> Download:
    worker = visit.parameter("id").strip()
    page = pay_report(visit.reader, visit.record, worker=worker)
    # The name goes into a header, and an id may hold any character.
    return Download(iter([page]), f"{visit.record.name}_{re.sub(r'[^A-Za-z0-9-]', '_', worker)}.html", "text/html")


def audit_raised_pay(visit: Visit) -> Any:
    if not visit.posted:
        return see_other(visit.urls.page_with(visit.query.values, visit.record.name, "pay"))
    workspace, verdicts = visit.workspace, load_verdicts(visit.reader, visit.record)
    order = {"raises": visit.record.name, "terms": pages.terms_of(visit)._asdict()}
    news = workspace.runner.check(workspace.location | order)
    gaps, sentence = news["rows"], f"{words.what_remains(news['rows'])} {news['filing']}"
    after = {"gaps": gaps, "sentence": sentence, "table": words.gaps_table(gaps, verdicts).rows}
    return Page("raises/pay.html", pages.pay(visit) | {"after": after})
