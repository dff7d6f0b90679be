{# The people of each candidate profile who could be listed as neighbours: the k + 1 with the lowest ids. #}
WITH by_profile AS (
  SELECT profile, id, outcome, row_number() OVER (PARTITION BY profile ORDER BY id) AS place
  FROM {{ t.members }}
  WHERE is_candidate = 1
)

SELECT * FROM by_profile WHERE place <= {{ spec.k + 1 }}
{% if layout.has_pools %}
-- Any of a pool's people may be the first on its shell, since those before them may have been found nearer.
UNION ALL SELECT pool, id, outcome, 1
FROM (
  SELECT pool, id, outcome, row_number() OVER (PARTITION BY pool ORDER BY id) AS place
  FROM {{ t.members }}
  WHERE is_candidate = 1 AND pool IS NOT NULL
) AS by_pool
WHERE place <= {{ spec.k + 1 }}
{% endif %}
{{ d.stored_order("profile") if layout.in_ranges }}
