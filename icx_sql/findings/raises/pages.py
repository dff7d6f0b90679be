"""The site's Pay page, and the plan as a download."""

from ...engines import Row
from ...errors import AuditError
from ...problems import SPEC
from .. import filing
from ..finding import Csv, Request
from ..gaps.verdicts import load_verdicts
from . import words
from .plan import Plan, load_plan, why_no_plan
from .tables import RAISE
from .terms import Terms

MOST_SHOWN = 10


def terms_of(request: Request) -> Terms:
    budget, cap = (request.parameter(name).strip() or None for name in ("budget", "cap"))
    return Terms.of(budget, cap, bool(request.parameter("blind")))


def pay(request: Request) -> Row:
    return {"plan": _plan(request), "after": None} | filing.page_data(request)


def _plan(request: Request) -> Row:
    reader, record = request.reader, request.record
    verdicts = load_verdicts(reader, record)
    shown: Row = {"errors": [], "can_be_changed": False, "cost": None, "rows": []}
    if problem := why_no_plan(record, verdicts):
        return shown | {"sentences": [SPEC.sentence(problem)]}
    try:
        plan = Plan(reader, record, verdicts, terms_of(request))
    except AuditError as error:
        return shown | {"sentences": [], "errors": error.problems, "can_be_changed": True}
    return shown | {
        "sentences": words.sentences(plan),
        "can_be_changed": bool(plan.full.places),
        "cost": plan.total("cost"),
        "people": int(plan.total("people")),
        "places": words.places_table(plan),
        "budgets": words.budgets_table(plan),
        "rows": [row | {"shown": _in_money(row, plan)} for row in plan.rows(MOST_SHOWN)],
        "caution": words.caution(plan),
    }


def _in_money(row: Row, plan: Plan) -> list[str]:
    return [plan.verdicts.unit.amount(row[name]) for name in ("raise", "cost", "own_amount", "new_amount")]


def download(request: Request) -> Csv:
    plan = load_plan(request.reader, request.record, terms_of(request))
    return Csv(list(RAISE), (list(row.values()) for row in plan.rows()))
