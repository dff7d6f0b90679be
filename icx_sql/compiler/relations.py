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
        "TABLE",
        "How many individuals have each score.",
        "consistency NULLS LAST, outcome, consistency_low, consistency_high",
    ),
    "metrics": RelationInfo("TABLE", "The five metrics of the whole audit.", "k"),
    "sweep": RelationInfo("TABLE", "The five metrics at each k up to the audit's, and each delta.", "k, delta"),
    "groups": RelationInfo(
        "TABLE", "The five metrics for each protected group and intersection.", "is_intersection, attribute, value"
    ),
    "parity": RelationInfo("TABLE", "Unprivileged against privileged groups, with 95% intervals.", "attribute, value"),
    "opposite": RelationInfo("TABLE", "For each flagged person, the nearest individual with the other outcome."),
    "situation": RelationInfo("TABLE", "Situation tests, if the spec asked for them.", "id, attribute"),
    "situation_summary": RelationInfo("TABLE", "Significant situation tests, and their mirror image.", "attribute"),
    "situation_neighbours": RelationInfo(
        "TABLE", "The comparators of each situation test.", "id, attribute, privileged, rank"
    ),
    "flagged": RelationInfo("VIEW", "The flagged individuals, with their scores and source columns."),
    "components": RelationInfo(
        "VIEW", "Each attribute's weighted share of each neighbour's distance.", "id, neighbour_id, attribute"
    ),
    "opposite_components": RelationInfo(
        "VIEW", "What differs between a flagged person and their nearest opposite.", "id, attribute"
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
