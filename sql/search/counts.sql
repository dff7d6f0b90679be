{#
  For each person: the radius, and how many lie inside it and on it. The radius is the shell that holds their k-th
  neighbour, or their last shell if they have fewer.
#}
WITH at_radius AS (
  SELECT m.id, m.outcome, s.distance,
    {{ counts_without_self(search) }}
  FROM {{ t.query_rows }} AS m
  LEFT JOIN (SELECT * FROM {{ t.shells }} WHERE is_last OR before + people >= {{ spec.k }}) AS s
    ON s.{{ search.shells_of }} = m.{{ search.shells_of }}
    AND s.before < {{ spec.k }} + {{ own_rows(search) }}
    AND (s.is_last OR s.before + s.people >= {{ spec.k }} + {{ own_rows(search) }})
)

SELECT id, outcome,
  CASE WHEN tied > 0 THEN distance END AS radius,
  coalesce(closer, 0) AS closer, coalesce(closer_total, 0) AS closer_total,
  coalesce(tied, 0) AS tied, coalesce(tied_total, 0) AS tied_total
FROM at_radius
