{# Shorten each query's reach, if enough of the candidates just compared are nearer than it. #}
WITH estimated AS (
  SELECT profile, {{ d.nth_smallest(estimate_to_others(search), layout.needed|string, layout.needed) }} AS radius
  FROM {{ t[pairs] }}
  GROUP BY profile
)

SELECT {{ query_columns(layout) }}, q.leaf, q.max_error,
  q.has_reach OR estimated.radius IS NOT NULL AS has_reach,
  least(q.reach, {{ reach("estimated.radius", "q.max_error", layout) }}) AS reach
FROM {{ t[reaches] }} AS q
LEFT JOIN estimated ON estimated.profile = q.profile
