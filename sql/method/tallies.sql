{# People who are alike in their groups, outcome, truth and score, counted together. #}
WITH people AS (
  SELECT scores.outcome, scores.consistency,
{% for column in model.protected %}
    coded.{{ column.slot }},
{% endfor %}
    coded.truth
  FROM {{ t.coded }} AS coded
  JOIN {{ t.scores }} AS scores ON scores.id = coded.id
)

SELECT *, count(*) AS people
FROM people
GROUP BY outcome, consistency, truth{% for column in model.protected %}, {{ column.slot }}{% endfor %}
