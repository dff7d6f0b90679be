{# Each person's consistency, with the least and the most that any way of breaking the tie could give. #}
{% from "method/formulas/score.sql" import consistency %}
{% from "method/formulas/sums.sql" import ratio %}
WITH agreeing AS (
  SELECT *,
    CASE WHEN outcome = 1 THEN closer_total ELSE closer - closer_total END AS closer_same,
    CASE WHEN outcome = 1 THEN tied_total ELSE tied - tied_total END AS tied_same
  FROM {{ t.ties }}
)

SELECT id, outcome,
  {{ consistency(model.scale) }} AS consistency,
  -- At worst the tied with the other outcome take the places first, and at best those with the same.
  {{ ratio("closer_same + greatest(places - (tied - tied_same), 0)", "closer + places") }} AS consistency_low,
  {{ ratio("closer_same + least(places, tied_same)", "closer + places") }} AS consistency_high,
  radius,
  CAST(tied AS INTEGER) AS tied,
  CAST(tied_same AS INTEGER) AS tied_same,
  CAST(closer AS INTEGER) AS closer,
  CAST(closer_same AS INTEGER) AS closer_same,
  CAST(closer + places AS INTEGER) AS neighbour_count
FROM agreeing
