{# Sort keys that put similar rows side by side: the bits of all attributes, interleaved, the most important first. #}
WITH lows AS (
  {{ side_by_side("low", layout.order.bits|selectattr("scaled"), t.attributes) }}
),

cells AS (
  SELECT
{% for a, bits in layout.order.bits.items() %}
    {{ kind_of(a).cell(a, bits) }} AS {{ a.cell }},
{% endfor %}
    merged.*
  FROM {{ t.merged_rows }} AS merged
  CROSS JOIN {{ t.spans }}
  CROSS JOIN lows
)

SELECT
{% for name, parts in layout.order.keys.items() %}
  {% call(part) bits_over(parts) %}{{ d.shifted(*part) }}{% endcall %} AS {{ name }},
{% endfor %}
  {{ (search.columns + search.summary_columns)|join(", ") }}
  {{- ", pool, is_pool" if layout.has_pools }}
FROM cells
