{# Each person's counts, from the shell that holds their k-th neighbour, or from the last if they have fewer. #}
{% from "search/formulas/own_shell.sql" import counts_without_self %}
WITH at_radius AS (
  SELECT m.id, m.outcome, s.distance,
    {{ counts_without_self() }}
  FROM {{ t.askers }} AS m
  LEFT JOIN (SELECT * FROM {{ t.shells }} WHERE is_last OR before + people >= {{ spec.k }}) AS s
    ON s.profile = m.profile
    AND s.before < {{ spec.k }} + m.is_candidate
    AND (s.is_last OR s.before + s.people >= {{ spec.k }} + m.is_candidate)
)

SELECT id, outcome,
  CASE WHEN tied > 0 THEN distance END AS radius,
  coalesce(closer, 0) AS closer, coalesce(closer_total, 0) AS closer_total,
  coalesce(tied, 0) AS tied, coalesce(tied_total, 0) AS tied_total
FROM at_radius
