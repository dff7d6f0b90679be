{# SRIC is the share of the ids in both audits whose flag changed. #}
SELECT count(*) AS in_both,
  {{ tally("flagged_after AND NOT flagged_before") }} AS became_flagged,
  {{ tally("flagged_before AND NOT flagged_after") }} AS stopped_being_flagged,
  {{ ratio(tally("flagged_before <> flagged_after"), "count(*)") }} AS sric
FROM ({% include "queries/changes.sql" %}) AS changes
