"""What does it all come to? The first screen of the summary, the site, the report and a notebook."""

from ..finding import Finding
from .words import load_answer

FINDING = Finding(
    "answer",
    json=lambda reader, record: {"answer": load_answer(reader, record).sentences()},
    overview=lambda request: {"conclusion": load_answer(request.reader, request.record)},
    report=lambda report: {"conclusion": load_answer(report.reader, report.record)},
)
