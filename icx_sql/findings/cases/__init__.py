"""One person beside their neighbours, with the likeliest reason for their outcome. The site adds their reviews."""

from ...compiler.tables import COMPONENT, COPIED, ID, NEIGHBOUR, ResultTable
from ..finding import Finding
from . import views

TABLES = {
    "opposite": ResultTable(
        "For each flagged person, the nearest individual with the other outcome.",
        ID | NEIGHBOUR,
        query=COPIED,
        applies=lambda model: not model.scale.is_amount,
    ),
    "opposite_components": ResultTable(
        "What differs between a flagged person and their nearest opposite.",
        COMPONENT,
        "id, attribute",
        kind="VIEW",
    ),
}

FINDING = Finding("cases", TABLES, report=views.for_report)
