{# The one row of spans that a distance needs, from an audit's stored `N_attributes`. #}
{% macro stored_spans(attributes, table) -%}
SELECT count(*) AS attributes
{% for a in attributes if a.scaled %}
    , max(CASE WHEN position = {{ a.number }} THEN span END) AS {{ a.span }}
{% endfor %}
  FROM {{ table }}
{%- endmacro %}
