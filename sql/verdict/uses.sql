{# K: the total weight with which the members of a group, or those of them with one value of `by`, use each match. #}
{% from "method/formulas/sums.sql" import stable_sum %}
WITH members AS (
  SELECT field, code, 0 AS by_field, 0 AS by_code, profile, count(*) AS people
  FROM {{ t.matches }} GROUP BY field, code, profile
{% for breakdown in model.by %}
  UNION ALL SELECT field, code, {{ breakdown.number }}, {{ breakdown.slot }}, profile, count(*)
  FROM {{ t.matches }} GROUP BY field, code, {{ breakdown.slot }}, profile
{% endfor %}
),

linked AS (
  SELECT members.field, code, by_field, by_code, candidate, {{ stable_sum("people * weight") }} AS uses
  FROM {{ t.all_links }} AS links
  JOIN members ON members.field = links.field AND members.profile = links.profile
  GROUP BY members.field, code, by_field, by_code, candidate
),

-- To use a pool is to use each profile in it.
pooled AS (
  SELECT DISTINCT field, pool, profile FROM {{ t.sides }} WHERE privileged AND pool IS NOT NULL
)

SELECT linked.field, code, by_field, by_code, coalesce(profile, candidate) AS candidate,
  {{ stable_sum("uses") }} AS uses
FROM linked
LEFT JOIN pooled ON pooled.field = linked.field AND pooled.pool = linked.candidate
GROUP BY linked.field, code, by_field, by_code, coalesce(profile, candidate)
