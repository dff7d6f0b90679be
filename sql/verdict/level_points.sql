{# The points of each code of a category or a protected column. No term means 0 points. #}
WITH by_code AS (
  SELECT field, code, points FROM {{ t.scorecard }} WHERE code IS NOT NULL
  UNION
  SELECT terms.field, levels.code, points
  FROM {{ t.scorecard }} AS terms
  JOIN {{ t.levels }} AS levels ON levels.field = terms.field AND levels.folded = terms.label
  WHERE term = 'level' AND levels.code > 0
  UNION
  SELECT terms.field, own.code, points
  FROM {{ t.scorecard }} AS terms
  JOIN {{ t.group_names }} AS own ON own.field = terms.field AND own.value = terms.label
  WHERE term = 'group' AND NOT own.privileged
)

SELECT field, code, sum(points) AS points FROM by_code GROUP BY field, code
