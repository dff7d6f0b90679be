{# Each person's consistency, for an amount. `outcome` is 0 for someone who is worse off than their neighbours' mean. #}
{% from "method/formulas/score.sql" import consistency, difference_in_y %}
WITH compared AS (
  SELECT *,
    {{ consistency(model.scale) }} AS consistency,
    {{ difference_in_y(model.scale) }} AS difference
  FROM {{ t.ties }}
)

SELECT id,
  CASE WHEN {{ model.scale.sign }} * difference < 0 THEN 0 ELSE 1 END AS outcome,
  consistency, {{ d.null("double") }} AS consistency_low, {{ d.null("double") }} AS consistency_high,
  radius,
  CAST(tied AS INTEGER) AS tied, CAST(NULL AS INTEGER) AS tied_same,
  CAST(closer AS INTEGER) AS closer, CAST(NULL AS INTEGER) AS closer_same,
  CAST(closer + places AS INTEGER) AS neighbour_count,
  difference
FROM compared
