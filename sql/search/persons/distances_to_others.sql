{# Each query row beside the profiles that were measured for it, less the rows of its own person. #}
{% from "search/formulas/batches.sql" import among %}
SELECT m.id, measured.candidate, measured.distance{{ ", measured.pool, measured.is_pool" if layout.has_pools }}
{% for column in ("people", "total", "first_positive", "first_negative") %}
  , CASE WHEN rest.person IS NULL THEN measured.{{ column }} ELSE rest.{{ column }} END AS {{ column }}
{% endfor %}
FROM {{ t.query_rows }} AS m
JOIN {{ t.distances }} AS measured ON measured.profile = m.profile
LEFT JOIN (
  SELECT * FROM {{ t.other_rows }} WHERE {{ among("profile", "candidate", t.distances, layout.in_ranges) }}
) AS rest ON rest.profile = measured.candidate AND rest.person = m.person
WHERE coalesce(rest.people, measured.people) > 0
