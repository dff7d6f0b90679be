{# For each flagged person, the nearest individual with the other outcome. A flag means that one lies within the radius. #}
{% from "macros/metrics.sql" import is_flagged with context %}
WITH candidates AS (
  SELECT m.id, m.outcome, s.distance, CASE WHEN m.outcome = 1 THEN s.first_negative ELSE s.first_positive END AS neighbour_id
  FROM {{ t.shells }} AS s
  JOIN (SELECT * FROM {{ t.members }} WHERE id IN (SELECT id FROM {{ t.scores }} WHERE {{ is_flagged("consistency", spec.delta|sql) }})) AS m ON m.profile = s.profile
),
ranked AS (
  SELECT *, row_number() OVER (PARTITION BY id ORDER BY distance) AS place FROM candidates WHERE neighbour_id IS NOT NULL
)
SELECT id, neighbour_id, distance, 1 - outcome AS neighbour_outcome FROM ranked WHERE place = 1
