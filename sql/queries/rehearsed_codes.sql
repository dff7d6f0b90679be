{# How many of the rows that would be audited have each outcome, and are in each band and group. #}
WITH sizes AS (
  SELECT 0 AS field, 0 AS code, CAST(0 AS BIGINT) AS people WHERE FALSE
{% for field in fields %}
  UNION ALL SELECT {{ field.number }}, CAST({{ field.slot }} AS INTEGER), count(*)
  FROM {{ t.coded }} WHERE reason IS NULL GROUP BY {{ field.slot }}
{% endfor %}
)

SELECT sizes.field, sizes.code, people, value, known, privileged
FROM sizes
LEFT JOIN {{ t.group_names }} AS names ON names.field = sizes.field AND names.code = sizes.code
ORDER BY sizes.field, known DESC, people DESC, value
