{# For each flagged person, the nearest person with the other outcome. A shell holds its lowest id of each outcome. #}
WITH flagged AS (
  SELECT * FROM {{ t.query_rows }}
  WHERE id IN (SELECT id FROM {{ t.scores }} WHERE {{ is_flagged("consistency", spec.delta|sql) }})
),

others AS (
  SELECT m.id, m.outcome, s.distance,
    CASE WHEN m.outcome = 1 THEN s.first_negative ELSE s.first_positive END AS neighbour_id
  FROM {{ t.shells }} AS s
  JOIN flagged AS m ON m.{{ search.shells_of }} = s.{{ search.shells_of }}
),

ranked AS (
  SELECT *, row_number() OVER (PARTITION BY id ORDER BY distance) AS place
  FROM others
  WHERE neighbour_id IS NOT NULL
)

SELECT id, neighbour_id, distance, 1 - outcome AS neighbour_outcome FROM ranked WHERE place = 1
