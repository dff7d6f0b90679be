{# From profiles to people: the k nearest others of each, by distance and then id. #}
{% from "search/formulas/batches.sql" import among %}
WITH reached AS (
  SELECT measured.profile, measured.distance, shells.before, listable.id, listable.outcome
  FROM {{ t.distances }} AS measured
  JOIN {{ t.shells }} AS shells ON shells.profile = measured.profile AND shells.distance = measured.distance
  JOIN (
    SELECT * FROM {{ t.lowest_ids }} WHERE {{ among("profile", "candidate", t.distances, layout.in_ranges) }}
  ) AS listable ON listable.profile = measured.candidate
  WHERE shells.before + listable.place <= {{ spec.k + 1 }}
),

-- The k + 1 people nearest to a profile serve all of its members, who each leave out only themself.
nearest AS (
  SELECT *, row_number() OVER (PARTITION BY profile ORDER BY distance, id) AS place
{% if layout.has_pools %}
  -- Someone may have been reached both by themself and in their pool.
  FROM (
    SELECT profile, min(distance) AS distance, min(before) AS before, id, outcome
    FROM reached GROUP BY profile, id, outcome
  ) AS once
{% else %}
  FROM reached
{% endif %}
),

-- The member is in the first shell, in order of id, and those after them move up by one.
-- No one is in their own list of comparators.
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
