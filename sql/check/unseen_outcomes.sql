{# Outcomes that count as negative only because they are not positive, and that no one in the audit had. #}
{% set field = model.outcome %}
WITH seen AS (
  SELECT {{ spelling(stored_text(field)) }} AS written
  FROM {{ r.individuals }} GROUP BY {{ d.grouping(field.stored|name, field.kind) }}
),

given AS (
  SELECT DISTINCT written_{{ field.number }} AS written FROM {{ t.prepared_rows }} WHERE outcome = 0
)

-- Spark cannot fold text in the condition of a join.
SELECT given.written
FROM (SELECT written, {{ label(folded("written")) }} AS folded FROM given) AS given
LEFT JOIN (SELECT written, {{ label(folded("written")) }} AS folded FROM seen) AS seen ON seen.folded = given.folded
WHERE seen.written IS NULL
