{# Sort keys that put similar rows side by side: the bits of all attributes, interleaved, the most important first. #}
{% from "method/formulas/scales.sql" import side_by_side %}
WITH lows AS (
  {{ side_by_side("low", layout.sorted_numbers, t.attributes) }}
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
{% for key in layout.order.keys %}
  {% call(part) bits_over(key.parts) %}{{ d.shifted(part.bits, part.shift) }}{% endcall %} AS {{ key.name }},
{% endfor %}
  {{ (search.columns + search.summary_columns)|join(", ") }}
  {{- ", pool, is_pool" if layout.has_pools }}
FROM cells
