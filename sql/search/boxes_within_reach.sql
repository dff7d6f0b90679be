{#
  One level down the tree: the boxes that each query must look into. A box is dropped only if its lower bound
  is beyond the query's reach, or its least value beyond a limit, and then so is everyone in it.
#}
{% from "method/formulas/distance.sql" import and_same_stratum %}
{% from "method/formulas/limits.sql" import and_within_limits %}
{% from "search/formulas/bounds.sql" import lower_bound %}
SELECT * FROM (
  SELECT q.profile, q.reach, {% for column in layout.point_columns %}q.{{ column }}, {% endfor %}b.node, b.width,
    {{ lower_bound(layout) }} AS bound
  FROM {{ t[above] }} AS q
  JOIN {{ t[boxes] }} AS b
    ON {{ "TRUE" if is_root else "b.parent = q.node" }}{{ and_same_stratum(search.strata, "b", "q") }}
  WHERE TRUE{{ and_within_limits(search.limits, "b") }}
  {{ d.fence }}
) AS bounded
WHERE bound <= reach
