{# Under ties = "first", the lowest ids on the radius take the places, so the listed neighbours are all who count. #}
WITH listed AS (
  SELECT id, sum(neighbour_outcome) AS total, count(*) AS weight
  FROM {{ t.neighbours }}
  GROUP BY id
)

SELECT counts.*, {{ places(spec.k) }} AS places, listed.total, listed.weight
FROM {{ t.counts }} AS counts
LEFT JOIN listed ON listed.id = counts.id
