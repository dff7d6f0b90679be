{# For each new row: its neighbours' mean outcome, and its own score if it has an outcome. #}
{% set scale, mean = model.scale, ratio("ties.total", "ties.weight") %}
{% macro if_decided(value) -%}
CASE WHEN queries.outcome IS NOT NULL THEN {{ value }} END
{%- endmacro %}
SELECT queries.place, scores.radius, scores.closer, scores.tied,
{% if scale.is_amount %}
  {{ amount_of(mean ~ " / " ~ scale.steps|sql, scale) }} AS neighbours_amount,
  {{ if_decided(reported("difference", scale)) }} AS difference,
{% else %}
  {{ mean }} AS positive_share,
{% endif %}
  {{ if_decided("scores.outcome") }} AS outcome,
  {{ if_decided("consistency") }} AS consistency,
  {{ if_decided("coalesce(" ~ is_flagged("consistency", spec.delta|sql) ~ ", FALSE)") }} AS flagged,
  coalesce(scores.radius > {{ usual_radius|sql }}, FALSE) AS is_far
FROM {{ t.queries }} AS queries
JOIN {{ t.scores }} AS scores ON scores.id = queries.id
JOIN {{ t.ties }} AS ties ON ties.id = queries.id
