{# For each flagged person, the nearest one with the other outcome. A flag means that there is one within the radius. #}
WITH ranked AS (
  SELECT *, row_number() OVER (PARTITION BY id ORDER BY rank) AS place
  FROM {{ t.nearest }}
  WHERE neighbour_outcome <> outcome
    AND id IN (SELECT id FROM {{ t.scores }} WHERE {{ is_flagged("consistency", spec.delta|sql) }})
)

SELECT id, neighbour_id, distance, neighbour_outcome FROM ranked WHERE place = 1
