{# Pair each query with the few candidates who share one of its rare levels. The tree leaves rare levels out. #}
{% import "kinds/nominal.sql" as nominal %}
{% call(a) union_over(layout.wide) %}
SELECT {{ pair_columns(search, layout) }}
FROM (SELECT * FROM {{ t.points }} WHERE has_candidates AND {{ nominal.is_rare(a) }}) AS c
JOIN {{ t.reaches }} AS q ON q.{{ a.slot }} = c.{{ a.slot }}{{ and_same_stratum(search.strata, "c", "q") }}
WHERE {{ may_be_neighbour(search) }}
{% endcall %}
