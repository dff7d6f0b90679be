{#
  Go one level down the tree, keeping the boxes that may hold a neighbour of each query. A box is dropped only if its
  lower bound is beyond the query's reach, or its least value is beyond a limit. Then so is everyone in it.
#}
SELECT * FROM (
  SELECT {{ query_columns(layout) }}, q.reach, b.node, b.width,
    {{ lower_bound(layout) }} AS bound
  FROM {{ t[above] }} AS q
  JOIN {{ t[boxes] }} AS b
    ON {{ "TRUE" if is_root else "b.parent = q.node" }}{{ and_same_stratum(search.strata, "b", "q") }}
  WHERE TRUE{{ and_within_limits(search.limits, "b") }}
  {{ d.fence }}
) AS bounded
WHERE bound <= reach
