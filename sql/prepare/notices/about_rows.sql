{# Too few rows, bad ids and weights, infinities, forbidden missing values, and outcomes that are all positive. #}
{% from "prepare/formulas/text.sql" import quoted %}
{% macro rows() -%}
count(*), CASE WHEN count(*) = 1 THEN ' row' ELSE ' rows' END
{%- endmacro %}
WITH counts AS (
  SELECT count(*) AS total, count(id) AS with_id, count(*) - count(reason) AS audited,
    min(CASE WHEN reason IS NULL THEN outcome END) AS lowest_outcome,
    max(CASE WHEN reason IS NULL THEN outcome END) AS highest_outcome, max(infinite_field) AS infinite_field
  FROM {{ t.coded }}
)

SELECT 'error' AS severity,
  CASE WHEN total = 0 THEN 'The source has no rows. It needs at least k + 1 below its header.'
    ELSE concat('k = {{ spec.k }} needs at least {{ spec.k + 1 }} individuals, but ', audited, ' of ', total,
{% if spec.where %}
      ' rows that meet [where] can be audited. Lower k, or widen the conditions.')
{% else %}
      ' rows can be audited. Lower k, or supply more rows.')
{% endif %}
  END AS message
FROM counts WHERE audited <= {{ spec.k }}
{% if model.where.tested %}
  -- If a condition leaves no rows, it says so itself.
  AND (total > 0 OR (SELECT count(*) FROM {{ t.filter_counts }}) = 0)
{% endif %}
{% if model.id %}

UNION ALL SELECT 'error', concat('The id column ', {{ model.id.name|pprint|sql }}, ' is empty in ', total - with_id,
  ' of ', total, ' rows. Choose another id, or leave those rows out with [where].')
FROM counts WHERE with_id < total

UNION ALL SELECT 'error', concat('The id column ', {{ model.id.name|pprint|sql }}, ' has duplicate values, such as ',
  {{ quoted(d.to_text("min(id)")) }}, ' (ids that repeat: ', count(*),
  '). Choose another id, or leave the duplicates out with [where].')
FROM (SELECT id FROM {{ t.coded }} WHERE id IS NOT NULL GROUP BY id HAVING count(*) > 1) AS repeated
HAVING count(*) > 0
{% endif %}
{% if model.person %}

UNION ALL SELECT 'notice', concat('The person column ', {{ model.person.name|pprint|sql }}, ' is empty in ',
  {{ rows() }}, '. Each such row counts as a person by itself.')
FROM {{ t.coded }} WHERE reason IS NULL AND person IS NULL
HAVING count(*) > 0
{% endif %}
{% if model.sample_weight %}
{% set weights = ("The sample_weight column " ~ model.sample_weight.name|pprint ~ " is ")|sql %}

UNION ALL SELECT 'error', concat({{ weights }}, fault, ' in ', {{ rows() }}, ', first at id ', min(id),
  '. Give each a weight of 0 or more, or leave those rows out with [where].')
FROM (
  -- Larger weights would overflow when they are squared.
  SELECT id, CASE WHEN sample_weight IS NULL THEN 'missing' WHEN sample_weight < 0 THEN 'negative'
    WHEN sample_weight > 1e50 THEN 'infinite, or beyond 1e50,' END AS fault
  FROM {{ t.coded }} WHERE reason IS NULL
) AS weights
WHERE fault IS NOT NULL
GROUP BY fault

UNION ALL SELECT 'error', concat({{ weights }}, '0 in all ', {{ rows() }}, ' that would be audited, from id ', min(id),
  ', so no one would count. Name another column, or remove sample_weight.')
FROM {{ t.coded }} WHERE reason IS NULL
HAVING count(*) > 0 AND count(CASE WHEN sample_weight = 0 THEN 1 END) = count(*)
{% endif %}

UNION ALL SELECT 'error',
  concat('Column ', title, ' holds an infinity, or a number beyond 1e300. ',
    'If it means missing, list it as in missing_values = ["inf"].')
FROM counts JOIN {{ t.fields }} AS fields ON fields.field = counts.infinite_field
{% if spec.missing == "error" %}

UNION ALL SELECT 'error', concat('The spec says missing = "error", and there is a ', reason, ' in ', count(*),
  ' of the rows, first at id ', min(id), '. Set missing to "compare" or "drop".')
FROM {{ t.coded }} WHERE reason LIKE 'missing %' GROUP BY reason
{% endif %}
{% if not spec.outcome.is_amount %}

UNION ALL SELECT 'warning', 'Every outcome is positive, so everyone is treated alike and no one can be flagged.'
FROM counts WHERE lowest_outcome = 1
{% endif %}
{% if spec.outcome.is_number and not spec.outcome.is_amount %}

UNION ALL SELECT 'warning', 'No outcome meets the cut-off, so no one can be flagged. Check its units.'
FROM counts WHERE highest_outcome = 0
{% endif %}
