{# Outcomes that count as negative only because they are not positive, and that no one in the audit had. #}
{% from "prepare/formulas/text.sql" import folded, label, spelling %}
{% set field = model.outcome %}
WITH seen AS (
  SELECT {{ spelling(d.as_text(field.stored|name, field.kind)) }} AS written
  FROM {{ r.individuals }} GROUP BY {{ d.grouping(field.stored|name, field.kind) }}
),

given AS (
  SELECT DISTINCT written_{{ field.number }} AS written FROM {{ t.read }} WHERE outcome = 0
)

SELECT given.written
FROM given
LEFT JOIN seen ON {{ label(folded("seen.written")) }} = {{ label(folded("given.written")) }}
WHERE seen.written IS NULL
