{# Each query row with the profiles that were measured for it, counted without the rows of its own person. #}
SELECT m.id, pairs.candidate, pairs.distance{{ ", pairs.pool, pairs.is_pool" if layout.has_pools }}
{% for column in ("people", "total", "first_positive", "first_negative") %}
  , CASE WHEN rest.person IS NULL THEN pairs.{{ column }} ELSE rest.{{ column }} END AS {{ column }}
{% endfor %}
FROM {{ t.query_rows }} AS m
JOIN {{ t.distances }} AS pairs ON pairs.profile = m.profile
LEFT JOIN (
  SELECT * FROM {{ t.other_rows }} WHERE {{ among("profile", "candidate", t.distances, layout.in_ranges) }}
) AS rest ON rest.profile = pairs.candidate AND rest.person = m.person
WHERE coalesce(rest.people, pairs.people) > 0
