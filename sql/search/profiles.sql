{# Number the merged rows in sort order. Each is a profile: one combination of attribute values. #}
{% set numbering = d.numbering(t.sort_keys, layout.sort_columns|join(", ")) %}
WITH numbered AS ({{ numbering.select }})

SELECT {{ (search.columns + search.summary_columns)|join(", ") }},
{% if layout.has_pools %}
  pool, is_pool,
{% endif %}
  {{ numbering.number }} AS profile,
{% if search.everyone and not layout.has_pools %}
  {{ numbering.number }} AS position,
{% else %}
  -- Only profiles that are in the tree advance the position, so that the leaves are full.
  {{ numbering.offset }} + CAST(
    sum(CASE WHEN {{ is_in_tree(layout) }} THEN 1 ELSE 0 END) OVER ({{ numbering.window }} ROWS UNBOUNDED PRECEDING)
  AS BIGINT) AS position,
{% endif %}
  -- How much the sort keys differ from those of the profile before. `formulas/nodes.sql` cuts where that is most.
  coalesce(
{% for column, importance in layout.sort_columns.items() %}
{% set previous %}lag({{ column }}) OVER ({{ numbering.window }}){% endset %}
    CAST({{ d.xor(column, previous) }} AS {{ d.double }}) * {{ importance|sql }}{{ "," if loop.last else " +" }}
{% endfor %}
    1e300
  ) AS split
FROM numbered
