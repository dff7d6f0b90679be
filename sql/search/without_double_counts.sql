{# Someone who shares a rare level with the query has been measured by themself, so they are taken out of their pool. #}
{% set query = search.shells_of %}
WITH taken AS (
  SELECT {{ query }}, pool, sum(people) AS people, sum(total) AS total
  FROM {{ t[pairs] }}
  WHERE pool IS NOT NULL AND NOT is_pool
  GROUP BY {{ query }}, pool
)

-- The lowest ids may stay. If one is of someone who was taken out, that person is found nearer as well.
SELECT m.{{ query }}, candidate, distance, first_positive, first_negative, m.pool, is_pool,
  m.people - coalesce(taken.people, 0) AS people,
  m.total - coalesce(taken.total, 0) AS total
FROM {{ t[pairs] }} AS m
LEFT JOIN taken ON taken.{{ query }} = m.{{ query }} AND taken.pool = CASE WHEN m.is_pool THEN m.pool END
WHERE m.people > coalesce(taken.people, 0)
