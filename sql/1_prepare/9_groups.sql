{# The groups of each protected column, named by their commonest spelling. Code 0 is the missing value. #}
WITH sizes AS (
  SELECT 0 AS field, 0 AS code, FALSE AS declared, CAST(0 AS BIGINT) AS people WHERE FALSE
{% for field in model.protected %}
  UNION ALL SELECT {{ field.number }}, {{ field.slot }}, {{ "TRUE" if field.labels else "FALSE" }}, count(*)
  FROM {{ t.coded }} WHERE reason IS NULL GROUP BY {{ field.slot }}
{% endfor %}
),
spellings AS (
  SELECT field, code, place, folded, {{ d.trim("written") }} AS value,
    row_number() OVER (PARTITION BY field, code ORDER BY people DESC, {{ d.by_code_point("written") }}) AS frequency
  FROM {{ t.levels }} WHERE field IN (SELECT field FROM sizes)
)
SELECT sizes.field, sizes.code, {{ d.by_code_point("coalesce(spellings.value, '(missing)')") }} AS value,
  CASE WHEN declared THEN place IS NOT NULL
    ELSE sizes.code > 0 AND row_number() OVER (PARTITION BY sizes.field ORDER BY sizes.code = 0, people DESC, folded) = 1
  END AS privileged
FROM sizes
LEFT JOIN (SELECT * FROM spellings WHERE frequency = 1) AS spellings ON spellings.field = sizes.field AND spellings.code = sizes.code
