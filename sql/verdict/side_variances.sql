{#
  The variance of each side's mean residual, where the sides are a group and its reference group. A person's `pull` on
  that mean is the sum, over their rows, of weight × (residual - mean).
#}
{% set weight = "(weight * factor)" %}
{% set of_row = {
  "weight": weight,
  "squared_weight": weight ~ " * " ~ weight,
  "pull": weight ~ " * (residual - mean)",
  "shift": "(full_weight * full_factor - weight * factor) * (residual - mean)",
  "implied": weight ~ " * " ~ weight ~ " * "
    ~ (scorecard.residual_variance|sql if model.scale.is_amount else "predicted * (1 - predicted)"),
  "in_sample": "sample_weight",
  "outcome_squares": "sample_weight * (residual - mean) * (residual - mean)",
  "group_residuals": "sample_weight * group_residual",
  "group_squares": "sample_weight * group_residual * group_residual",
} %}
WITH persons AS (
  SELECT {{ side }}, compared, total_amount, mean, above_all_cells
{% for name, value in of_row.items() %}
    , {{ stable_sum(value) if model.person else value }} AS {{ name }}
{% endfor %}
  FROM {{ t.weights_by_cell }} AS cells
  JOIN {{ t.strata }} AS strata USING ({{ stratum(model, scorecard) }})
{% if model.person %}
  GROUP BY {{ side }}, compared, total_amount, mean, above_all_cells, person
{% endif %}
)

{% set squared_rows = "(1e0 * compared * compared)" %}
SELECT {{ side }}, compared, total_amount, mean, above_all_cells, count(*) AS people,
  {{ stable_sum("pull * pull") }} / {{ squared_rows }} AS variance,
  -- How far the mean would move if those with few counterparts counted in full.
  {{ stable_sum("shift") }} / compared AS shift,
  {{ stable_sum("shift * shift") }} / {{ squared_rows }} AS shift_variance,
  -- What the attributes leave unexplained, of the outcome and of membership.
{% for name in ("in_sample", "outcome_squares", "group_residuals", "group_squares") %}
  {{ stable_sum(name) }} AS {{ name }},
{% endfor %}
  -- The variance of one row by the outcome's model.
  {{ stable_sum("implied") }} / {{ stable_sum("squared_weight") }} AS row_variance,
  -- The numbers of equally weighted people, and rows, that would give a mean this precise.
  {{ squared_rows }} / {{ stable_sum("weight * weight") }} AS effective_people,
  {{ squared_rows }} / {{ stable_sum("squared_weight") }} AS effective_rows
FROM persons
GROUP BY {{ side }}, compared, total_amount, mean, above_all_cells
