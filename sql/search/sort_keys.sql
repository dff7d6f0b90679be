{# Sort keys that put similar rows side by side: the bits of all attributes, interleaved, the weightiest first. #}
WITH origins AS (
  SELECT
{% for a in layout.sorted_numbers %}
    max(CASE WHEN position = {{ a.number }} THEN low END) AS {{ a.low }},
{% endfor %}
    count(*) AS origins
  FROM {{ t.attributes }}
),

cells AS (
  SELECT
{% for a, bits in layout.order.bits.items() %}
    {{ kind_of(a).cell(a, bits) }} AS {{ a.cell }},
{% endfor %}
    alike.*
  FROM {{ t.merged_rows }} AS alike
  CROSS JOIN {{ t.spans }}
  CROSS JOIN origins
)

SELECT
{% for key in layout.order.keys %}
  {% call(part) bits_over(key.parts) %}{{ d.shifted(part.bits, part.shift) }}{% endcall %} AS {{ key.name }},
{% endfor %}
  {{ (search.columns + search.tallies)|join(", ") }}
  {{- ", pool, is_pool" if layout.has_pools }}
FROM cells
