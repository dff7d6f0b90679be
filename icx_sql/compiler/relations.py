"""The relations that an audit leaves behind."""

from typing import NamedTuple

AUDITS_TABLE = "icx_audits"


class RelationInfo(NamedTuple):
    kind: str
    description: str
    # Storage promises no order, so reading asks for this one.
    order: str = "id"


# In the order in which they are created: each reads only those before it.
RELATIONS = {
    "excluded": RelationInfo("TABLE", "The rows left out, and why."),
    "individuals": RelationInfo("TABLE", "The audited rows, as in the source."),
    "attributes": RelationInfo("TABLE", "The attributes of the distance, with their weights and ranges.", "position"),
    "codes": RelationInfo("TABLE", "The numbers and codes behind the components. Its layout may change."),
    "notices": RelationInfo("TABLE", "Warnings and notices from the run.", "severity DESC, message"),
    "scores": RelationInfo("TABLE", "Each individual's consistency score and flag."),
    "neighbours": RelationInfo("TABLE", "Each individual's k nearest, by distance and then id.", "id, rank"),
    "distribution": RelationInfo(
        "TABLE", "How many individuals have each score.", "consistency, outcome, consistency_low, consistency_high"
    ),
    "metrics": RelationInfo("TABLE", "The five metrics of the whole audit.", "k"),
    "flagged": RelationInfo("VIEW", "The flagged individuals, with their scores and source columns."),
    "components": RelationInfo(
        "VIEW", "Each attribute's weighted share of each neighbour's distance.", "id, neighbour_id, attribute"
    ),
}

SCORE_COLUMNS = {
    "id": "The individual's id.",
    "outcome": "1 for a positive outcome, 0 for a negative one.",
    "consistency": "The share of the nearest neighbours with the same outcome; empty when there are none.",
    "consistency_low": "The least that any tie-break could give.",
    "consistency_high": "The most that any tie-break could give.",
    "flagged": "Whether consistency is below delta.",
    "radius": "The distance to the furthest neighbour.",
    "tied": "How many others lie exactly at the radius.",
    "tied_same": "How many of the tied have the same outcome.",
    "closer": "How many others lie strictly inside the radius.",
    "closer_same": "How many of the closer have the same outcome.",
    "neighbour_count": "k, or fewer where `within` or `max_distance` leaves fewer.",
    "tie_dependent": "Whether one tie-break would flag this individual and another would not.",
}


def ownership_mark(audit_name: str) -> str:
    """How the comment on each of an audit's relations begins."""
    return f"icx-sql audit {audit_name.lower()}:"
