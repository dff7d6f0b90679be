"""One individual beside their neighbours, and the review of their case."""

from typing import Any

from datasette.utils import tilde_decode

from icx_sql import AuditError
from icx_sql.case import Case, UnknownIndividual, id_literal, load_case
from icx_sql.html.views import case_view
from icx_sql.reviews import STATUSES, mark_changed

from ..selection import Selection
from ..views import Missing, Page, Visit, see_other


def individual(visit: Visit) -> Any:
    record, reviews, form = visit.record, visit.served.reviews, visit.form
    case, selection = _find(visit), Selection(visit, only_flagged=True)
    own = case.scores["id"]
    errors: tuple[str, ...] = ()
    if visit.posted:
        try:
            # The digest is of the case that the reviewer saw, which a rerun may since have changed.
            seen = form.get("seen", case.digest)[:64]
            reviews.add(record.name, str(own), form.get("status"), form.get("note"), visit.author or "", seen)
            return see_other(visit.urls.individual(record.name, own, **selection.carried()) + "#review")
        except AuditError as error:
            errors = error.problems

    literal = id_literal(visit.reader, record, own)
    scores = record.tables(visit.reader)["scores"]
    flagged = f"SELECT {selection.columns['flagged'][0]} AS flagged FROM {scores} AS scores WHERE id = {literal}"
    is_flagged = bool(visit.reader.rows(flagged)[0]["flagged"])

    def step(direction: str) -> Any:
        """The adjacent flagged individual. From someone who is not flagged, next is the first."""
        score = f"(SELECT consistency FROM {scores} WHERE id = {literal})"
        sign = ">" if direction == "ASC" else "<"
        # Two seeks on the index; a single row comparison would scan everyone with the same score.
        beyond = [f"scores.consistency = {score} AND scores.id {sign} {literal}", f"scores.consistency {sign} {score}"]
        for condition in beyond if is_flagged else ["1 = 1"] * (direction == "ASC"):
            order = f"ORDER BY scores.consistency {direction}, scores.id {direction} LIMIT 1"
            if rows := visit.reader.rows(f"{selection.select('scores.id', condition)} {order}", selection.parameters):
                return rows[0]["id"]
        return None

    data = case_view(visit.reader, record, case, visit.query.all("accepted")) | {
        "flagged": is_flagged,
        "delta": selection.spec.delta,
        "previous": step("DESC"),
        "next": step("ASC"),
        "reviews": mark_changed(visit.reader, record, reviews.of(record.name, str(own))),
        "errors": errors,
    }
    extras = {"digest": case.digest, "statuses": STATUSES, "carried": selection.carried()}
    return Page("individual.html", data, 400 if errors else 200, extras)


def _find(visit: Visit) -> Case:
    """An id may itself end in `.json`, so the path is first tried as it stands."""
    written = visit.path.get("id") or visit.query.get("id").strip()
    bare = written.removesuffix(".json")
    first_problem = None
    for candidate in dict.fromkeys([written, bare, tilde_decode(bare)]):
        try:
            case = load_case(visit.reader, visit.record, candidate)
        except UnknownIndividual as error:
            first_problem = error if candidate == bare else first_problem
        else:
            visit.wants_json |= candidate != written != bare
            return case
    visit.wants_json |= written != bare
    raise Missing(str(first_problem))
