{# From profiles to rows: for each, the k nearest rows of other people, by distance and then id. #}
{% from "method/formulas/distance.sql" import is_near_enough %}
{% from "search/formulas/batches.sql" import among %}
{% from "search/formulas/persons.sql" import first_for_anyone %}
WITH reached AS (
  SELECT measured.profile, listable.id, listable.person, listable.outcome,
    {{ "min(distance) AS distance" if layout.has_pools else "distance" }}
  FROM {{ t.distances }} AS measured
  JOIN (
    SELECT * FROM {{ t.lowest_ids }} WHERE {{ among("profile", "candidate", t.distances, layout.in_ranges) }}
  ) AS listable ON listable.profile = measured.candidate
  WHERE {{ is_near_enough("distance", spec.max_distance) }}
{% if layout.has_pools %}
  -- A row may have been reached both by itself and in its pool.
  GROUP BY measured.profile, listable.id, listable.person, listable.outcome
{% endif %}
),

-- These serve all of a profile's members, however many there are and however large the tie.
nearest AS (
  {{ first_for_anyone("reached", "distance, id", spec.k) }}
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
