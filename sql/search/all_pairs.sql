{# Pair each query with every candidate, and estimate their distance. On this table a tree would save no time. #}
{% from "method/formulas/distance.sql" import and_same_stratum %}
{% from "search/formulas/pairs.sql" import may_be_neighbour, pair_columns %}
SELECT {{ pair_columns(search, layout) }}
FROM {{ t.reaches }} AS q
JOIN (SELECT * FROM {{ t.points }} WHERE is_candidate) AS c ON TRUE{{ and_same_stratum(search.strata, "c", "q") }}
WHERE {{ may_be_neighbour(search) }}
{{ d.fence }}
