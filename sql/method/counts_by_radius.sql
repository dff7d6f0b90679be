{# For the sweep over k: what `counts` would hold if each distance among a person's nearest were the radius. #}
WITH by_distance AS (
  SELECT id, outcome, distance, people_closer AS closer, count(*) AS tied, sum(neighbour_outcome) AS tied_total
  FROM {{ t.nearest }}
  GROUP BY id, outcome, distance, people_closer
)

SELECT outcome, closer, tied, tied_total,
  sum(tied_total) OVER (PARTITION BY id ORDER BY distance) - tied_total AS closer_total,
  distance = max(distance) OVER (PARTITION BY id) AS is_last,
  1 AS people
FROM by_distance
