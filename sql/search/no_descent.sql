{# Where a tree would not pay, in a small table or one that it cannot prune, every candidate is compared. #}
{% from "method/formulas/distance.sql" import and_same_stratum %}
{% from "method/formulas/limits.sql" import and_within_limits %}
{% from "search/formulas/bounds.sql" import estimate %}
SELECT q.profile, c.profile AS candidate, q.reach,
  {{ estimate(layout) }} AS estimate
FROM {{ t.reaching }} AS q
JOIN (SELECT * FROM {{ t.points }} WHERE is_candidate) AS c ON TRUE{{ and_same_stratum(search.strata, "c", "q") }}
WHERE TRUE{{ and_within_limits(search.limits, "c") }}
{{ d.fence }}
