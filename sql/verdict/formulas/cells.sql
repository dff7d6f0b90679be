{# A cell is the whole table, or its rows with one value of a `by` column. Each has a gap for each group. #}

{% macro in_cells(rows, breakdowns) -%}
SELECT 0 AS by_field, 0 AS by_code, everyone.*
FROM {{ rows }} AS everyone
{% for breakdown in breakdowns %}
UNION ALL SELECT {{ breakdown.number }}, {{ breakdown.slot }}, everyone.* FROM {{ rows }} AS everyone
{% endfor %}
{%- endmacro %}

{# Each row of a known group, once for each protected column. All of a reference group's rows get the code 0. #}
{% macro in_groups(rows, columns, model, group_names) -%}
{% call(column) union_over(model.protected) %}
  SELECT field, CASE WHEN privileged THEN 0 ELSE code END AS code,
    sample_weight AS weight, {{ columns|join(", ") }}
  FROM {{ rows }}
  JOIN {{ group_names }} ON field = {{ column.number }} AND code = {{ column.slot }} AND known
{% endcall %}
{%- endmacro %}

{# The columns that say which group a row is for, in which cell, and on which side. #}
{% set side = "field, code, by_field, by_code, is_member" %}

{# Those columns, and the ones that give its stratum: its values of `within`, and any small level. #}
{% macro stratum(model, scorecard) -%}
{{ side }}{% for column in model.within + scorecard.small_levels %}, {{ column.slot }}{% endfor %}
{%- endmacro %}
