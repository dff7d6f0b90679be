{# Pair each query with each candidate in its remaining leaves, and estimate their distance. #}
SELECT {{ pair_columns(search, layout) }}
FROM {{ t[leaves] }} AS q
JOIN (SELECT * FROM {{ t.points }} WHERE is_candidate AND {{ among("leaf", "node", t[leaves], layout.in_ranges) }}) AS c
  ON c.leaf = q.node{{ and_same_stratum(search.strata, "c", "q") }}
WHERE {{ may_be_neighbour(search) }}
{{ d.fence }}
