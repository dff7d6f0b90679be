{# The same for an amount, with the amounts in the column's units. #}
{% from "method/formulas/amounts.sql" import reported, shortfall %}
{% from "method/formulas/score.sql" import is_flagged, is_unexpected %}
{% set scale = model.scale %}
WITH scores AS (
  SELECT scores.*, coded.amount AS own_amount,
    coalesce({{ is_flagged("consistency", spec.delta|sql) }}, FALSE) AS flagged,
    {{ "expected" if scorecard else d.null("double") }} AS expected
  FROM {{ t.scores }} AS scores
  JOIN {{ t.coded }} AS coded ON coded.id = scores.id
{% if scorecard %}
  JOIN {{ t.expected }} AS expected ON expected.id = scores.id
{% endif %}
)

SELECT id, outcome, consistency, consistency_low, consistency_high, flagged,
  radius, tied, tied_same, closer, closer_same, neighbour_count, {{ d.null("boolean") }} AS tie_dependent,
  expected, CASE WHEN expected IS NOT NULL THEN flagged AND {{ is_unexpected(model) }} END AS supported,
  own_amount,
  {{ "own_amount / exp(difference)" if scale.is_relative else "own_amount - difference" }} AS neighbours_amount,
  {{ reported("difference", scale) }} AS difference,
  {{ shortfall("difference", "1", "own_amount", scale) }} AS shortfall
FROM scores
{{ d.stored_order("id") }}
