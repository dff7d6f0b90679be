{# Each member of a group beside the mean of their matches in the reference group. Their difference is in residuals. #}
{% from "method/formulas/sums.sql" import stable_sum %}
WITH linkable AS (
  SELECT field, profile, y, residual FROM {{ t.sides }} WHERE privileged
  UNION ALL SELECT field, pool, y, residual FROM {{ t.sides }} WHERE privileged AND pool IS NOT NULL
),

reference AS (
  SELECT field, profile, {{ stable_sum("y") }} AS y, {{ stable_sum("residual") }} AS residual
  FROM linkable
  GROUP BY field, profile
),

weighted AS (
  SELECT links.field, links.profile, weight * y AS y, weight * residual AS residual
  FROM {{ t.all_links }} AS links
  JOIN reference ON reference.field = links.field AND reference.profile = links.candidate
),

matched AS (
  SELECT field, profile, {{ stable_sum("y") }} AS y, {{ stable_sum("residual") }} AS residual
  FROM weighted
  GROUP BY field, profile
)

SELECT sides.*, matched.y AS matched_y, sides.residual - matched.residual AS difference
FROM {{ t.sides }} AS sides
LEFT JOIN matched ON matched.field = sides.field AND matched.profile = sides.profile
WHERE NOT sides.privileged
