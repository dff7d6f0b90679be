{# Whether a row of the source meets a condition `c` of `[where]`. A missing number meets no bounds. #}

{# The relation `raw`, with the value of each column that has bounds. #}
{% macro with_values(where, raw, numbered=false) -%}
{% set bounded = where.tested|selectattr("bounds")|list %}
(
  SELECT *
{% for c in bounded %}
    , {{ stood_in(where.stand_ins(c)) }} AS {{ bounded_value(where, c) }}
{% endfor %}
  FROM (
    SELECT *
{% if numbered %}
      , row_number() OVER () AS {{ where.row_column }}
{% endif %}
{% for c in bounded %}
      , {{ keys_and_values(where.stand_ins(c), may_not_fit=true) }}
{% endfor %}
    FROM {{ with_derived(where.layers, raw, may_not_fit=true) }}
  ) AS cells
) AS with_values
{%- endmacro %}

{% macro bounded_value(where, c) -%}
{{ where.prefix }}where_{{ c.number }}
{%- endmacro %}

{% macro is_within(where, c) -%}
{% set number = d.as_number(bounded_value(where, c), where.stand_ins(c).column.kind) %}
{% set low, high = c.bounds.ends %}
coalesce(
  {%- if low is not none %}{{ number }} >= {{ low|sql }}{% endif %}
  {{- " AND " if low is not none and high is not none }}
  {%- if high is not none %}{{ number }} < {{ high|sql }}{% endif %}, FALSE)
{%- endmacro %}

{% macro is_listed(c, text) -%}
{{ is_among(key(text), c.keys) }}
{%- endmacro %}
