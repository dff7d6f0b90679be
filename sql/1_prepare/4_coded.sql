{# Each row as numbers and codes, with the reason, if any, why it is left out. #}
{% macro value(field) -%}
{% set number = d.as_number("source." ~ field.stored|name, field.kind) if not field.coding %}
{% if field.coding in ("nominal", "group") -%}
coalesce(level_{{ field.number }}.code, 0)
{%- elif field.coding == "rank" -%}
CAST(level_{{ field.number }}.code AS {{ d.double }})
{%- elif field.coding -%}
level_{{ field.number }}.code
{%- elif field.type == "binned" -%}
CAST(CASE{% for edge in field.attribute.edges %} WHEN {{ number }} < {{ edge|sql }} THEN {{ loop.index }}{% endfor %}
 WHEN {{ number }} IS NOT NULL THEN {{ field.attribute.edges|length + 1 }}{{ " ELSE 0" if not field.scaled }} END AS {{ d.double if field.scaled else "INTEGER" }})
{%- elif field.attribute.range -%}
{% set low, high = field.attribute.range|map("sql") %}
CASE WHEN {{ number }} < {{ low }} THEN {{ low }} WHEN {{ number }} > {{ high }} THEN {{ high }} ELSE {{ number }} END
{%- else -%}
{{ number }}
{%- endif %}
{%- endmacro %}
WITH coded AS (
  SELECT source.id,
{% for field in model.fields %}
    {{ value(field) }} AS {{ field.slot }},
{% endfor %}
    CASE WHEN FALSE THEN 0
{% for field in model.attributes if field.kind in ("double", "decimal") and not field.coding %}
      WHEN abs({{ d.as_number("source." ~ field.stored|name, field.kind) }}) > 1e300 THEN {{ field.number }}
{% endfor %}
    END AS infinite_field
  FROM {{ t.source }} AS source
{% for field in model.labelled %}
  LEFT JOIN (SELECT written, code FROM {{ t.levels }} WHERE field = {{ field.number }}) AS level_{{ field.number }}
    ON level_{{ field.number }}.written = {{ d.as_text("source." ~ field.stored|name, field.kind) }}
{% endfor %}
)
SELECT *,
  CASE WHEN outcome IS NULL THEN 'no outcome'
{% for field in model.attributes + model.within if spec.missing != "compare" %}
    WHEN {{ field.slot }} {{ "IS NULL" if field.scaled else "= 0" }} THEN {{ ("missing " ~ field.name)|sql }}
{% endfor %}
  END AS reason
FROM coded
