"""The reports on pay that the law asks for. They go outside the employer, so they hold nothing else of the audit."""

from ..engines import Reader
from ..errors import AuditError
from ..findings.filing import words
from ..findings.filing.coverage import left_out
from ..findings.filing.figures import load_filing, require_filing
from ..findings.filing.worker import worker_answer
from ..presentation.notebook import Displayed
from ..presentation.templates import environment
from ..storage.record import Record
from .document import as_document

RULES = ("eu", "uk")


def pay_report(
    reader: Reader, record: Record, rules: str | None = None, worker: object = None, author: str | None = None
) -> Displayed:
    """The figures of one set of `rules`, or else the answer to one `worker`."""
    if rules is not None and worker is not None:
        raise AuditError("rules_or_worker")
    if rules is not None and rules not in RULES:
        raise AuditError("unknown_name", kind="set of rules", name=rules, known=list(RULES))
    require_filing(record)
    if rules is None:
        title, variables = f"Pay information: worker {worker}", worker_answer(reader, record, worker)
    else:
        filing, pay = load_filing(reader, record), record.spec.pay
        assert filing and pay
        if rules == "uk" and not (pay.hourly_pay or pay.full_time_hours):
            raise AuditError("filing_needs_hours", name=record.name)
        title = f"Gender pay gap report: {record.name} ({rules.upper()})"
        variables = {"filing": filing.for_publication(), "left_out": left_out(reader, record, filing), "words": words}
    template = environment().get_template(f"filing/{rules or 'worker'}.html")
    return as_document(
        title, template.render(variables, title=title, facts=record.facts, spec=record.spec, author=author)
    )
