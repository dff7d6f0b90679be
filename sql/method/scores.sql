{# Each person's consistency. For a yes or no, also the least and the most that any way of breaking a tie could give. #}
{% set scale = model.scale %}
WITH compared AS (
  SELECT *,
{% if scale.is_amount %}
    {{ difference_in_y(scale) }} AS difference,
    CAST(NULL AS INTEGER) AS closer_same, CAST(NULL AS INTEGER) AS tied_same,
{% else %}
    CASE WHEN outcome = 1 THEN closer_total ELSE closer - closer_total END AS closer_same,
    CASE WHEN outcome = 1 THEN tied_total ELSE tied - tied_total END AS tied_same,
{% endif %}
    {{ consistency(scale) }} AS consistency
  FROM {{ t.ties }}
)

SELECT id,
{% if scale.is_amount %}
  -- The outcome is 0 for someone who is worse off than their neighbours' mean.
  CASE WHEN {{ scale.sign }} * difference < 0 THEN 0 ELSE 1 END AS outcome, difference,
{% else %}
  outcome,
{% endif %}
  consistency,
  -- At worst the tied with the other outcome take the places first, and at best those with the same.
  {{ ratio("closer_same + greatest(places - (tied - tied_same), 0)", "closer + places") }} AS consistency_low,
  {{ ratio("closer_same + least(places, tied_same)", "closer + places") }} AS consistency_high,
  radius,
  CAST(tied AS INTEGER) AS tied, CAST(tied_same AS INTEGER) AS tied_same,
  CAST(closer AS INTEGER) AS closer, CAST(closer_same AS INTEGER) AS closer_same,
  CAST(closer + places AS INTEGER) AS neighbour_count
FROM compared
