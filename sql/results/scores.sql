{# Each individual's score and flag. A flag is supported if the scorecard, too, expected the other outcome. #}
{% from "method/formulas/score.sql" import depends_on_tie_break, is_flagged, is_unexpected %}
{% set flagged %}coalesce({{ is_flagged("consistency", spec.delta|sql) }}, FALSE){% endset %}
SELECT scores.id, outcome, consistency, consistency_low, consistency_high,
  {{ flagged }} AS flagged,
  radius, tied, tied_same, closer, closer_same, neighbour_count,
  coalesce({{ depends_on_tie_break(spec.delta|sql) }}, FALSE) AS tie_dependent,
{% if scorecard %}
  expected, {{ flagged }} AND {{ is_unexpected(model) }} AS supported,
{% else %}
  {{ d.null("double") }} AS expected, {{ d.null("boolean") }} AS supported,
{% endif %}
  {{ d.null("double") }} AS own_amount, {{ d.null("double") }} AS neighbours_amount,
  {{ d.null("double") }} AS difference, {{ d.null("double") }} AS shortfall
FROM {{ t.scores }} AS scores
{% if scorecard %}
JOIN {{ t.expected }} AS expected ON expected.id = scores.id
{% endif %}
{{ d.stored_order("scores.id") }}
