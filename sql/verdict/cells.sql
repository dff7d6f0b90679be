{# Each person of `sides` once for the whole table, and once under their value of each `by` column. #}
WITH everyone AS (
  SELECT * FROM {{ t.matches }}
  UNION ALL
  SELECT *, CAST(NULL AS {{ d.double }}), CAST(NULL AS {{ d.double }}) FROM {{ t.sides }} WHERE privileged
)

SELECT 0 AS by_field, 0 AS by_code, * FROM everyone
{% for breakdown in model.by %}
UNION ALL SELECT {{ breakdown.number }}, {{ breakdown.slot }}, * FROM everyone
{% endfor %}
