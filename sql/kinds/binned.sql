{# Numbers in bands, numbered from 1. The bands are compared as categories. #}
{% set compared_as = "nominal" %}
{% set levels = none %}

{% macro coding(a, number) -%}
coalesce({{ band(number, a.attribute.edges) }}, 0)
{%- endmacro %}

{# A number on an edge is in the band above it. A missing number is in none. #}
{% macro band(number, edges) -%}
CASE
{% for edge in edges %}
      WHEN {{ number }} < {{ edge|sql }} THEN {{ loop.index }}
{% endfor %}
      WHEN {{ number }} IS NOT NULL THEN {{ edges|length + 1 }}
    END
{%- endmacro %}
