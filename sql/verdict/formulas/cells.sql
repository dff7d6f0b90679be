{# A cell is the whole table, or its rows with one value of a `by` column. Each has a gap for each group. #}

{% macro in_cells(rows, breakdowns) -%}
SELECT 0 AS by_field, 0 AS by_code, everyone.*
FROM {{ rows }} AS everyone
{% for breakdown in breakdowns %}
UNION ALL SELECT {{ breakdown.number }}, {{ breakdown.slot }}, everyone.* FROM {{ rows }} AS everyone
{% endfor %}
{%- endmacro %}

{# The columns that say which group a row is for, in which cell, and on which side. #}
{% set side = "field, code, by_field, by_code, is_member" %}

{# The same, and in which stratum: of `within`, and of any small level. #}
{% macro stratum(model, scorecard) -%}
{{ side }}{% for column in model.within + scorecard.small_levels %}, {{ column.slot }}{% endfor %}
{%- endmacro %}
