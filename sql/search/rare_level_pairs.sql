{# The tree knows nothing of a wide nominal's rare levels, so the few who share one are compared directly. #}
{% import "kinds/nominal.sql" as nominal %}
{% from "method/formulas/distance.sql" import and_same_stratum %}
{% from "method/formulas/limits.sql" import and_within_limits %}
{% from "search/formulas/bounds.sql" import estimate %}
{% from "search/formulas/persons.sql" import and_not_own, with_is_sure %}
{% for a in layout.wide %}
{{ "UNION ALL " if not loop.first }}SELECT q.profile, c.profile AS candidate, q.reach,
  {{ estimate(layout) }} AS estimate{{ with_is_sure(search) }}
FROM (SELECT * FROM {{ t.points }} WHERE may_share AND {{ nominal.is_rare(a) }}) AS c
JOIN {{ t.reaches }} AS q ON q.{{ a.slot }} = c.{{ a.slot }}{{ and_same_stratum(search.strata, "c", "q") }}
WHERE TRUE{{ and_within_limits(search.limits, "c") }}{{ and_not_own(search) }}
{% endfor %}
