{# Each individual's consistency, from the shell that holds their k-th neighbour. #}
{% from "macros/metrics.sql" import counts_at_radius, places, ratio, shared_consistency, tally with context %}
WITH at_radius AS (
  SELECT m.id, m.outcome, s.distance,
    {{ counts_at_radius() }}
  FROM (SELECT * FROM {{ t.members }} WHERE is_query = 1) AS m
  LEFT JOIN (SELECT * FROM {{ t.shells }} WHERE is_last OR before + people >= {{ spec.k }}) AS s
    ON s.profile = m.profile AND s.before < {{ spec.k }} + m.is_candidate
    AND (s.is_last OR s.before + s.people >= {{ spec.k }} + m.is_candidate)
),
placed AS (SELECT *, {{ places(spec.k) }} AS places FROM at_radius)
SELECT placed.id, placed.outcome,
{% if spec.ties == "first" %}
  {{ ratio("listed.same", "closer + places") }} AS consistency,
{% else %}
  {{ shared_consistency() }} AS consistency,
{% endif %}
  {{ ratio("closer_same + greatest(places - (tied - tied_same), 0)", "closer + places") }} AS consistency_low,
  {{ ratio("closer_same + least(places, tied_same)", "closer + places") }} AS consistency_high,
  CASE WHEN tied > 0 THEN distance END AS radius,
  coalesce(tied, 0) AS tied, coalesce(tied_same, 0) AS tied_same,
  coalesce(closer, 0) AS closer, coalesce(closer_same, 0) AS closer_same,
  coalesce(closer + places, 0) AS neighbour_count
FROM placed
{% if spec.ties == "first" %}
LEFT JOIN (SELECT id, {{ tally("neighbour_outcome = outcome") }} AS same FROM {{ t.neighbours }} GROUP BY id) AS listed
  ON listed.id = placed.id
{% endif %}
