{# List each person's k nearest others, by distance and then id. #}
WITH within_radius AS (
  SELECT distances.profile, distances.distance, shells.before, lowest_ids.id, lowest_ids.outcome
  FROM {{ t.distances }} AS distances
  JOIN {{ t.shells }} AS shells ON shells.profile = distances.profile AND shells.distance = distances.distance
  JOIN (
    SELECT * FROM {{ t.lowest_ids }} WHERE {{ among("profile", "candidate", t.distances, layout.in_ranges) }}
  ) AS lowest_ids ON lowest_ids.profile = distances.candidate
  WHERE shells.before + lowest_ids.place <= {{ spec.k + 1 }}
),

-- All the members of a profile share its k + 1 nearest people. Each then leaves themself out.
nearest AS (
  SELECT *, row_number() OVER (PARTITION BY profile ORDER BY distance, id) AS place
{% if layout.has_pools %}
  -- Someone may have been reached both by themself and in their pool.
  FROM (
    SELECT profile, min(distance) AS distance, min(before) AS before, id, outcome
    FROM within_radius GROUP BY profile, id, outcome
  ) AS once
{% else %}
  FROM within_radius
{% endif %}
),

-- A member is in their own first shell, so those listed after them move up one rank. No one is among their own
-- comparators, so those ranks stay as they are.
ranked AS (
  SELECT m.id, m.outcome, n.id AS neighbour_id, n.outcome AS neighbour_outcome, n.distance,
{% if search.finds == "comparators" %}
    n.place AS rank
{% else %}
    n.place - CASE WHEN n.before > 0 OR n.id > m.id THEN m.is_candidate ELSE 0 END AS rank
{% endif %}
  FROM {{ t.query_rows }} AS m
  JOIN (SELECT * FROM nearest WHERE place <= {{ spec.k + 1 }}) AS n ON n.profile = m.profile
)

SELECT id, outcome, CAST(rank AS INTEGER) AS rank, neighbour_id, distance, neighbour_outcome
FROM ranked
WHERE neighbour_id <> id AND rank <= {{ spec.k }}
