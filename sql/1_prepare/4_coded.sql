{# Each row as numbers and codes, with the reason, if any, why it is left out. #}
{% set stages = model.labelled|batch(32)|list %}
{% macro lookups(fields, rows) -%}
FROM {{ rows }} AS source
{% for field in fields %}
  LEFT JOIN (SELECT written, code FROM {{ t.levels }} WHERE field = {{ field.number }}) AS level_{{ field.number }}
    ON level_{{ field.number }}.written = {{ d.as_text("source." ~ field.stored|name, field.kind) }}
{% endfor %}
{%- endmacro %}
{% macro value(field) -%}
{% set code = "level_%d.code" % field.number if field in stages[-1] else "source.icx_code_%d" % field.number %}
{% set number = d.as_number("source." ~ field.stored|name, field.kind) if not field.coding %}
{% if field.coding in ("nominal", "group") -%}
coalesce({{ code }}, 0)
{%- elif field.coding == "rank" -%}
CAST({{ code }} AS {{ d.double }})
{%- elif field.coding -%}
{{ code }}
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
WITH
{# Planning one join of hundreds of tables takes far longer than planning them in stages. #}
{% for fields in stages[:-1] %}
stage_{{ loop.index }} AS {{ d.materialized }}(
  SELECT source.*{% for field in fields %}, level_{{ field.number }}.code AS icx_code_{{ field.number }}{% endfor %}

  {{ lookups(fields, "stage_%d" % loop.index0 if loop.index0 else t.source) }}
),
{% endfor %}
coded AS (
  SELECT source.id,
{% for field in model.fields %}
    {{ value(field) }} AS {{ field.slot }},
{% endfor %}
    CASE WHEN FALSE THEN 0
{% for field in model.attributes if field.kind in ("double", "decimal") and not field.coding %}
      WHEN abs({{ d.as_number("source." ~ field.stored|name, field.kind) }}) > 1e300 THEN {{ field.number }}
{% endfor %}
    END AS infinite_field
  {{ lookups(stages[-1], "stage_%d" % (stages|length - 1) if stages|length > 1 else t.source) }}
)
SELECT *,
  CASE WHEN outcome IS NULL THEN 'no outcome'
{% for field in model.attributes + model.within if spec.missing != "compare" %}
    WHEN {{ field.slot }} {{ "IS NULL" if field.scaled else "= 0" }} THEN {{ ("missing " ~ field.name)|sql }}
{% endfor %}
  END AS reason
FROM coded
