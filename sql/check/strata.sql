{# A code for each spelling in the `within` columns of an audit in format 1, which stored none. #}
{% from "prepare/formulas/text.sql" import folded, spelling %}
WITH found AS (
  SELECT 0 AS field, {{ d.null("text") }} AS written WHERE FALSE
{% for field in uncoded %}
  UNION ALL SELECT {{ field.number }}, {{ spelling(d.as_text(field.stored|name, field.kind)) }}
  FROM {{ r.individuals }} GROUP BY {{ d.grouping(field.stored|name, field.kind) }}
{% endfor %}
),

spellings AS (
  SELECT DISTINCT field, written, {{ d.by_code_point(folded("written")) }} AS folded FROM found
)

SELECT field, written, folded, CAST(dense_rank() OVER (PARTITION BY field ORDER BY folded) AS INTEGER) AS code
FROM spellings
WHERE folded IS NOT NULL
