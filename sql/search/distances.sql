{# The exact distance of each remaining pair, by the method's own formula. No estimate is used from here on. #}
WITH query_profiles AS (
  SELECT * FROM {{ t.profiles }} WHERE is_query = 1 AND {{ in_batch }}
),

candidate_profiles AS (
  SELECT * FROM {{ t.profiles }} WHERE {{ among("profile", "candidate", t.pairs_to_measure, layout.in_ranges) }}
)

SELECT q.profile, c.profile AS candidate, c.people, c.total, c.first_positive, c.first_negative,
{% if layout.has_pools %}
  c.pool, c.is_pool,
{% endif %}
  {{ distance(layout.attributes) }} AS distance
FROM {{ t.pairs_to_measure }} AS pairs
JOIN query_profiles AS q ON q.profile = pairs.profile
JOIN candidate_profiles AS c ON c.profile = pairs.candidate
CROSS JOIN {{ t.spans }}
