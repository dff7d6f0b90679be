{# `listing` for format 1, which stored no one's group or truth. Each spelling is read as that run read it. #}
{% from "prepare/formulas/text.sql" import folded, is_marker, label %}
{% macro written(field) %}{{ d.as_text("own." ~ field.stored|name, field.kind) }}{% endmacro %}
{% macro spellings(field) -%}
(SELECT DISTINCT {{ written(field) }} AS written FROM {{ r.individuals }} AS own)
{%- endmacro %}
{% macro meaning(field) -%}
(SELECT meaning FROM {{ r.individuals }} AS own
    CROSS JOIN meanings_{{ field.number }} ON meanings_{{ field.number }}.written = {{ written(field) }}
    WHERE own.id = scores.id)
{%- endmacro %}
{% for field in model.protected %}
{{ "WITH" if loop.first else "," }} meanings_{{ field.number }} AS MATERIALIZED (
  SELECT written, value AS meaning FROM {{ spellings(field) }}
  JOIN {{ r.groups }} ON attribute = {{ field.name|sql }} AND {{ folded("value") }} = {{ folded("written") }}
)
{% endfor %}
{% if model.truth %}
{{ "," if model.protected else "WITH" }} meanings_{{ model.truth.number }} AS MATERIALIZED (
  SELECT written,
    CASE
{% for declared in model.declared if declared[0] == model.truth.number %}
      WHEN {{ label(folded("written")) }} = {{ label(folded(declared[2]|sql)) }} THEN 1
{% endfor %}
      WHEN NOT {{ is_marker(folded("written")) }} THEN 0
    END AS meaning
  FROM {{ spellings(model.truth) }}
)
{% endif %}
SELECT CASE WHEN flagged THEN 1 ELSE 2 END AS band, coalesce(consistency, 2) AS score, id, outcome,
{% for field in model.protected %}
  coalesce({{ meaning(field) }}, '(missing)') AS group_{{ field.number }},
{% endfor %}
  {{ meaning(model.truth) if model.truth else "NULL" }} AS truth, NULL AS unexpected
FROM {{ r.scores }} AS scores
