{# Pair each query with every candidate, and estimate their distance. On this table a tree would save no time. #}
SELECT {{ pair_columns(search, layout) }}
FROM {{ t.reaches }} AS q
JOIN (SELECT * FROM {{ t.points }} WHERE is_candidate) AS c ON TRUE{{ and_same_stratum(search.strata, "c", "q") }}
WHERE {{ may_be_neighbour(search) }}
{{ d.fence }}
