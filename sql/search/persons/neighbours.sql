{# List each row's k nearest rows of other people, by distance and then id. #}
WITH nearby AS (
  SELECT distances.profile, lowest_ids.id, lowest_ids.person, lowest_ids.outcome,
    {{ "min(distance) AS distance" if layout.has_pools else "distance" }}
  FROM {{ t.distances }} AS distances
  JOIN (
    SELECT * FROM {{ t.lowest_ids }} WHERE {{ among("profile", "candidate", t.distances, layout.in_ranges) }}
  ) AS lowest_ids ON lowest_ids.profile = distances.candidate
  WHERE {{ is_near_enough("distance", search.max_distance) }}
{% if layout.has_pools %}
  -- A row may have been reached both by itself and in its pool.
  GROUP BY distances.profile, lowest_ids.id, lowest_ids.person, lowest_ids.outcome
{% endif %}
),

-- All the members of a profile share these rows, however many members there are and however large the tie.
nearest AS (
  {{ first_for_anyone("nearby", "distance, id", spec.k) }}
),

ranked AS (
  SELECT m.id, m.outcome, n.id AS neighbour_id, n.outcome AS neighbour_outcome, n.distance,
    row_number() OVER (PARTITION BY m.id ORDER BY n.place) AS rank
  FROM {{ t.query_rows }} AS m
  JOIN nearest AS n ON n.profile = m.profile AND n.person <> m.person
)

SELECT id, outcome, CAST(rank AS INTEGER) AS rank, neighbour_id, distance, neighbour_outcome
FROM ranked
WHERE rank <= {{ spec.k }}
