{# The scale of each numeric attribute, in a form that can be joined to every row. #}

{# One row, with `column` of the table `attributes` for each of `numbers`: `span_1`, `span_2` and so on. #}
{% macro side_by_side(column, numbers, attributes) -%}
SELECT
{% for a in numbers %}
    max(CASE WHEN position = {{ a.number }} THEN {{ column }} END) AS {{ a[column] }},
{% endfor %}
    count(*) AS {{ column }}s
  FROM {{ attributes }}
{%- endmacro %}
