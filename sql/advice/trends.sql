{# For `init`: the mean outcome in each quarter of the people, from the lowest values of an attribute to the highest. #}
SELECT field, quarter, CAST(sum(people) AS BIGINT) AS people,
  CAST(sum(people * outcome_class) AS {{ d.double }}) AS total,
  CAST(sum(people * outcome_class * outcome_class) AS {{ d.double }}) AS squares
FROM (
  SELECT ranked.field, {{ d.whole("(4e0 * below + 2e0 * ranked.people) / present") }} AS quarter,
    combinations.people, outcome_class
  FROM {{ t.combinations }} AS combinations
  JOIN {{ t.ranked }} AS ranked ON ranked.field = combinations.field AND ranked.value = combinations.value
) AS placed
GROUP BY field, quarter
ORDER BY field, quarter
