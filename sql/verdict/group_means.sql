{# The size and the mean of each known group, in all and under each value of `by`. Code 0 is the reference group. #}
{% from "method/formulas/sums.sql" import stable_sum %}
{% from "verdict/formulas/cells.sql" import in_cells %}
WITH grouped AS (
{% for column in model.protected %}
  SELECT field, CASE WHEN privileged THEN 0 ELSE code END AS code, person, y,
    {% for breakdown in model.by %}{{ breakdown.slot }}, {% endfor %}

    sample_weight / {{ scorecard.weight_unit|sql }} AS weight
  FROM {{ t.model_inputs }}
  JOIN {{ t.group_names }} ON field = {{ column.number }} AND code = {{ column.slot }} AND known
  {{ "UNION ALL" if not loop.last }}
{% endfor %}
)

SELECT field, code, by_field, by_code, count(*) AS individuals,
  count({{ "DISTINCT person" if model.person else "*" }}) AS people,
  {{ stable_sum("weight * y") }} / nullif({{ stable_sum("weight") }}, 0) AS mean,
  {{ stable_sum("weight * y * y") }} / nullif({{ stable_sum("weight") }}, 0) AS mean_square
FROM ({{ in_cells("grouped", model.by) }}) AS cells
GROUP BY field, code, by_field, by_code
