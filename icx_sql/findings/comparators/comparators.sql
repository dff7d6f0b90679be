{# Each refused person's nearest comparators, from the search of each protected column. #}
{% for comparison in comparisons %}
SELECT {{ d.to_text(comparison.name|sql) }} AS attribute, id, rank, neighbour_id AS comparator_id, distance
FROM {{ t[comparison.search.prefix ~ "neighbours"] }}
{{ "UNION ALL" if not loop.last }}
{% endfor %}
{{ d.stored_order(table.order) }}
