{# Numbers in bands, with `ordered = true`. The bands are numbered from 1, and compared as numbers. #}
{% from "kinds/binned.sql" import band %}
{% set compared_as = "numeric" %}

{% macro coding(a, number) -%}
CAST({{ band(number, a.attribute.edges) }} AS {{ d.double }})
{%- endmacro %}

{% macro lowest(a) -%}
1e0
{%- endmacro %}

{% macro highest(a) -%}
{{ (a.attribute.edges|length + 1)|sql }}
{%- endmacro %}
