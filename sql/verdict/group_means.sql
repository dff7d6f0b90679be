{# The size and the mean of each known group, in all and under each value of `by`. Code 0 is the reference group. #}
WITH grouped AS (
{{ in_groups(t.model_inputs, ["person", "y"] + model.by|map(attribute="slot")|list, model, t.group_names) }}
)

SELECT field, code, by_field, by_code, count(*) AS individuals,
  count({{ "DISTINCT person" if model.person else "*" }}) AS people, {{ stable_sum("weight") }} AS total_weight,
  {{ stable_sum("weight * y") }} / nullif({{ stable_sum("weight") }}, 0) AS mean,
  {{ stable_sum("weight * y * y") }} / nullif({{ stable_sum("weight") }}, 0) AS mean_square
FROM ({{ in_cells("grouped", model.by) }}) AS cells
GROUP BY field, code, by_field, by_code
