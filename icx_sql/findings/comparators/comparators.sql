{# Each refused person's nearest comparators, from the search of each protected column. #}
{% call(comparison) union_over(comparisons) %}
SELECT {{ d.to_text(comparison.name|sql) }} AS attribute, id, rank, neighbour_id AS comparator_id, distance
FROM {{ t[comparison.search.prefix ~ "neighbours"] }}
{% endcall %}
{{ d.stored_order(table.order) }}
