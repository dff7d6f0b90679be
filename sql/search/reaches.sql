{#
  Each query's reach: a distance that its radius cannot exceed. If k + 1 people lie within some distance, then so do the
  k nearest others. They are looked for in a few adjacent leaves, and looking at so few can only lengthen the reach. A
  query that finds too few has no limit to its reach.
#}
{% macro run(side="") -%}
{{ d.divide(side ~ "run", layout.merged_runs) if layout.merged_runs > 1 else side ~ "run" }}
{%- endmacro %}
WITH estimated AS (
  SELECT q.profile,
    {{ d.nth_smallest(estimate(layout), "max(q.needed)", spec.k + 1) }} AS radius
  FROM {{ t.queries }} AS q
  JOIN (SELECT * FROM {{ t.points }} WHERE is_candidate AND {{ among(run(), run(), t.queries, layout.batches > 1) }})
    AS c ON {{ run("c.") }} = {{ run("q.") }}{{ and_same_stratum(search.strata, "c", "q") }}
  WHERE {{ may_be_neighbour(search) }}
{% if search.has_persons %}
    AND {{ has_other_person() }}
{% endif %}
  GROUP BY q.profile
)

SELECT q.*, estimated.radius IS NOT NULL AS has_reach,
  {{ reach("estimated.radius", "q.max_error", layout) }} AS reach
FROM {{ t.queries }} AS q
LEFT JOIN estimated ON estimated.profile = q.profile
