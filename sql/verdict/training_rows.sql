{# The rows that Python fits the models on, without their ids. Of a large table it takes every `stride`-th. #}
SELECT {{ model.scorecard_columns|join(", ") }}, sample_weight, fold,
  dense_rank() OVER (ORDER BY person) AS person
FROM {{ t.numbered_rows }}
WHERE place % {{ stride }} = 0
ORDER BY place
