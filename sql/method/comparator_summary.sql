{# The share of each group's refused people who have a comparator, beside that of the reference group. #}
{# Who has a comparator depends on who else is in the table, so these shares are not weighted. #}
{% macro shares(rows, keys) -%}
{% set counts = {"refused": "is_refused", "with_comparator": "has_comparator"} %}
{% set rates = {"share": ("is_refused", "has_comparator")} %}
SELECT *, {{ wilson("share", "share_rate", "share_size") }}
  FROM ({{ counts_and_rates(rows, keys, counts, rates, false, model.person) }}) AS counted
{%- endmacro %}
WITH people AS (
{% call(comparison) union_over(comparisons) %}
  SELECT {{ d.to_text(comparison.name|sql) }} AS attribute,
{% if comparison.column %}
    own.value, own.privileged,
{% else %}
    {{ d.null("text") }} AS value, FALSE AS privileged,
{% endif %}
{% if model.person %}
    {{ person_columns("coded") }},
{% endif %}
    {{ comparison.refused }} AS is_refused, nearest.id IS NOT NULL AS has_comparator, 1 AS people
  FROM {{ t.coded }} AS coded
{% if comparison.column %}
  JOIN {{ t.group_names }} AS own
    ON own.field = {{ comparison.column.number }} AND own.code = coded.{{ comparison.column.slot }} AND own.known
{% endif %}
  LEFT JOIN (SELECT id FROM {{ t[comparison.search.prefix ~ "neighbours"] }} WHERE rank = 1) AS nearest
    ON nearest.id = coded.id
  WHERE reason IS NULL
{% endcall %}
),

own AS (
  {{ shares("people", "attribute, value, privileged") }}
),

reference AS (
  {{ shares("(SELECT * FROM people WHERE privileged) AS pooled", "attribute") }}
)

SELECT own.attribute, value, privileged AS is_reference, own.refused, own.with_comparator, own.share,
  {{ difference_of("difference", "own.share", "reference.share") }}
FROM own
LEFT JOIN reference ON reference.attribute = own.attribute AND NOT own.privileged
