{# The ids that are in both of two audits, with their flag in each. #}
SELECT first_audit.id, first_audit.consistency AS consistency_before, second_audit.consistency AS consistency_after,
  first_audit.flagged AS flagged_before, second_audit.flagged AS flagged_after
FROM {{ r.scores }} AS first_audit
JOIN {{ other.scores }} AS second_audit ON {% include "queries/same_id.sql" %}
