{#
  Each query's reach, from the candidates in its own run of leaves. If k + 1 people lie within some distance, then
  so do the k nearest others, whoever they are. A query that finds too few has no limit to its reach.
  Any candidates will do here, since looking at fewer can only widen the reach.
#}
{% from "method/formulas/distance.sql" import and_same_stratum %}
{% from "method/formulas/limits.sql" import and_within_limits %}
{% from "search/formulas/batches.sql" import among %}
{% from "search/formulas/bounds.sql" import estimate, reach %}
{% from "search/formulas/persons.sql" import and_not_own, is_sure %}
{% macro run(side="") -%}
{{ d.divide(side ~ "run", layout.merged_runs) if layout.merged_runs > 1 else side ~ "run" }}
{%- endmacro %}
WITH first_guess AS (
  SELECT q.profile,
    {{ d.nth_smallest(estimate(layout), "max(q.needed)", spec.k + 1) }} AS radius
  FROM {{ t.queries }} AS q
  JOIN (SELECT * FROM {{ t.points }} WHERE is_candidate AND {{ among(run(), run(), t.queries, layout.batches > 1) }})
    AS c ON {{ run("c.") }} = {{ run("q.") }}{{ and_same_stratum(search.strata, "c", "q") }}
  WHERE TRUE{{ and_within_limits(search.limits, "c") }}{{ and_not_own(search) }}
{% if search.has_persons %}
    AND {{ is_sure() }}
{% endif %}
  GROUP BY q.profile
)

SELECT q.*, first_guess.radius IS NOT NULL AS has_reach,
  {{ reach("first_guess.radius", "q.doubt", layout) }} AS reach
FROM {{ t.queries }} AS q
LEFT JOIN first_guess ON first_guess.profile = q.profile
