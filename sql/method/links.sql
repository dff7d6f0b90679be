{# The weight of each match in a query's mean. A query's weights add up to 1, and those who tie share their places. #}
{% from "method/formulas/score.sql" import match_weight %}
WITH counted AS (
  SELECT *,
    max(people_closer) OVER (PARTITION BY id) AS closer,
    count(*) OVER (PARTITION BY id) - max(people_closer) OVER (PARTITION BY id) AS tied
  FROM {{ t.nearest }}
)

SELECT id AS profile, neighbour_id AS candidate,
  {{ match_weight("people_closer < closer", spec.k) }} AS weight
FROM counted
