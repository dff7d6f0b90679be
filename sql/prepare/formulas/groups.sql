{# How a group gets its name from its rows of `levels`: the spec's name for it, or else its commonest spelling. #}

{% macro group_name() -%}
coalesce(group_name, {{ d.trim("written") }})
{%- endmacro %}

{# 1 for the row that names the group. #}
{% macro frequency() -%}
row_number() OVER (PARTITION BY field, code ORDER BY people DESC, {{ d.by_code_point("written") }})
{%- endmacro %}

{% macro name_or_missing(name) -%}
{{ d.by_code_point("coalesce(" ~ name ~ ", '(missing)')") }}
{%- endmacro %}
