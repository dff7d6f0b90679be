{# The names of columns and groups. #}

{# The column of whichever of `fields` has this number, or NULL. #}
{% macro name_of(number, fields) -%}
CASE {{ number }} WHEN 0 THEN {{ d.null("text") }}
{% for field in fields %}
    WHEN {{ field.number }} THEN {{ field.name|sql }}
{% endfor %}
  END
{%- endmacro %}

{# From a group's rows of `levels`: the spec's name for it, or else its commonest spelling. #}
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
