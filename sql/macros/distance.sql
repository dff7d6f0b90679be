{# Gower distance: the definition. #}

{# Numbers, and the ranks of ordered levels. Both missing is 0; one missing is 1. #}
{% macro scaled_component(a, b, span, nullable=true) -%}
{% if nullable -%}
coalesce(abs({{ a }} - {{ b }}) / {{ span }}, CASE WHEN {{ a }} IS NULL AND {{ b }} IS NULL THEN 0e0 ELSE 1e0 END)
{%- else -%}
abs({{ a }} - {{ b }}) / {{ span }}
{%- endif %}
{%- endmacro %}

{# Codes. 0 is the missing value; -1 is any level that only one row has, which therefore equals nothing. #}
{% macro nominal_component(a, b, has_loners=true) -%}
CAST(CAST({{ a }} <> {{ b }}{% if has_loners %} OR {{ a }} = -1{% endif %} AS INTEGER) AS {{ d.double }})
{%- endmacro %}

{# Equal distances can differ in their last bits. On a grid of 2^-30 they tie on every engine. #}
{% macro rounded(distance) -%}
CAST(floor(({{ distance }}) * 1073741824e0 + 0.5e0) AS {{ d.double }}) / 1073741824e0
{%- endmacro %}

{# Between the rows `q` and `c`, with the one row of spans in scope. #}
{% macro distance(attributes, layout) -%}
{% set terms = [] %}
{% for a in attributes %}
{% set left, right = "q." ~ a.slot, "c." ~ a.slot %}
{% set component = scaled_component(left, right, "span_" ~ a.number, a in layout.nullable) if a.scaled
   else nominal_component(left, right, a in layout.with_loners) %}
{% do terms.append(component if a.weight == 1 else a.weight|sql ~ " * (" ~ component ~ ")") %}
{% endfor %}
{{ rounded(terms|summed) }}
{%- endmacro %}
