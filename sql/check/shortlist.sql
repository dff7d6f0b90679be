{#
  The stored people who could be a neighbour of some new row. For a few new rows, two scans cost less than a tree: the
  first finds each row's k-th smallest distance, and the second keeps everyone within it.
#}
WITH radii AS (
  SELECT q.id, {{ d.nth_smallest(distance(search.attributes), spec.k|string, spec.k) }} AS radius
  FROM {{ t.stored_people }} AS c
  JOIN {{ t.queries }} AS q ON TRUE{{ and_same_stratum(search.strata, "c", "q") }}{{ and_another_person(model.person) }}
  CROSS JOIN {{ t.spans }}
  GROUP BY q.id
),

with_radius AS (
  SELECT queries.*, radius FROM {{ t.queries }} AS queries JOIN radii ON radii.id = queries.id
)

SELECT DISTINCT c.*
FROM {{ t.stored_people }} AS c
JOIN with_radius AS q ON TRUE{{ and_same_stratum(search.strata, "c", "q") }}{{ and_another_person(model.person) }}
CROSS JOIN {{ t.spans }}
-- A row with fewer than k people in its stratum has no k-th distance.
WHERE {{ distance(search.attributes) }} <= coalesce(radius, 1e300)
