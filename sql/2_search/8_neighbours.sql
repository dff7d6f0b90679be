{# The k nearest others of each individual, by distance and then id. #}
WITH seniors AS (
  SELECT first_id, id, outcome, row_number() OVER (PARTITION BY profile ORDER BY id) AS seniority
  FROM {{ t.members }} WHERE is_candidate = 1
),
listed AS (SELECT profile, distance, before, {{ d.unnest("first_ids") }} AS first_id FROM {{ t.shells }}),
-- The k + 1 nearest of a profile serve all of its members: each leaves out only themself.
nearest AS (
  SELECT listed.profile, listed.distance, listed.before, seniors.id, seniors.outcome,
    row_number() OVER (PARTITION BY listed.profile ORDER BY listed.distance, seniors.id) AS place
  FROM listed JOIN (SELECT * FROM seniors WHERE seniority <= {{ spec.k + 1 }}) AS seniors ON seniors.first_id = listed.first_id
  WHERE listed.before + seniors.seniority <= {{ spec.k + 1 }}
),
ranked AS (
  SELECT m.id, m.outcome, n.id AS neighbour_id, n.outcome AS neighbour_outcome, n.distance,
    n.place - CASE WHEN n.before > 0 OR n.id > m.id THEN m.is_candidate ELSE 0 END AS rank
  FROM (SELECT * FROM nearest WHERE place <= {{ spec.k + 1 }}) AS n
  JOIN (SELECT * FROM {{ t.members }} WHERE is_query = 1) AS m ON m.profile = n.profile
)
SELECT id, outcome, CAST(rank AS INTEGER) AS rank, neighbour_id, distance, neighbour_outcome
FROM ranked WHERE neighbour_id <> id AND rank <= {{ spec.k }}
