{#
  Identical individuals become one profile, so duplicates cost nothing. Profiles are then numbered
  along a Z-order curve, weightiest bits first, which puts similar ones side by side.
#}
{% set slots = (model.within + search.attributes)|map(attribute="slot")|join(", ") %}
{% set keys = (model.within|map(attribute="slot")|list) + layout.keys|map(attribute="name")|list %}
{% macro sort_code(a) -%}
{{ "CASE WHEN %s > %d THEN -1 ELSE %s END" % (a.slot, layout.common_levels[a], a.slot) if a in layout.wide else a.slot }}
{%- endmacro %}
WITH grouped AS (
  SELECT {{ slots }},
    max(is_query) AS is_query,
    CAST(sum(is_candidate) AS BIGINT) AS people,
    CAST(sum(is_candidate * outcome) AS BIGINT) AS positives,
    min(CASE WHEN is_candidate * outcome = 1 THEN id END) AS first_positive,
    min(CASE WHEN is_candidate > outcome THEN id END) AS first_negative
  FROM ({% include "2_search/0_rows.sql" %}) AS searched
  GROUP BY {{ slots }}
),
gridded AS (
  SELECT grouped.*
{% for a, bits in layout.key_numbers.items() %}
    , coalesce({{ d.whole("(%s - low_%d) / span_%d * %s" % (a.slot, a.number, a.number, (2 ** bits - 0.5)|sql)) }}, {{ 2 ** bits }}) AS cell_{{ a.number }}
{% endfor %}
  FROM grouped CROSS JOIN {{ t.spans }}
),
keyed AS (
  SELECT {{ slots }}, is_query, people, positives, first_positive, first_negative
{% for key in layout.keys %}
{% set terms = [] %}
{% for part in key.parts %}
{% set bits = "cell_%d" % part.field.number if part.field.scaled else "CAST(%s + 1 AS BIGINT)" % sort_code(part.field) %}
{% do terms.append(d.shifted("(%s & %d)" % (bits, part.mask), part.shift)) %}
{% endfor %}
    , {{ terms|combined("|") if terms else "0" }} AS {{ key.name }}
{% endfor %}
  FROM gridded
),
{% set numbering = d.numbering("keyed", keys|join(", ")) %}
numbered AS ({{ numbering.select }})
SELECT {{ slots }}, is_query, people, positives, first_positive, first_negative,
  least(first_positive, first_negative) AS first_id,
  {{ numbering.number }} AS profile,
{% if search.everyone %}
  {{ numbering.number }} AS position,
{% else %}
  -- Only candidates move the position on, so that leaves are full of them.
  {{ numbering.offset }} + CAST(sum(CASE WHEN people > 0 THEN 1 ELSE 0 END) OVER ({{ numbering.window }} ROWS UNBOUNDED PRECEDING) AS BIGINT) AS position,
{% endif %}
  coalesce({% for key in keys %}CAST({{ d.xor(key, "lag(%s) OVER (%s)" % (key, numbering.window)) }} AS {{ d.double }}) * {{ (2.0 ** (62 * [loop.revindex0, 3]|min))|sql }}{{ "\n    + " if not loop.last }}{% endfor %}, 1e300) AS split
FROM numbered
