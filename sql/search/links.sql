{# The weight in a query's mean of each person in a candidate profile. In this search, no query is a candidate. #}
{% from "method/formulas/distance.sql" import is_near_enough %}
{% from "method/formulas/score.sql" import match_weight %}
{% set weight = match_weight("people_closer < closer", spec.k) %}
WITH ranked AS (
  SELECT *,
    sum(people) OVER (PARTITION BY profile ORDER BY distance)
      - sum(people) OVER (PARTITION BY profile, distance) AS people_closer
  FROM {{ t.measured }}
  WHERE {{ is_near_enough("distance", spec.max_distance) }}
),

counted AS (
  SELECT *,
    max(people_closer) OVER (PARTITION BY profile) AS closer,
    sum(people) OVER (PARTITION BY profile) - max(people_closer) OVER (PARTITION BY profile) AS tied
  FROM ranked
  WHERE people_closer < {{ spec.k }}
)

SELECT profile, candidate,
  {{ weight }}
{% if layout.has_pools %}
    -- A pool's weight goes to everyone in it, so those who were taken out get only the rest of theirs here.
    - CASE WHEN is_pool THEN 0e0
      ELSE max(CASE WHEN is_pool THEN {{ weight }} ELSE 0e0 END) OVER (PARTITION BY profile, pool)
    END
{% endif %}
  AS weight
FROM counted
