{# For `init`: whether the rows with one value of a column agree in `traits`, as one person's would. #}
{% macro written(column) %}{{ d.trim(d.as_text(d.cell(column), column.kind)) }}{% endmacro %}
WITH cells AS (
  SELECT {{ written(column) }} AS who,
    {% call(trait) concatenation_over(traits, "''") %}{{ d.lower(written(trait)) }}{% endcall %} AS traits
  FROM {{ relation }}
)

{{ repeats("cells") }}
