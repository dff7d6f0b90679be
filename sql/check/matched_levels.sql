{#
  The audit's code for each spelling in the new rows. A level that it never saw gets -1, which matches no one. A level
  that only one stored person had was also -1, and now needs a code of its own. That person is its `holder`.
#}
WITH spellings AS (
  SELECT 0 AS field, {{ d.null("text") }} AS written WHERE FALSE
{% for field in categories %}
  UNION ALL SELECT DISTINCT {{ field.number }}, written_{{ field.number }}
  FROM {{ t.prepared_rows }} WHERE {{ field.slot }} <> 0
{% endfor %}
),

last_codes AS (
  SELECT field, greatest(max(code), 0) AS last_code FROM {{ t.levels }} GROUP BY field
)

SELECT spellings.field, written,
  CAST(CASE
    WHEN known.code = -1 THEN last_code + dense_rank() OVER (PARTITION BY spellings.field, known.code ORDER BY known.id)
    ELSE coalesce(known.code, -1)
  END AS INTEGER) AS code,
  CASE WHEN known.code = -1 THEN known.id END AS holder
FROM (SELECT *, {{ d.by_code_point(folded("written")) }} AS folded FROM spellings) AS spellings
LEFT JOIN {{ t.levels }} AS known ON known.field = spellings.field AND known.folded = spellings.folded
LEFT JOIN last_codes ON last_codes.field = spellings.field
