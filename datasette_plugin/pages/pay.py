"""Audit the pay that a plan of raises would give, and show it on the Pay page."""

from typing import Any

from icx_sql.findings.gaps.verdicts import load_verdicts
from icx_sql.findings.raises import pages, words

from ..responses import Page, see_other
from ..visit import Visit


def audit_raised_pay(visit: Visit) -> Any:
    if not visit.posted:
        return see_other(visit.urls.page_with(visit.query.values, visit.record.name, "pay"))
    workspace, verdicts = visit.workspace, load_verdicts(visit.reader, visit.record)
    order = {"raises": visit.record.name, "terms": pages.terms_of(visit)._asdict()}
    news = workspace.runner.check(workspace.location | order)
    gaps, sentence = news["rows"], f"{words.what_remains(news['rows'])} {news['filing']}"
    after = {"gaps": gaps, "sentence": sentence, "table": words.gaps_table(gaps, verdicts).rows}
    return Page("raises/pay.html", pages.pay(visit) | {"after": after})
