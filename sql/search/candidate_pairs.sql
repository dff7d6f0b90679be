{# Each query beside each candidate in the leaves that it has kept. #}
{% from "method/formulas/distance.sql" import and_same_stratum %}
{% from "method/formulas/limits.sql" import and_within_limits %}
{% from "search/formulas/batches.sql" import among %}
{% from "search/formulas/bounds.sql" import estimate %}
{% from "search/formulas/persons.sql" import and_not_own, with_is_sure %}
SELECT q.profile, c.profile AS candidate, q.reach,
  {{ estimate(layout) }} AS estimate{{ with_is_sure(search) }}
FROM {{ t[leaves] }} AS q
JOIN (SELECT * FROM {{ t.points }} WHERE is_candidate AND {{ among("leaf", "node", t[leaves], layout.in_ranges) }}) AS c
  ON c.leaf = q.node{{ and_same_stratum(search.strata, "c", "q") }}
WHERE TRUE{{ and_within_limits(search.limits, "c") }}{{ and_not_own(search) }}
{{ d.fence }}
