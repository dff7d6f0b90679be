{# One copy of the source, typed and with an id, so that every later step sees the same rows. #}
{% from "macros/text.sql" import parsed with context %}
{% macro typed(column) -%}
{{ parsed(d.cell(column), column.reading) if column.reading else d.cell(column) }}
{%- endmacro %}
SELECT
{% if model.id is none %}
  row_number() OVER () AS id
{% elif model.id_is_text %}
  {{ d.by_code_point("nullif(trim(" ~ d.as_text(d.cell(model.id), model.id.kind) ~ "), '')") }} AS id
{% elif model.id.kind == "double" %}
  {{ d.as_number(typed(model.id), "double") }} AS id
{% else %}
  {{ typed(model.id) }} AS id
{% endif %}
{% for stored, column in model.stored.items() %}
  , {{ typed(column) }} AS {{ stored|name }}
{% endfor %}
FROM {{ t.raw }}
