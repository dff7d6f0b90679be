{# Levels in a declared order. They are ranked from 1, and compared as numbers. #}
{% set compared_as = "numeric" %}
{% set levels = "rank" %}

{% macro coding(a, rank) -%}
CAST({{ rank }} AS {{ d.double }})
{%- endmacro %}

{% macro lowest(a) -%}
1e0
{%- endmacro %}

{% macro highest(a) -%}
{{ a.attribute.order|length|sql }}
{%- endmacro %}
