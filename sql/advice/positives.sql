{# For `init`: how many of a column's numbers are above 0, their ends, the commonest, and how many are above that. #}
WITH counted AS (
  SELECT number, count(*) AS people, first_value(number) OVER (ORDER BY count(*) DESC, number DESC) AS commonest
  FROM (SELECT {{ number_in(written(column), reading) }} AS number FROM {{ relation }}) AS cells
  WHERE number > 0 AND number < 1e100
  GROUP BY number
)

SELECT CAST(coalesce(sum(people), 0) AS BIGINT) AS people, coalesce(min(number), 0e0) AS lowest,
  coalesce(max(number), 0e0) AS highest, coalesce(max(commonest), 0e0) AS commonest,
  CAST(coalesce(sum(CASE WHEN number > commonest THEN people END), 0) AS BIGINT) AS above
FROM counted
