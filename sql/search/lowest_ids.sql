{# The k + 1 lowest ids of each profile. Ties are listed by id, so no other member can be listed as a neighbour. #}
WITH by_profile AS (
  SELECT profile, id, outcome, row_number() OVER (PARTITION BY profile ORDER BY id) AS place
  FROM {{ t.members }}
  WHERE is_candidate = 1
)

SELECT * FROM by_profile WHERE place <= {{ spec.k + 1 }}
{% if layout.has_pools %}
-- A pool's people all get place 1: those with lower ids may have been found nearer, and so be in another shell.
UNION ALL SELECT pool, id, outcome, 1
FROM (
  SELECT pool, id, outcome, row_number() OVER (PARTITION BY pool ORDER BY id) AS place
  FROM {{ t.members }}
  WHERE is_candidate = 1 AND pool IS NOT NULL
) AS by_pool
WHERE place <= {{ spec.k + 1 }}
{% endif %}
{{ d.stored_order("profile") if layout.in_ranges }}
