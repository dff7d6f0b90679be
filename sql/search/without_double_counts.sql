{# Subtract from each pool the people who share a rare level with the query, since they were measured separately. #}
{% set query = search.shells_of %}
WITH separate AS (
  SELECT {{ query }}, pool, sum(people) AS people, sum(total) AS total
  FROM {{ t.with_double_counts }}
  WHERE pool IS NOT NULL AND NOT is_pool
  GROUP BY {{ query }}, pool
)

-- A pool's lowest ids need no correction: anyone who was subtracted is also found at a smaller distance.
SELECT m.{{ query }}, candidate, distance, first_positive, first_negative, m.pool, is_pool,
  m.people - coalesce(separate.people, 0) AS people,
  m.total - coalesce(separate.total, 0) AS total
FROM {{ t.with_double_counts }} AS m
LEFT JOIN separate ON separate.{{ query }} = m.{{ query }} AND separate.pool = CASE WHEN m.is_pool THEN m.pool END
WHERE m.people > coalesce(separate.people, 0)
