{#
  Count together the people who have the same groups, outcome, truth and score. Rows that have a sample weight or a
  person are not merged.
#}
WITH people AS (
  SELECT scores.outcome, scores.consistency,
{% for column in model.protected %}
    coded.{{ column.slot }},
{% endfor %}
{% if model.sample_weight %}
    {{ relative_weight(t.coded) }} AS weight,
{% endif %}
{% if model.person %}
    {{ person_columns("coded") }},
{% endif %}
    coded.truth
  FROM {{ t.coded }} AS coded
  JOIN {{ t.scores }} AS scores ON scores.id = coded.id
)

{% if model.sample_weight or model.person %}
SELECT *, CAST(1 AS BIGINT) AS people FROM people
{% else %}
SELECT *, count(*) AS people
FROM people
GROUP BY outcome, consistency, truth{% for column in model.protected %}, {{ column.slot }}{% endfor %}
{% endif %}
