{# Each attribute's values, and the numbers in each protected column, with how many people are `below` each. #}
WITH found AS (
  SELECT field, value, people FROM {{ t.combinations }}
  -- A code that is too rare to be in the sample is still at one end of the scale.
  UNION ALL SELECT position, lowest, 0 FROM {{ t.attributes }} WHERE weight > 0
  UNION ALL SELECT position, highest, 0 FROM {{ t.attributes }} WHERE weight > 0
{% if model.protected %}
  UNION ALL
  SELECT field, {{ d.try_cast("written", "double") }}, people
  FROM {{ t.levels }}
  WHERE field IN ({{ model.protected|join(", ", attribute="number") }})
    AND under IS NULL AND {{ d.matches("written", "-?[0-9]{1,15}([.][0-9]{1,20})?") }}
{% endif %}
),

counted AS (
  SELECT field, value, CAST(sum(people) AS BIGINT) AS people FROM found WHERE value IS NOT NULL GROUP BY field, value
)

SELECT field, value, people,
  CAST(sum(people) OVER (PARTITION BY field ORDER BY value ROWS UNBOUNDED PRECEDING) AS BIGINT) - people AS below,
  CAST(sum(people) OVER (PARTITION BY field) AS BIGINT) AS present,
  -- What surveys and registers write among numbers for "not applicable", "refused" and the like.
  abs(value) IN (99, 777, 888, 997, 998, 999, 1111, 6666, 7777, 8888, 9997, 9998, 9999, 88888, 99999, 999999, 9999999)
    OR value IN (-1, -9, 99999999, 999999999) AS may_be_code
FROM counted
