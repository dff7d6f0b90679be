{# The points that the stored scorecard gives each code of the `categories`. #}
-- Spark cannot fold text in the condition of a join.
SELECT levels.field, levels.code, terms.points
FROM (
  SELECT attribute, {{ d.by_code_point(folded("level")) }} AS folded, points FROM {{ r.scorecard }} WHERE term = 'level'
) AS terms
JOIN (SELECT *, {{ name_of("field", categories) }} AS attribute FROM {{ t.levels }} WHERE code > 0) AS levels
  ON levels.attribute = terms.attribute AND levels.folded = terms.folded
