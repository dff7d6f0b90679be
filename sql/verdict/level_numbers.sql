{# The number by which the models know each code of a category or a protected column, if it has a term. #}
WITH by_code AS (
  SELECT field, code, number FROM {{ t.scorecard }} WHERE code IS NOT NULL
  UNION ALL
  SELECT terms.field, levels.code, number
  FROM {{ t.scorecard }} AS terms
  JOIN {{ t.levels }} AS levels ON levels.field = terms.field AND levels.folded = terms.label
  WHERE term = 'level' AND levels.code > 0
  UNION ALL
  SELECT terms.field, own.code, number
  FROM {{ t.scorecard }} AS terms
  JOIN {{ t.group_names }} AS own ON own.field = terms.field AND own.value = terms.label
  WHERE term = 'group' AND NOT own.privileged
)

SELECT field, code, min(number) AS number FROM by_code GROUP BY field, code
